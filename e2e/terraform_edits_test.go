//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

var (
	editCount = flag.Int("edits", 300, "how many blind edits are made; -short takes a tenth of them")
	editSeed  = flag.Uint64("edit-seed", 1, "the seed of the blind edits")

	editsOnlyProvider = flag.Bool("edits-only-provider", false, "leave out the module, which takes most of the time")
)

// editCase is one object before and after an edit.
type editCase struct {
	id            string
	what          string
	before, after object
	// The essence of the right results.
	byKubectl, fresh map[string]string
}

// editsInARound is small because an apply's time grows with the square of its objects.
const editsInARound = 64

const gatewayGroup = "gateway.networking.k8s.io"

var editID = regexp.MustCompile(`edit-\d+`)

// TestBlindEdits edits real objects anywhere, and holds each applier to what kubectl makes of the same edit.
func TestBlindEdits(t *testing.T) {
	count := *editCount
	if testing.Short() {
		count /= 10
	}
	c := startFullCluster(t)
	originals, crds := editableObjects(t)
	pipe(t, jsonLines(crds), "kubectl", "create", "-f", "-")
	run(t, "kubectl", "wait", "--for=condition=Established", "--timeout=2m", "crd", "--all")
	// yamlsplit writes a CRD's defaults out only if it sees the CRD. It gets those of one API group, not the other.
	known := slices.DeleteFunc(crds, func(crd object) bool { return crd.text("spec", "group") != gatewayGroup })

	appliers := []applier{byProvider, byModule}
	if *editsOnlyProvider {
		appliers = appliers[:1]
	}
	failed := map[applier]int{}
	editor := newEditor(*editSeed, originals)
	for done, round := 0, 0; done < count; round++ {
		cases := judgedByKubectl(c, candidateEdits(editor, originals, round))
		cases = cases[:min(len(cases), count-done)]
		done += len(cases)
		for _, a := range appliers {
			configuration, crds := a.givenBlock(), known
			if a == byProvider {
				configuration = a.givenBlock(fmt.Sprintf(`disable_rules = split(",", %q)`, beyondTheServer), allowAll)
				crds = nil
			}
			trial := editTrial{newWorkspace(t, "terraform", configuration), a, cases, crds, map[string]string{}}
			trial.compare(c)
			failed[a] += len(trial.faults)
			t.Logf("%s: of %d edits, %d failed", a, done, failed[a])
		}
	}
	if failed[byProvider] > 0 || failed[byModule] > count*2/100 {
		t.Error("none may fail through the provider, and 2% through the module")
	}
}

// editableObjects returns real objects for the default namespace, and the CRDs that they need.
func editableObjects(t *testing.T) (originals, crds []object) {
	paths := append(testkit.Corpus(t), "testdata/upgrade.1.yaml", "testdata/upgrade.2.yaml", "testdata/defaults.yaml")
	paths = append(paths, testkit.Shared(t, "gateway-api/crds.yaml"), testkit.Shared(t, "gateway-api/examples.yaml"))
	// These would change what the server does with the other objects, or cannot take another name.
	unfit := []string{"APIService", "LimitRange", "ResourceQuota", "Namespace", "CustomResourceDefinition"}
	byKind := map[string]object{}
	all := objectsOf(t, paths...)
	for _, o := range all {
		if o.text("kind") == "CustomResourceDefinition" {
			byKind[o.text("spec", "names", "kind")] = o
		}
	}
	needed := map[string]object{}
	for _, o := range all {
		kind := o.text("kind")
		if slices.Contains(unfit, kind) || len(o.json()) > 10000 {
			continue
		}
		if crd := byKind[kind]; crd != nil {
			needed[kind] = crd
		}
		o.at("metadata")["namespace"] = "default"
		delete(o.at("metadata", "annotations"), "helm.sh/hook") // or it might be left out
		originals = append(originals, o)
	}
	return originals, slices.Collect(maps.Values(needed))
}

// candidateEdits often chooses the kind first, so that the rare kinds come up too.
func candidateEdits(e *editor, originals []object, round int) (cases []editCase) {
	byKind := map[string][]object{}
	for _, o := range originals {
		byKind[o.text("kind")] = append(byKind[o.text("kind")], o)
	}
	for len(cases) < editsInARound {
		before := anyOf(e, originals)
		switch e.IntN(3) {
		case 0:
			before = anyOf(e, byKind[anyOf(e, slices.Sorted(maps.Keys(byKind)))])
		case 1: // where the server has most defaults
			before = anyOf(e, byKind[anyOf(e, []string{"Deployment", "StatefulSet", "DaemonSet", "Service"})])
		}
		after, what := e.edit(before)
		if !bytes.Equal(before.json(), after.json()) {
			id := fmt.Sprintf("edit-%d%04d", round, len(cases))
			cases = append(cases, editCase{id: id, what: before.String() + ": " + what, before: before, after: after})
		}
	}
	return cases
}

