//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

// sharedCase returns the objects of a file in shared/cases/terraform, with a namespace for those that have none.
func sharedCase(t *testing.T, name, namespace string) []object {
	return objectsOf(t, "-n", namespace, testkit.Shared(t, "cases/terraform/"+name+".yaml"))
}

func named(objects []object, kind, name string) object {
	return objects[slices.IndexFunc(objects, func(o object) bool {
		return o.text("kind") == kind && o.text("metadata", "name") == name
	})]
}

// snapshot returns the live objects, by String.
func (c *cluster) snapshot(objects []object) map[string]object {
	live := map[string]object{}
	for _, o := range objects {
		live[o.String()] = c.live(o)
	}
	return live
}

func uid(o object) string { return o.text("metadata", "uid") }

func (c *cluster) requireFresh(objects []object) {
	c.t.Helper()
	for _, o := range objects {
		fresh, err := c.fresh(o)
		must(c.t, err)
		if lines := differences(essence(c.live(o)), essence(fresh)); lines != nil {
			c.t.Errorf("%s is not as a fresh one: %q", o, lines)
		}
	}
}

// TestUpgrade takes everyday edits, immutable ones, and the objects to which a cluster adds, through one upgrade.
func TestUpgrade(t *testing.T) {
	forEachApplier(t, func(t *testing.T, a applier) {
		c := startFullCluster(t)
		edits := func(step string) []object {
			ours := objectsOf(t, "-n", "default", "testdata/upgrade."+step+".yaml")
			return append(ours, sharedCase(t, "edits."+step, "default")...)
		}
		before, after := edits("1"), edits("2")
		autoscaled := sharedCase(t, "autoscaled", "scaled")
		others := slices.Concat(autoscaled, sharedCase(t, "pods", "default"), sharedCase(t, "server-adds", "default"))
		c.addNamespaces(autoscaled, nil)
		w := newWorkspace(t, "terraform", a.replacingBlock())
		w.give(slices.Concat(before, others))
		w.settle()
		old := c.snapshot(slices.Concat(before, others))

		run(t, "kubectl", "-n", "scaled", "rollout", "restart", "deployment/web")
		run(t, "kubectl", "rollout", "restart", "daemonset/agent")
		run(t, "kubectl", "-n", "scaled", "scale", "--replicas=3", "deployment/web")
		w.run("plan", "-detailed-exitcode")
		autoscaled[0].at("spec", "template", "metadata", "annotations")["checksum/config"] = "bbb"
		for _, o := range others {
			o.at("metadata")["labels"] = object{"release": "2"}
		}
		w.give(slices.Concat(after, others))
		w.settle()

		for name, now := range c.snapshot(slices.Concat(after, others)) {
			isImmutable := strings.Contains(name, "/replaced-") ||
				name == "Job/default/migrate" || name == "Deployment/default/web"
			if a == byProvider && strings.HasSuffix(name, "/replaced-external-name") { // a patch can do it
				isImmutable = false
			}
			if replaced := uid(now) != uid(old[name]); replaced != isImmutable {
				t.Errorf("%s: replaced is %v", name, replaced)
			}
		}
		c.requireFresh(slices.DeleteFunc(slices.Clone(after), func(o object) bool {
			// kubectl apply too leaves the defaults that the old manifest brought about.
			stale := []string{"pinned", "egress-added", "sa-removed"}
			name := o.text("metadata", "name")
			return name == "agent" || a == byProvider && slices.Contains(stale, name)
		}))
		got := flatten(c.live(named(after, "DaemonSet", "agent")))
		if got[".spec.template.spec.containers[0].image"] != `"agent:2"` {
			t.Errorf("the DaemonSet is %v", got)
		}
		service := named(after, "Service", "node-port-inserted")
		nodePort := flatten(old[service.String()])[".spec.ports[0].nodePort"]
		if flatten(c.live(service))[".spec.ports[1].nodePort"] != nodePort {
			t.Errorf("port 80 has another node port: %s", c.live(service).json())
		}
		scaled := c.live(autoscaled[0]).at("spec")
		if scaled["replicas"] != 3.0 || scaled.text("template", "metadata", "annotations", "checksum/config") != "bbb" {
			t.Errorf("the autoscaled Deployment is %s", scaled.json())
		}
		c.await("the end of the old Job's Pod", func() bool {
			images := run(t, "kubectl", "get", "pods", "-l", "job-name=migrate", "-o", "jsonpath={..image}")
			return string(images) == "app:2"
		})
		requireSameChoices(c)
	})
}

// requireSameChoices tries the CRD of server-adds.yaml, whose enum holds a null. The verdicts are those
// of the CRD as kubectl applies it.
func requireSameChoices(c *cluster) {
	for value, allowed := range map[any]bool{nil: false, "a": true, "b": false} {
		o := object{"apiVersion": "example.org/v1", "kind": "Ke", "spec": object{"e": value}}
		o["metadata"] = map[string]any{"name": "k", "namespace": "default"}
		if _, err := c.fresh(o); (err == nil) != allowed {
			c.t.Errorf("the enum's value %v: %v", value, err)
		}
	}
}

