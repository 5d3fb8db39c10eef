//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"yamlsplit/internal/testkit"
)

const (
	claimText = `---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
`
	deploymentText = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  progressDeadlineSeconds: 2147483647
  strategy: {type: Recreate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: c, image: good}]}
`
)

func configMapText(name string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {a: one}}\n", name)
}

func edited(text string, oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(text)
}

// scene is a workspace with a namespace of its own, in a cluster that it shares.
type scene struct {
	*workspace
	namespace string
}

// app returns a resource that applies NAME.yaml, and writes that file.
func (s scene) app(name, text string, arguments ...string) string {
	s.put(name, text)
	own := []string{fmt.Sprintf("path = \"%s.yaml\"\nnamespace = %q\ncreate_namespace = true", name, s.namespace)}
	return strings.Replace(manifests(name, append(own, arguments...)...), "name = \"", "name = \""+s.namespace+"-", 1)
}

func (s scene) put(name, text string) { write(s.t, s.dir, name+".yaml", text) }

func (s scene) set(blocks ...string) {
	write(s.t, s.dir, "main.tf", needsProvider+strings.Join(blocks, ""))
}

func (s scene) kubectl(args ...string) string {
	s.t.Helper()
	return string(run(s.t, "kubectl", append([]string{"-n", s.namespace}, args...)...))
}

// uids returns nothing for an object that is gone or going.
func (s scene) uids(names ...string) string {
	s.t.Helper()
	const living = `{{define "uid"}}{{if not .metadata.deletionTimestamp}}{{.metadata.uid}} {{end}}{{end}}` +
		`{{range .items}}{{template "uid" .}}{{else}}{{template "uid" .}}{{end}}`
	return s.kubectl(append([]string{"get", "--ignore-not-found", "-o", "go-template=" + living}, names...)...)
}

func (s scene) requireSame(old string, names ...string) {
	s.t.Helper()
	if now := s.uids(names...); now != old || len(strings.Fields(now)) != len(names) {
		s.t.Errorf("%s had the UIDs %s, and now have %s", names, old, now)
	}
}

func (s scene) requireGone(names ...string) {
	s.t.Helper()
	if s.uids(names...) != "" {
		s.t.Errorf("one of %s is still there", names)
	}
}

// requireRuns counts the Jobs of one name that have made a Pod.
func (s scene) requireRuns(job string, want int) {
	s.t.Helper()
	uids := strings.Fields(s.kubectl("get", "events", "-o", "jsonpath={..involvedObject.uid}",
		"--field-selector", "reason=SuccessfulCreate,involvedObject.name="+job))
	slices.Sort(uids)
	if got := len(slices.Compact(uids)); got != want {
		s.t.Errorf("%s has run %d times, not %d", job, got, want)
	}
}

const briefly = "timeouts {\ncreate = \"4s\"\nupdate = \"4s\"\n}"

// TestBadDays is what the provider must get right when something goes wrong.
func TestBadDays(t *testing.T) {
	startFullCluster(t).runPods()
	for _, day := range []struct {
		name    string
		isQuick bool
		test    func(scene)
	}{
		{"refused", true, aRefusalStaysOne},
		{"first", true, aFailedFirstApplyLosesNothing},
		{"rollout", false, aRolloutIsWaitedFor},
		{"workloads", false, everyWorkloadIsWaitedFor},
		{"operator", false, anOperatorComesFirst},
		{"shared", false, aSharedNamespaceStays},
		{"data", false, dataStays},
		{"claims", false, aStatefulSetLeavesItsClaims},
		{"moved", false, objectsMoveBetweenResources},
		{"mistakes", false, mistakesStopThePlan},
		{"replaced", false, nothingIsDeletedForARefusedReplacement},
		{"sensitive", false, sensitiveValuesStayHidden},
		{"drift", false, aPlanNamesFields},
		{"unrecorded", false, anUnrecordedApplyIsUndone},
		{"twins", false, aNameUsedTwiceDeletesNothing},
		{"contract", true, aSavedPlanIsTheContract},
		{"elsewhere", false, aPlanIsAppliedOnAnotherMachine},
		{"tenants", false, tenantsShareAClusterRole},
		{"slow", false, aSlowMoveKeepsItsData},
		{"foreign", false, aNamespaceStaysForAnothersClaim},
		{"password", false, aReplacedResourceKeepsItsPassword},
		{"ignored", false, ignoreChangesIsHonoured},
		{"hooks", true, hooksCompleteInOrder},
		{"expired", false, aJobThatFailedAndExpiredRunsAgain},
		{"restored", false, aFailedReplacementIsUndone},
	} {
		t.Run(day.name, func(t *testing.T) {
			if !day.isQuick {
				skipIfShort(t)
			}
			day.test(scene{newWorkspace(t, "terraform", needsProvider), day.name})
		})
	}
}

func aRefusalStaysOne(s scene) {
	s.set(s.app("app", claimText))
	s.settle()
	s.put("app", edited(claimText, "1Gi", "5Gi"))
	for range 2 {
		s.failsToApply("PersistentVolumeClaim/refused/data was not applied", "app.yaml:2:", "immutable")
	}
	s.put("app", claimText)
	s.settle()
}

func aFailedFirstApplyLosesNothing(s scene) {
	text := claimText + configMapText("stays") + deploymentText
	s.set(s.app("app", edited(text, "good", "broken")+configMapText("leaves"), briefly))
	s.failsToApply("Deployment.apps/first/web is not ready", "The next apply takes them over")
	names := []string{"pvc/data", "configmap/stays", "deployment/web"}
	old := s.uids(names...)
	s.set(s.app("app", text))
	requireSaid(s.t, s.settle(), `"ConfigMap/first/leaves" = "delete"`)
	s.requireSame(old, names...)
	s.requireGone("configmap/leaves")
}

func aRolloutIsWaitedFor(s scene) {
	s.set(s.app("app", deploymentText))
	s.settle()
	s.set(s.app("app", edited(deploymentText, "good", "broken"), briefly))
	for range 2 {
		s.failsToApply("Deployment.apps/rollout/web is not ready", "app.yaml:2:", "ImagePullBackOff", "timeout of 4s")
	}
	s.set(s.app("app", edited(deploymentText, "good", "broken", "replicas: 1", "replicas: 0")))
	s.settle()
	s.set(s.app("app", edited(deploymentText, "good", "broken", "replicas: 1", "replicas: 3", "2147483647", "2")))
	s.failsToApply("Progress deadline exceeded")
	s.put("app", edited(deploymentText, "replicas: 1", "replicas: 3"))
	s.settle()
	requireSaid(s.t, s.kubectl("get", "deployment/web", "-o", "jsonpath={.status.availableReplicas}"), "3")
}

func everyWorkloadIsWaitedFor(s scene) {
	pipe(s.t, []byte(`{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}}`), "kubectl", "create", "-f", "-")
	text := string(testkit.Read(s.t, "testdata/workloads.yaml"))
	for _, image := range []string{"app:1", "app:2"} {
		s.set(s.app("app", edited(text, "app:1", image)))
		s.settle()
		for _, name := range []string{"deployment/web", "statefulset/db", "daemonset/agent"} {
			s.kubectl("rollout", "status", "--watch=false", name)
		}
		pods := s.kubectl("get", "pods", "-o", "jsonpath={..spec..image}")
		if pods != strings.Repeat(" "+image, 6)[1:] {
			s.t.Errorf("the apply of %s ended with the Pods %s", image, pods)
		}
	}
	s.set(s.app("app", edited(text, "app:1", "broken"), briefly))
	s.failsToApply("workloads/web is not ready", "workloads/db is not ready", "workloads/agent is not ready")
}

func crdText(s scene) string {
	text := testkit.Read(s.t, testkit.Shared(s.t, "cases/terraform/crd.1.yaml"))
	return "---\n" + edited(string(text), "ex.io", s.namespace+".io")
}

func anOperatorComesFirst(s scene) {
	s.set(s.app("app", crdText(s)+edited(deploymentText, "good", "broken"), briefly))
	s.failsToApply("is not ready")
	s.requireGone("widgets.operator.io/w")
	s.set(s.app("app", crdText(s)+deploymentText))
	s.settle()

	// The operator must outlive a resource that has its finalizer.
	s.kubectl("patch", "widgets.operator.io/w", "--type=merge", "-p", `{"metadata": {"finalizers": ["a.io/b"]}}`)
	s.set(s.app("app", crdText(s)+deploymentText, `timeouts { delete = "4s" }`))
	s.settle()
	old := s.uids("deployment/web")
	s.set()
	s.failsToApply("Widget.operator.io/operator/w was not deleted", "finalizer a.io/b")
	s.requireSame(old, "deployment/web")
}

func aSharedNamespaceStays(s scene) {
	namespace := func(label string) string {
		return "{apiVersion: v1, kind: Namespace, metadata: {name: shared, labels: {" + label + ": x}}}\n"
	}
	for _, own := range [][2]string{{"", ""}, {namespace("one"), namespace("two")}} {
		two := s.app("two", own[1]+configMapText("two"))
		for _, deletesData := range []string{"false", "true"} {
			s.set(s.app("one", own[0]+configMapText("one"), "delete_data = "+deletesData), two)
			s.settle()
			names := []string{"namespace/shared", "configmap/two"}
			old := s.uids(names...)
			s.set(two)
			s.settle()
			s.requireSame(old, names...)
			s.requireGone("configmap/one")
		}
	}
}

func dataStays(s scene) {
	kept := edited(configMapText("kept"), "}, data", ", annotations: {helm.sh/resource-policy: keep}}, data")
	text := crdText(s) + claimText + kept + configMapText("other")
	s.set(s.app("app", text))
	s.settle()
	names := []string{"crd/widgets.data.io", "pvc/data", "configmap/kept"}
	old := s.uids(names...)
	s.put("app", configMapText("other"))
	requireSaid(s.t, s.settle(), "will stay in the cluster", "PersistentVolumeClaim/data/data: it may hold data",
		"ConfigMap/data/kept: its resource policy is keep")
	s.requireSame(old, names...)
	s.requireGone("widgets.data.io/w")

	s.set(s.app("app", text, "delete_data = true"))
	s.settle()
	s.requireSame(old, names...)
	s.run("destroy", "-auto-approve")
	s.requireGone(append(names, "namespace/data")...)
}

const statefulSetText = `---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: one
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: c, image: good}]}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

