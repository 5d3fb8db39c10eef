package plugin

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

// change sets a field as someone else would.
func (w *workspace) change(key string, value any, path ...string) {
	w.must(unstructured.SetNestedField(w.cluster.Get(key).Object, value, path...))
}

func TestDriftIsShownByFieldAndRepaired(t *testing.T) {
	const key = "ConfigMap/shop/a"
	w, b := newWorkspace(t), app("app", configMap("a")).with("show_content", true)
	w.settle(b)
	w.change(key, "by hand", "data", "a")
	shown := textsIn(w.settle(b)[0].prior.value, "objects")[key]
	if !strings.Contains(shown, `"a":"(changed in the cluster)"`) || !strings.Contains(shown, `"kind":"ConfigMap"`) {
		t.Errorf("the state has %s", shown)
	}
	w.requireField(key, "one", "data", "a")
}

func TestFieldsThatOthersChangeAreLeftToThem(t *testing.T) {
	scaled := edited(web, "spec: {sel", "spec: {replicas: 1, sel")
	aggregated := edited(role, "rules:", "aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}, rules:")
	resource := func(image string) block {
		return app("app", edited(scaled, "app:1", image), aggregated).with("wait", false).
			with("ignore_fields", arguments{"Deployment.apps": []string{"spec.replicas"}})
	}
	w := newWorkspace(t)
	w.settle(resource("app:1"))
	w.change(webKey, int64(7), "spec", "replicas")
	w.change(roleKey, []any{map[string]any{"verbs": []any{"watch"}}}, "rules")
	if !w.plan(resource("app:1"))[0].isEmpty() {
		t.Error("the plan is not empty")
	}
	w.settle(resource("app:2"))
	w.requireField(webKey, "app:2", "spec", "template")
	w.requireField(webKey, "7", "spec", "replicas")
	w.requireField(roleKey, "watch", "rules")
}

func TestAServiceThatStopsBeingHeadlessIsReplaced(t *testing.T) {
	const key = "Service/shop/web"
	const service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}"
	w, headless := newWorkspace(t), edited(service, "spec: {", "spec: {clusterIP: None, ")
	w.settle(app("app", headless))
	w.requireChanges(w.settle(app("app", edited(headless, "80", "81"))))
	w.requireChanges(w.settle(app("app", service).with("allow_replace", []string{"Service"})), "app: replace "+key)

	// One that never said so is as its creator made it.
	w.change(key, "None", "spec", "clusterIP")
	w.requireChanges(w.settle(app("app", edited(service, "80", "81"))))
}

func TestAWaitSaysWhyAWorkloadIsNotReady(t *testing.T) {
	for want, status := range map[string]string{
		"Pod p: ErrImagePull no such tag": `{containerStatuses: [{state: {waiting:
			{reason: ErrImagePull, message: no such tag}}}]}`,
		"Pod p: Unschedulable no node": `{conditions: [{status: "True"},
			{status: "False", reason: Unschedulable, message: no node}]}`,
		"Pod p: Pending": "{phase: Pending}",
		"; over quota":   "",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			w.settle(app("app", web))
			w.change(webKey, int64(0), "status", "updatedReplicas")
			if status == "" {
				failure := map[string]any{"type": "ReplicaFailure", "status": "True", "message": "over quota"}
				w.change(webKey, []any{failure}, "status", "conditions")
			} else {
				w.cluster.Put(withMetadata(pod("sound"), "labels: {app: web}"))
				w.cluster.Put("{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: web}}, status: " +
					strings.ReplaceAll(status, "\t", "") + "}")
			}
			w.failsToApply(app("app", edited(web, "app:1", "app:2")).impatient())
			w.requireSaid(webKey+" is not ready", want)
		})
	}
}

func TestAConditionMustBeOfTheCurrentGeneration(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.settle(app("app", crd, database))
	b := app("app", crd, database).with("wait_for", arguments{"Database": "synced"})
	w.failsToApply(b.impatient())
	w.requireSaid("it has no condition synced")
	setCondition(w.cluster.Get(databaseKey), "Synced", "True")
	w.cluster.Get(databaseKey).SetGeneration(2)
	w.change(databaseKey, int64(1), "status", "observedGeneration")
	w.failsToApply(b.impatient())
	w.requireSaid("is about an earlier generation")
	w.change(databaseKey, int64(2), "status", "observedGeneration")
	w.settle(b)
}