func TestDriftIsRepaired(t *testing.T) {
	skipIfShort(t)
	forEachApplier(t, func(t *testing.T, a applier) {
		c := startFullCluster(t)
		objects := sharedCase(t, "adopt.1", "")
		arguments := []string{`ignore_fields = { "Service" = ["spec.ports[0].port"] }`}
		if a == byModule {
			arguments = append(arguments, "force_conflicts = true")
		}
		w := newWorkspace(t, "terraform", a.givenBlock(arguments...))
		w.give(objects)
		w.settle()
		run(t, "kubectl", "-n", "adopt", "patch", "service/web", "--type=json", "-p",
			`[{"op": "replace", "path": "/spec/ports/0/port", "value": 81}]`)
		w.run("plan", "-detailed-exitcode")
		run(t, "kubectl", "-n", "adopt", "set", "image", "deployment/web", "c=other")
		w.settle()
		c.requireFresh([]object{named(objects, "Deployment", "web")})
	})
}

func TestTheModuleReplacesNoClaims(t *testing.T) {
	skipIfShort(t)
	c := startFullCluster(t)
	set := named(objectsOf(t, "-n", "default", "testdata/upgrade.1.yaml"), "StatefulSet", "replaced-claims")
	claim := sharedCase(t, "server-adds", "default")[3]
	w := newWorkspace(t, "terraform", byModule.givenBlock())
	give := func(policy, service string) {
		set.at("spec")["persistentVolumeClaimRetentionPolicy"] = object{"whenDeleted": policy}
		set.at("spec")["serviceName"] = service
		w.give([]object{set, claim})
	}
	give("Delete", "one")
	w.settle()
	for _, policy := range []string{"Delete", "Retain"} {
		give(policy, "two")
		w.refuses("replacing it would delete its claims")
	}
	give("Retain", "one")
	w.settle()
	give("Retain", "two")
	w.settle()
	if got := c.live(set).text("spec", "serviceName"); got != "two" {
		t.Errorf("serviceName is %q", got)
	}

	claim.at("spec")["accessModes"] = []string{"ReadWriteMany"}
	give("Retain", "two")
	out, err := w.try("apply", "-auto-approve")
	if err == nil || c.live(claim).text("metadata", "deletionTimestamp") != "" {
		t.Errorf("the server should have refused the claim's change:\n%s", out)
	}
}

func TestACustomResourceOutlivesItsVersion(t *testing.T) {
	skipIfShort(t)
	forEachApplier(t, func(t *testing.T, a applier) {
		c := startFullCluster(t)
		w := newWorkspace(t, "terraform", a.givenBlock())
		const key = `["Widget.ex.io/default/w"]`
		var objects []object
		uids := map[string]bool{}
		for _, step := range []string{"1", "2", "3"} {
			objects = sharedCase(t, "crd."+step, "default")
			w.give(objects)
			w.applyFirst()
			if step == "3" && a == byModule {
				w.refuses("Terraform would delete it and create it again")
				w.run("state", "rm",
					"module.app.terraform_data.custom"+key, "module.app.kubernetes_manifest.custom"+key)
				write(t, w.dir, "import.tf", fmt.Sprintf(
					"import {\nto = module.app.kubernetes_manifest.custom%s\nid = module.app.import_ids%[1]s\n}", key))
			}
			w.settle()
			c.requireFresh(objects[1:])
			uids[uid(c.live(objects[1]))] = true
		}
		if len(uids) != 1 {
			t.Errorf("the Widget was replaced: %v", uids)
		}
		write(t, w.dir, "import.tf", "")
		w.give(objects[:1])
		w.settle()
		if left := c.live(objects[1]); left != nil {
			t.Errorf("%s was not deleted", left)
		}
	})
}

// TestWhatTheFirstReleaseStored starts from the module and a file of yamlsplit 0.1.0, and upgrades one after the other.
func TestWhatTheFirstReleaseStored(t *testing.T) {
	c := startFullCluster(t)
	w := newWorkspace(t, "terraform", byModule.givenBlock())
	w.installModules("testdata/0.1.0")
	w.configure(byModule.givenBlock())
	write(t, w.dir, "manifests.json", string(testkit.Read(t, "testdata/0.1.0/manifests.json")))
	w.applyFirst()
	w.settle()

	objects := objectsOf(t, "-n", "default", "testdata/0.1.0/input.yaml")
	addresses := func() []string {
		return slices.DeleteFunc(strings.Fields(string(w.run("state", "list"))), func(address string) bool {
			return !strings.HasPrefix(address, "module.app.kubernetes_")
		})
	}
	oldAddresses, old := addresses(), c.snapshot(objects)
	requireUnchanged := func(step string) {
		if out := w.settle(); !strings.Contains(out, " 0 destroyed") {
			t.Errorf("%s: %s", step, out)
		}
		if now := addresses(); !slices.Equal(now, oldAddresses) {
			t.Errorf("%s: the addresses are %q, not %q", step, now, oldAddresses)
		}
		for name, now := range c.snapshot(objects) {
			before, after := flatten(old[name].at("spec")), flatten(now.at("spec"))
			if uid(now) != uid(old[name]) || !maps.Equal(before, after) {
				t.Errorf("%s: %s was replaced or changed: %q", step, name, differences(after, before))
			}
		}
	}
	w.installModules("../terraform")
	w.configure(byModule.givenBlock())
	requireUnchanged("the new module")
	w.give(objects)
	requireUnchanged("the new file")

	// The old state is as fit for an upgrade as a new one.
	var edited []object
	edit := strings.NewReplacer(`"port":80`, `"port":8080`, "app:1", "app:2")
	for _, o := range objects {
		var next object
		must(t, json.Unmarshal([]byte(edit.Replace(string(o.json()))), &next))
		edited = append(edited, next)
	}
	w.give(edited)
	w.settle()
	c.requireFresh([]object{
		named(edited, "Service", "web"), named(edited, "Job", "setup"), named(edited, "Pod", "bare"),
	})
}
