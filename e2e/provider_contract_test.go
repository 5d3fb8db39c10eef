//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// These are more of TestBadDays. The provider's own tests have the same days against a mock server.

// savedPlan is what terraform show -json says of a plan.
type savedPlan struct {
	Resources []struct {
		Name   string
		Change struct {
			Actions       []string
			Before, After struct{ Objects, Changes map[string]string }
		}
	} `json:"resource_changes"`
}

// savePlan writes the file "plan".
func (w *workspace) savePlan() (plan savedPlan) {
	w.t.Helper()
	w.run("plan", "-out=plan")
	text, err := w.command("show", "-json", "plan").Output()
	must(w.t, err)
	must(w.t, json.Unmarshal(text, &plan))
	return plan
}

// requirePlanned saves a plan, and compares its changes with lines such as "app: delete ConfigMap/shop/a".
func (w *workspace) requirePlanned(want ...string) {
	w.t.Helper()
	var got []string
	for _, r := range w.savePlan().Resources {
		for key, action := range r.Change.After.Changes {
			got = append(got, fmt.Sprintf("%s: %s %s", r.Name, action, key))
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		w.t.Fatalf("the changes are %q, not %q", got, want)
	}
}

// lateApp is app with an input that is unknown in each plan that changes it.
func (s scene) lateApp(name, text string, arguments ...string) string {
	block := edited(s.app(name, text, arguments...),
		fmt.Sprintf(`path = "%s.yaml"`, name), fmt.Sprintf("yaml = terraform_data.%s.output", name))
	return block + fmt.Sprintf("resource \"terraform_data\" %q { input = file(\"%[1]s.yaml\") }\n", name)
}

func (s scene) create(text string) {
	s.t.Helper()
	pipe(s.t, []byte(text), "kubectl", "-n", s.namespace, "create", "-f", "-")
}

func jobText(name, image, annotations string) string {
	return fmt.Sprintf(`---
{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {%s}}, spec: {backoffLimit: 0,
  template: {spec: {restartPolicy: Never, containers: [{name: c, image: %s}]}}}}
`, name, annotations, image)
}

func aSavedPlanIsTheContract(s scene) {
	s.kubectl("create", "namespace", s.namespace)
	s.create(configMapText("by-hand"))
	s.set(s.app("app", configMapText("by-hand")+configMapText("cut")))
	s.requirePlanned("app: adopt ConfigMap/contract/by-hand")
	s.run("apply", "plan")
	old := s.uids("configmap/cut")

	s.set(s.lateApp("app", configMapText("by-hand")))
	s.requirePlanned()
	requireSaid(s.t, s.run("apply", "plan"), "Deletions wait", "ConfigMap/contract/cut")
	s.requireSame(old, "configmap/cut")

	s.set(s.lateApp("app", configMapText("by-hand"), recipe(s.t, "terraform.md", "Forbidding deletions")))
	s.refuses("postcondition failed")
	s.set(s.lateApp("app", configMapText("by-hand")))
	s.requirePlanned("app: delete ConfigMap/contract/cut")
	s.run("apply", "plan")
	s.requireGone("configmap/cut")
	s.set(s.lateApp("app", configMapText("by-hand"), recipe(s.t, "terraform.md", "Forbidding deletions")))
	s.run("plan", "-detailed-exitcode")
}

func aPlanIsAppliedOnAnotherMachine(s scene) {
	applyElsewhere := func() ([]byte, error) {
		s.savePlan()
		must(s.t, os.RemoveAll(filepath.Join(s.dir, ".terraform", "yamlsplit")))
		return s.try("apply", "plan")
	}
	shared := configMapText("shared")
	for _, text := range []string{jobText("a", "one", "") + configMapText("old"), jobText("a", "two", "")} {
		s.set(s.app("one", shared+text), s.app("two", shared))
		if out, err := applyElsewhere(); err != nil {
			s.t.Fatalf("%v\n%s", err, out)
		}
	}
	s.requireGone("configmap/old")
	old := s.uids("job/a")
	s.set(s.lateApp("one", shared), s.app("two", shared))
	out, _ := applyElsewhere()
	requireSaid(s.t, out, "inconsistent final plan")
	s.requireSame(old, "job/a")
	s.settle()
	s.requireGone("job/a")
}

func tenantsShareAClusterRole(s scene) {
	const role = `---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: tenants},
  rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
`
	tenants := func(names string) string {
		return edited(s.app("tenant", role+configMapText(`"${NAME}"`),
			"for_each = toset(["+names+"])", "values = { NAME = each.key }"), "tenants-tenant", "${each.key}")
	}
	s.set(tenants(`"a", "b", "c"`))
	s.settle()
	old := s.uids("clusterrole/tenants")
	s.set(tenants(`"b"`))
	s.settle()
	s.requireSame(old, "clusterrole/tenants")
	s.set(tenants(`"b"`), s.app("other", edited(role, "get", "list")))
	requireSaid(s.t, s.run("apply", "-auto-approve"), `it is also declared by "b"`)
	s.run("destroy", "-auto-approve")
	s.requireGone("clusterrole/tenants")
}

func aSlowMoveKeepsItsData(s scene) {
	crd, resource, _ := strings.Cut(crdText(s)[len("---\n"):], "---\n")
	s.create(crd)
	moving := "---\n" + resource + deploymentText
	s.set(s.app("one", configMapText("one")+moving))
	s.settle()
	s.create(edited(claimText, "name: data", fmt.Sprintf(
		"name: data, ownerReferences: [{apiVersion: slow.io/v1, kind: Widget, name: w, uid: %s}]",
		s.uids("widgets.slow.io/w"))))
	names := []string{"widgets.slow.io/w", "pvc/data", "deployment/web"}
	old := s.uids(names...)
	s.set(s.app("one", configMapText("one")), s.app("two", moving, "depends_on = [yamlsplit_manifests.one]"))
	s.settle()
	s.requireSame(old, names...)
	requireSaid(s.t, s.run("destroy", "-auto-approve"), "would delete PersistentVolumeClaim/slow/data")
	s.requireSame(strings.Join(strings.Fields(old)[:2], " ")+" ", names[:2]...)
}

func aNamespaceStaysForAnothersClaim(s scene) {
	const service = "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, " +
		"spec: {selector: {app: web}, ports: [{port: 80}]}}\n"
	s.set(s.app("app", deploymentText+service, "delete_data = true"))
	s.settle()
	s.run("destroy", "-auto-approve")
	s.requireGone("namespace/foreign")

	s.settle()
	s.create(claimText)
	names := []string{"namespace/foreign", "pvc/data"}
	old := s.uids(names...)
	requireSaid(s.t, s.run("destroy", "-auto-approve"), "PersistentVolumeClaim/foreign/data would go with it")
	s.requireSame(old, names...)
}

func aReplacedResourceKeepsItsPassword(s scene) {
	chart := func(password string) string {
		return s.app("app", claimText+deploymentText+fmt.Sprintf(`---
{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {password: %s}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {bundle: %s}}`, password, encode(password)),
			`keep_secrets = { "Secret/password/a" = ["password"] }`)
	}
	s.set(chart("first-placeholder"))
	s.settle()
	old := s.uids("deployment/web")
	s.set(chart("second-placeholder"))
	s.run("plan", "-detailed-exitcode")
	s.run("apply", "-auto-approve", "-replace=yamlsplit_manifests.app")
	s.run("plan", "-detailed-exitcode")
	got := s.kubectl("get", "secret/a", "configmap/a", "-o", "jsonpath={..data.password} {..data.bundle}")
	if first := encode("first-placeholder"); got != first+" "+first || s.uids("deployment/web") == old {
		s.t.Errorf("the values are %s, or the Deployment was not replaced", got)
	}
	s.requireHidden("first-placeholder", "second-placeholder")
}

func ignoreChangesIsHonoured(s scene) {
	for i, wait := range []string{"true", "false"} {
		s.put("app", edited(configMapText(fmt.Sprint("text-", i)), "one", `"${A}"`))
		s.set(manifests("ignored", `yaml = file("app.yaml")`, "wait = "+wait,
			fmt.Sprintf("sensitive_values = { A = %d }", i), "lifecycle { ignore_changes = [yaml, sensitive_values] }"))
		s.settle()
	}
	requireSaid(s.t, s.kubectl("-n", "default", "get", "configmap/text-0", "-o", "jsonpath=a={.data.a}"), "a=0")
}

func hooksCompleteInOrder(s scene) {
	chart := func(image, migration string) string {
		return s.app("app", edited(deploymentText, "good", image)+
			jobText("seed", image, "helm.sh/hook: post-install")+
			jobText("migrate", migration, "helm.sh/hook: pre-upgrade"))
	}
	s.set(chart("one", "one"))
	s.settle()
	s.set(chart("two", "fails"))
	for range 2 {
		s.failsToApply("Job.batch/hooks/migrate is not ready", "it has failed")
	}
	requireSaid(s.t, s.kubectl("get", "deployment/web", "-o", "jsonpath={..image}"), "one")
	s.set(chart("two", "two"))
	s.settle()
	s.requireRuns("seed", 1)
	s.requireRuns("migrate", 3)
}

func aJobThatFailedAndExpiredRunsAgain(s scene) {
	s.set(s.app("app", configMapText("a")))
	s.settle()
	s.put("app", edited(jobText("a", "fails", ""), "backoffLimit: 0", "backoffLimit: 0, ttlSecondsAfterFinished: 0"))
	for range 2 {
		s.failsToApply("it has failed")
	}
	s.requireRuns("a", 2)
}

// aFailedReplacementIsUndone asks for an address that is taken, which a dry run does not notice.
func aFailedReplacementIsUndone(s scene) {
	service := func(name, address string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: Service, metadata: {name: %s}, "+
			"spec: {clusterIP: %s, ports: [{port: 80}]}}\n", name, address)
	}
	s.set(s.app("app", service("a", "10.0.0.71")+service("b", "10.0.0.72"), allowAll))
	s.settle()
	s.put("app", service("a", "10.0.0.72")+service("b", "10.0.0.72"))
	s.failsToApply("already allocated", "the old object was put back")
	requireSaid(s.t, s.kubectl("get", "service/a", "-o", "jsonpath={.spec.clusterIP}"), "10.0.0.71")
}
