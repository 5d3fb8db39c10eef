//go:build e2e

package e2e

import (
	"bytes"
	"cmp"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/crd"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/trees"
	"yamlsplit/internal/testkit/verdicts"
)

var updatesFlag = flag.Int("updates", 0, "how many edits each server judges as updates")

// mostFalseErrors is the share of the updates for which a false error is tolerated.
const mostFalseErrors = 0.001

// updateTrial is an edit that is valid as a new object, and what the server made of it as an update.
type updateTrial struct {
	old, export, edited object
	how, refusal        string
}

func TestUpdatesAgreeWithTheServer(t *testing.T) {
	usual := []server{plainServer, oldServer}
	if testing.Short() {
		usual = usual[:1]
	}
	for _, s := range servers(usual...) {
		t.Run(s.String(), func(t *testing.T) {
			c := openCourt(t, s)
			originals := updateOriginals(t)
			judge := newUpdateJudge(t, c.release, c.install(originals))
			c.addStorageClasses(originals)
			judge.score(c.tryUpdates(originals))
		})
	}
}

// updateOriginals adds the record's old objects to the real ones, which lack many kinds.
func updateOriginals(t *testing.T) []object {
	paths := append(trialInputs(t), "testdata/updates/transitions.yaml")
	originals := objectsOf(t, append([]string{"--skip-non-k8s"}, paths...)...)
	for _, each := range verdicts.ReadUpdates().Cases {
		originals = append(originals, fromYAML(t, each.Old))
	}
	return originals
}

// tryUpdates gives every object the same chance for half of the edits, and every kind for the other half.
func (c court) tryUpdates(originals []object) (trials []updateTrial) {
	count := cmp.Or(*updatesFlag, 6000)
	if *updatesFlag == 0 && testing.Short() {
		count = 500
	}
	edits := c.updateEdits(originals)
	originals = slices.DeleteFunc(originals, func(o object) bool { return !c.canDeploy(o) })
	byKind := map[string][]object{}
	for _, o := range originals {
		byKind[o.text("kind")] = append(byKind[o.text("kind")], o)
	}
	kinds := slices.Sorted(maps.Keys(byKind))
	g := testkit.NewGenerator(*seedFlag)
	for round := 0; len(trials) < count; round++ {
		pool := originals
		if round%2 == 0 {
			pool = byKind[kinds[round/2%len(kinds)]]
		}
		trials = append(trials, c.tryEdits(g, edits, pool[g.IntN(len(pool))])...)
	}
	return trials
}

// canDeploy leaves out what cannot be deleted here or would change the verdicts on others, and CRDs that take long.
func (c court) canDeploy(o object) bool {
	const largest = 30_000
	affectsOthers := []string{"Namespace", "APIService", "ValidatingAdmissionPolicyBinding"}
	if slices.Contains(affectsOthers, o.text("kind")) || len(o.json()) > largest || c.collection(o) == "" {
		return false
	}
	_, err := c.request("GET", c.address(o), nil)
	return err != nil && o.text("metadata", "name") != ""
}

// tryEdits makes a few edits to one object, each to the original.
func (c court) tryEdits(g *testkit.Generator, edits []mistake, old object) (trials []updateTrial) {
	const attempts = 16
	if c.refusal(old) != "" {
		return nil
	}
	export, refusal := c.deploy(old)
	if refusal != "" {
		return nil
	}
	edits = append(slices.Clip(edits), writtenDefault(export), atTop(writtenDefault(export)))
	text := old.json()
	// An object that cannot even be applied again would have each edit refused.
	for refusal := c.applyDryRun(old); refusal == "" && len(trials) < attempts; {
		edited := testkit.Lines[object](c.t, text)[0]
		tr := updateTrial{old: old, export: export, edited: edited, how: makeMistake(g, edits, edited)}
		if !isSameObject(old, edited) {
			continue
		}
		tr.refusal = c.applyDryRun(edited)
		trials = append(trials, tr)
	}
	c.undeploy(old)
	return slices.DeleteFunc(trials, func(tr updateTrial) bool {
		// The old object is gone by now, so it holds no address or port that the edited one needs.
		return bytes.Equal(tr.edited.json(), text) || c.refusal(tr.edited) != "" || c.applyDryRun(tr.edited) != ""
	})
}