// named returns the copy of one of the case's objects that belongs to a program.
func (e editCase) named(o object, program string) object {
	o = o.copy()
	o.at("metadata")["name"] = e.id + "-" + program
	return o
}

// judgedByKubectl returns the cases that kubectl can apply, with the right results.
func judgedByKubectl(c *cluster, cases []editCase) []editCase {
	cases = appliedByKubectl(cases, func(e editCase) object { return e.before })
	cases = appliedByKubectl(cases, func(e editCase) object { return e.after })
	var judged []editCase
	for _, e := range cases {
		fresh, err := c.fresh(e.after)
		if err != nil {
			// kubectl can merge an invalid manifest, such as one with two containers of one name, into a valid object.
			c.t.Logf("left out %s, which the server would not create", e.what)
			continue
		}
		e.fresh = essence(fresh)
		e.byKubectl = essence(c.live(e.named(e.after, "kubectl")))
		judged = append(judged, e)
	}
	return judged
}

func appliedByKubectl(cases []editCase, side func(editCase) object) []editCase {
	var objects []object
	for _, e := range cases {
		objects = append(objects, e.named(side(e), "kubectl"))
	}
	command := exec.Command("kubectl", "apply", "-o", "name", "-f", "-")
	command.Stdin = bytes.NewReader(jsonLines(objects))
	names, _ := command.Output() // it goes on after a refusal, and names the objects that it applied
	applied := editID.FindAllString(string(names), -1)
	return slices.DeleteFunc(cases, func(e editCase) bool { return !slices.Contains(applied, e.id) })
}

// editTrial takes all the cases through one applier at once.
type editTrial struct {
	*workspace
	applier applier
	cases   []editCase
	crds    []object
	faults  map[string]string // by id
}

// compare reports each edit that was silently wrong, and leaves those that failed in faults.
func (trial *editTrial) compare(c *cluster) {
	trial.apply(func(e editCase) object { return e.before })
	trial.apply(func(e editCase) object { return e.after })
	if trial.applier == byProvider {
		trial.run("plan", "-detailed-exitcode")
	} else {
		trial.noteFaults("plan")
	}
	for _, e := range trial.cases {
		if fault, failed := trial.faults[e.id]; failed {
			trial.t.Logf("%s failed on %s, %s: %.600s", trial.applier, e.id, e.what, fault)
			continue
		}
		got := essence(c.live(e.named(e.after, string(trial.applier))))
		switch {
		case maps.Equal(got, e.byKubectl), maps.Equal(got, e.fresh):
		case trial.applier == byModule && lacksOnlyEmptyParts(got, e.fresh):
			trial.t.Logf("%s has no field in place of {} on %s, %s", trial.applier, e.id, e.what)
		default:
			trial.t.Errorf("%s is silently wrong on %s, %s: %q",
				trial.applier, e.id, e.what, differences(got, e.byKubectl))
		}
	}
}

// lacksOnlyEmptyParts allows for the server, whose server-side apply removes a mapping along with its last field.
func lacksOnlyEmptyParts(got, want map[string]string) bool {
	want = maps.Clone(want)
	maps.DeleteFunc(want, func(path, text string) bool {
		return got[path] == "" && (text == "<nil>" || strings.HasSuffix(text, "{}{}"))
	})
	return maps.Equal(got, want)
}

// apply repeats without the cases that failed, since a failure keeps Terraform from other objects.
func (trial *editTrial) apply(side func(editCase) object) {
	for done := false; !done; {
		objects := slices.Clone(trial.crds)
		for _, e := range trial.cases {
			if _, failed := trial.faults[e.id]; !failed {
				objects = append(objects, e.named(side(e), string(trial.applier)))
			}
		}
		trial.give(objects, "--disable", beyondTheServer, "--exclude-kind", "CustomResourceDefinition")
		done = trial.noteFaults("apply", "-auto-approve")
	}
}

// noteFaults blames each error, and each change in a plan, on the case that it names. It reports success.
func (trial *editTrial) noteFaults(args ...string) bool {
	out, err := trial.try(append(args, "-json")...)
	before := len(trial.faults)
	for line := range bytes.Lines(out) {
		var event struct {
			Type       string
			Diagnostic struct{ Severity, Summary, Detail string }
		}
		_ = json.Unmarshal(line, &event) // other lines are no events
		id := string(editID.Find(line))
		switch {
		case id == "":
		case event.Diagnostic.Severity == "error":
			trial.faults[id] = event.Diagnostic.Summary + ": " + event.Diagnostic.Detail
		case event.Type == "planned_change" && args[0] == "plan":
			trial.faults[id] = "the next plan is not empty"
		}
	}
	if err != nil && len(trial.faults) == before {
		trial.t.Fatalf("%s: %v\n%s", args[0], err, out[max(0, len(out)-6000):])
	}
	return err == nil
}