func aStatefulSetLeavesItsClaims(s scene) {
	const text = statefulSetText
	s.set(s.app("app", text))
	s.settle()
	old := s.uids("pvc/data-db-0")
	pod := s.uids("pod/db-0")
	s.put("app", edited(text, "1Gi", "2Gi"))
	s.refuses("spec.volumeClaimTemplates cannot be updated", "allow_replace")
	s.set(s.app("app", edited(text, "1Gi", "2Gi"), `allow_replace = ["StatefulSet"]`))
	requireSaid(s.t, s.settle(), `"StatefulSet.apps/claims/db" = "replace"`, "Existing claims do not change")
	s.requireSame(pod, "pod/db-0")
	s.set(s.app("app", text)) // which a plan would refuse
	s.run("destroy", "-auto-approve", "-refresh=false")
	s.kubectl("wait", "--for=delete", "pod/db-0")
	s.requireSame(old, "pvc/data-db-0")
}

func objectsMoveBetweenResources(s scene) {
	moving := claimText + configMapText("moving")
	s.set(s.app("one", configMapText("one")+moving), s.app("two", configMapText("two")))
	s.settle()
	names := []string{"pvc/data", "configmap/moving"}
	old := s.uids(names...)
	s.set(s.app("one", configMapText("one")), s.app("two", configMapText("two")+moving))
	s.settle()
	s.set(s.app("renamed", configMapText("two")+moving))
	s.settle()
	s.requireSame(old, names...)
	s.requireGone("configmap/one")

	// The input cannot tell this kind's scope until its CRD joins it.
	crd, resource, _ := strings.Cut(edited(crdText(s), "Namespaced", "Cluster")[len("---\n"):], "---\n")
	pipe(s.t, []byte(crd), "kubectl", "create", "-f", "-")
	s.put("renamed", resource)
	s.settle()
	old = s.uids("widgets.moved.io/w")
	s.put("renamed", crd+"---\n"+resource)
	s.settle()
	s.requireSame(old, "widgets.moved.io/w")
}