func TestAnApplyNamesTheFinalizerThatHoldsAnObject(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.settle(app("app", web))
	w.cluster.Get(webKey).SetFinalizers([]string{"example.org/backup"})
	w.cluster.Get(webKey).SetDeletionTimestamp(new(metav1.NewTime(w.cluster.Now)))
	w.failsToApply(app("app", web).impatient())
	w.requireSaid("its deletion waits for the finalizer example.org/backup")
}

func TestARefreshFailsIfAnObjectCannotBeRead(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", web))
	w.refuse(http.StatusForbidden, func(r mockcluster.Request) bool { return r.Key == webKey })
	w.refuses(app("app", web))
	w.requireSaid(webKey + " cannot be read")
}

func TestAnObjectOfAVersionThatIsNoLongerServedIsDeleted(t *testing.T) {
	w := newWorkspace(t)
	w.cluster.Put(crd)
	w.settle(app("app", database))
	prior := w.state["app"]
	prior.private = editedRecord(t, prior.private, "example.org/v1", "example.org/v0")
	w.state["app"] = prior
	w.settle(removed("app"))
	w.requireGone(databaseKey)
}

// editedRecord changes the text of what Terraform stores for a resource.
func editedRecord(t *testing.T, private []byte, oldAndNew ...string) []byte {
	var byKey map[string][]byte
	if err := json.Unmarshal(private, &byKey); err != nil {
		t.Fatal(err)
	}
	for key, text := range byKey {
		byKey[key] = []byte(edited(string(text), oldAndNew...))
	}
	private, _ = json.Marshal(byKey) // it has only bytes
	return private
}

func TestWhatControllersKeepInANamespaceDoesNotHoldIt(t *testing.T) {
	w := newWorkspace(t)
	w.settle(deletingData(app("app", shop)))
	w.cluster.Put(configMap("kube-root-ca.crt"))
	w.cluster.Put("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
	w.cluster.Put(withMetadata(secret("a"), "annotations: {kubernetes.io/service-account.name: default}"))
	w.settle(removed("app"))
	w.requireGone("Namespace/shop")
}

func TestANamespaceIsCreatedOnlyIfItIsMissing(t *testing.T) {
	w := newWorkspace(t)
	b := app("app", configMap("a")).with("namespace", "new").with("create_namespace", true)
	w.settle(b)
	w.requireCreated("Namespace/new", "ConfigMap/new/a")
	w.cluster.Get("Namespace/new").SetLabels(map[string]string{"team": "a"})
	if !w.plan(b)[0].isEmpty() {
		t.Error("the plan is not empty")
	}
}

func TestAClusterScopedObjectInTwoNamespacesIsARepeat(t *testing.T) {
	w := newWorkspace(t)
	w.cluster.Put(edited(crd, "Namespaced", "Cluster"))
	plan, err := w.tryPlan(app("app", withMetadata(database, "namespace: a"), withMetadata(database, "namespace: b")))
	if err == nil && w.tryApply(plan) == nil {
		t.Fatal("the apply succeeded")
	}
	w.requireSaid("is in the input twice")
}

func TestAUserWhoMayNotReadNamespacesCanApply(t *testing.T) {
	w := newWorkspace(t)
	w.refuse(http.StatusForbidden, func(r mockcluster.Request) bool { return r.Kind == "Namespace" })
	w.settle(app("app", configMap("a")))
	w.requireCreated("ConfigMap/shop/a")
}

func TestAFailedPodIsNotReady(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	text := edited(pod("p"), "}}", "}, spec: {containers: [{name: c, image: app}]}}")
	w.settle(app("app", text).with("wait", false))
	w.change("Pod/shop/p", "Failed", "status", "phase")
	w.failsToApply(app("app", text).impatient())
	w.requireSaid("the Pod has failed")
}