// isSameObject reports whether an edit left alone what names an object, and the metadata that only a server writes.
// An edit to that is refused in every kind, and would swell the figures.
func isSameObject(old, edited object) bool {
	for _, name := range []string{"uid", "resourceVersion", "deletionTimestamp", "deletionGracePeriodSeconds"} {
		if edited.at("metadata")[name] != nil {
			return false
		}
	}
	return edited.String() == old.String() && edited["apiVersion"] == old["apiVersion"]
}

// updateJudge gives our verdicts.
type updateJudge struct {
	t    *testing.T
	crds *crd.Catalog
}

func newUpdateJudge(t *testing.T, version string, crds []object) updateJudge {
	release, err := lifecycle.ParseRelease(version)
	must(t, err)
	j := updateJudge{t, &crd.Catalog{Release: release}}
	for _, o := range crds {
		j.crds.Add(trees.Parse(t, string(o.json())).Root)
	}
	return j
}

// refusal returns the first fault's message, or "".
func (j updateJudge) refusal(old, edited object) string {
	before := trees.Parse(j.t, string(old.json())).Root
	after := trees.Parse(j.t, string(edited.json())).Root
	w := schema.Walker{Release: int(j.crds.Release)}
	kind := schema.Of(edited.text("apiVersion"), edited.text("kind"))
	faults := append(w.WalkUpdate(before, after, kind), schema.ServerSideFaults(before, after, kind)...)
	group, version, _ := strings.Cut(edited.text("apiVersion"), "/")
	for _, v := range j.crds.Versions(crd.Name{Group: group, Kind: edited.text("kind")}) {
		if v.Name == version {
			faults = append(v.CheckUpdate(before, after), v.ServerSideFaults(j.crds.Release, before, after)...)
		}
	}
	if len(faults) == 0 {
		return ""
	}
	return faults[0].Message
}

// score judges each edit twice: over the old manifest, and over the export, which leaves more in doubt.
func (j updateJudge) score(trials []updateTrial) {
	var refused, caught, wrong, caughtInExport, wrongInExport int
	kinds := map[string]int{}
	for _, tr := range trials {
		fault := j.refusal(tr.old, tr.edited)
		faultInExport := j.refusal(tr.export, tr.edited)
		if tr.refusal == "" {
			wrong += j.noteFalseError(tr, "manifest", fault)
			wrongInExport += j.noteFalseError(tr, "export", faultInExport)
			continue
		}
		refused++
		kinds[tr.old.text("kind")]++
		if faultInExport != "" {
			caughtInExport++
		}
		if fault != "" {
			caught++
		} else {
			j.t.Logf("missed: %s %s: %.300q", tr.old, tr.how, tr.refusal)
		}
	}
	j.t.Logf("refusals by kind: %v", kinds)
	j.t.Logf("%d edits, %d refused, %d caught, %d false errors; over exports %d caught, %d false errors",
		len(trials), refused, caught, wrong, caughtInExport, wrongInExport)
	// A short run has so few refusals that chance alone would fail it.
	const allowance = 3
	if missed := refused - caught; missed > max(allowance, int((1-leastCaught)*float64(refused))) {
		j.t.Errorf("%d refusals were missed", missed)
	}
	if max(wrong, wrongInExport) > max(1, int(mostFalseErrors*float64(len(trials)))) {
		j.t.Error("there are too many false errors")
	}
}

// noteFalseError returns 1 if an edit that the server accepts has a fault.
func (j updateJudge) noteFalseError(tr updateTrial, base, fault string) int {
	if fault == "" {
		return 0
	}
	j.t.Logf("false error over the %s: %s %s: %s", base, tr.old, tr.how, fault)
	return 1
}