func mistakesStopThePlan(s scene) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {password: \"placeholder\\n\"}}\n"
	s.set(s.app("app", secret+edited(deploymentText, "image: good", "image: good, resorces: {}")))
	s.refuses("app.yaml:1:", "[secret-whitespace]", "trim_secrets = true", "app.yaml:13:", `"resources"`)
	s.put("app", edited(deploymentText, "matchLabels: {app: web}", "matchLabels: {app: new}"))
	s.refuses("Deployment.apps/mistakes/web")
	const old = "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 1}}"
	s.put("app", old)
	s.refuses("[removed-api]")
	s.set(s.app("app", old, `kubernetes_version = "1.21"`))
	requireSaid(s.t, s.run("plan"), "1 warning")

	s.set(s.app("app", secret, "trim_secrets = true"))
	s.settle()
	if got := s.kubectl("get", "secret/a", "-o", "jsonpath={.data.password}"); got != encode("placeholder") {
		s.t.Errorf("the password is %s", got)
	}
	s.set(s.app("app", secret, `disable_rules = ["secret-whitespace"]`))
	s.settle()
	s.requireHidden("placeholder", "placeholder\n")
}

func nothingIsDeletedForARefusedReplacement(s scene) {
	const unchecked = `disable_rules = ["invalid-value", "missing-field"]`
	s.set(s.app("app", deploymentText, unchecked))
	s.settle()
	old := s.uids("deployment/web")
	s.put("app", edited(deploymentText, "matchLabels: {app: web}", "matchLabels: {app: new}"))
	s.failsToApply("does not match template")

	// A policy's refusal of an update is no reason to replace the object.
	pipe(s.t, testkit.Read(s.t, "testdata/frozen.yaml"), "kubectl", "create", "-f", "-")
	for exec.Command("kubectl", "-n", s.namespace, "label", "--dry-run=server", "deployment/web", "a=b").Run() == nil {
		time.Sleep(200 * time.Millisecond)
	}
	s.put("app", edited(deploymentText, "good", "better"))
	s.failsToApply("refused a dry run", "this namespace is frozen")
	s.requireSame(old, "deployment/web")

	// Nor does it keep a new object from being created and deleted.
	s.set(s.app("late", edited(deploymentText, "web", "late"), "wait = false"))
	s.settle()
	s.run("destroy", "-auto-approve")
	s.requireGone("deployment/late")
}

func sensitiveValuesStayHidden(s scene) {
	claim := edited(claimText, "spec: {", `spec: {storageClassName: "${CLASS}", `)
	for i, argument := range []string{"sensitive_values = { CLASS = %s }", "values = { CLASS = sensitive(%s) }"} {
		app := s.app("app", claim, fmt.Sprintf(argument, `file("class")`))
		s.set(app)
		write(s.t, s.dir, "class", "first-placeholder")
		s.settle()
		write(s.t, s.dir, "class", fmt.Sprint("second-placeholder", i))
		s.failsToApply("was not applied", "immutable")
		write(s.t, s.dir, "class", "third_placeholder")
		s.refuses("app.yaml:3:")
	}

	// The text is unknown at plan time, and Terraform does not say which part of it is sensitive.
	text := manifests("text", `namespace = "sensitive"`,
		`yaml = replace(file("claim.yaml"), "$${CLASS}", sensitive(terraform_data.late.id == "" ? "" : file("class")))`)
	s.put("claim", edited(claim, "name: data", "name: other"))
	write(s.t, s.dir, "class", "first-placeholder")
	s.set(`resource "terraform_data" "late" {}`+"\n", text)
	requireSaid(s.t, s.settle(), "objects = (known after apply)")
	for _, class := range []string{"second-placeholder", "third_placeholder"} {
		write(s.t, s.dir, "class", class)
		s.failsToApply("PersistentVolumeClaim/sensitive/other", "yaml:")
	}
	s.run("show")
	s.requireHidden("placeholder")
}

func aPlanNamesFields(s scene) {
	const secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: one, b: placeholder}}\n"
	const job = `---
{apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: {ttlSecondsAfterFinished: 0,
  template: {spec: {restartPolicy: Never, containers: [{name: c, image: good}]}}}}
`
	text := deploymentText + secret + configMapText("deleted") + job
	s.set(s.app("app", text))
	s.settle()
	s.kubectl("wait", "--for=delete", "job/once")
	s.kubectl("annotate", "deployment/web", "others=theirs")
	s.run("plan", "-detailed-exitcode")

	s.kubectl("set", "image", "deployment/web", "c=other")
	s.kubectl("delete", "configmap/deleted")
	s.kubectl("patch", "secret/a", "-p", `{"stringData": {"b": "other-placeholder"}}`)
	requireSaid(s.t, s.settle(), `~ image = "(changed in the cluster)" -> "good"`, `+ "ConfigMap/drift/deleted"`,
		`~ b = "(changed in the cluster)" -> "(hidden, revision 1)"`)

	s.put("app", edited(text, "replicas: 1", "replicas: 2", "placeholder", "new-placeholder"))
	requireSaid(s.t, s.settle(), "~ replicas = 1 -> 2", `~ b = "(hidden, revision 1)" -> "(hidden, revision 3)"`)
	s.requireRuns("once", 1)
	s.requireHidden("placeholder", "new-placeholder", "other-placeholder")
}

// anUnrecordedApplyIsUndone puts the old state back, as a killed Terraform leaves it.
func anUnrecordedApplyIsUndone(s scene) {
	const service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}\n"
	s.set(s.app("app", service, allowAll))
	s.settle()
	state, err := s.command("state", "pull").Output()
	must(s.t, err)
	s.put("app", edited(service, "ports", "clusterIP: None, ports")+configMapText("added"))
	s.settle()
	s.run("state", "push", "-force", write(s.t, s.dir, "old.json", string(state)))
	s.put("app", service)
	requireSaid(s.t, s.settle(), "(left by an interrupted apply)")
	s.requireGone("configmap/added")
	if s.kubectl("get", "service/web", "-o", "jsonpath={.spec.clusterIP}") == "None" {
		s.t.Error("the Service is still headless")
	}
}

func aNameUsedTwiceDeletesNothing(s scene) {
	s.set(s.app("app", configMapText("one")))
	s.settle()
	old := s.uids("configmap/one")
	twin := scene{newWorkspace(s.t, "terraform", needsProvider), s.namespace}
	twin.set(twin.app("app", configMapText("two")))
	twin.settle()
	twin.run("destroy", "-auto-approve")
	s.requireSame(old, "configmap/one")
	s.run("plan", "-detailed-exitcode")
}
