package plugin

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

func TestThePlanNamesAdoptionsReplacementsAndDeletions(t *testing.T) {
	withAndWithoutNotes(t, func(w *workspace) {
		w.cluster.Put(configMap("by-hand"))
		w.requireChanges(w.settle(app("app", configMap("by-hand"), configMap("new"), binding)),
			"app: adopt ConfigMap/shop/by-hand")
		next := app("app", configMap("by-hand"), edited(binding, "view", "edit"))
		w.requireChanges(w.settle(next), "app: delete ConfigMap/shop/new", "app: replace "+bindingKey)
		w.requireGone("ConfigMap/shop/new")
		w.requireField(bindingKey, "edit", "roleRef")
		w.requireChanges(w.plan(next))
		w.skipsRefresh = true
		w.settle(next)
	})
}

func TestADeletionWaitsUntilAPlanHasNamedIt(t *testing.T) {
	for name, late := range map[string]func(block) block{
		"known next time": func(b block) block { return b },
		"never known":     func(b block) block { return b.late("yaml") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.settle(app("app", crd, database, web))
			cutShort := app("app", crd, web)
			w.requireChanges(w.apply(cutShort.late("yaml")))
			w.requireSaid("Deletions wait", databaseKey)
			w.requireUntouched(databaseKey)
			w.requireChanges(w.settle(late(cutShort)), "app: delete "+databaseKey)
			w.requireGone(databaseKey)
		})
	}
}

func TestAWaitingObjectMayReturn(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", configMap("a"), web))
	w.apply(app("app", web).late("yaml"))
	w.requireChanges(w.settle(app("app", configMap("a"), web)))
	w.requireUntouched("ConfigMap/shop/a")
	w.settle(app("app", configMap("a"), web), app("other", configMap("a")))
	w.settle(app("app", configMap("a"), web), removed("other"))
	w.requireUntouched("ConfigMap/shop/a")
}

func TestTerraformStopsAnUnnamedDeletionOnAnotherMachine(t *testing.T) {
	w := newWorkspace(t)
	w.losesNotes = true
	w.settle(app("app", configMap("a"), web))
	if err := w.tryApply(w.plan(app("app", web).late("yaml"))); !errors.Is(err, errInconsistent) {
		t.Error(err)
	}
	w.requireUntouched("ConfigMap/shop/a")
}

func TestAnUnnamedReplacementFails(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", binding))
	next := app("app", edited(binding, "view", "edit"))
	w.failsToApply(next.late("yaml"))
	w.requireSaid("roleRef cannot be updated, and the plan did not name its replacement")
	w.requireUntouched(bindingKey)
	w.requireChanges(w.settle(next), "app: replace "+bindingKey)
}

func TestALateValueThatTurnsOutTheSameReplacesNothing(t *testing.T) {
	w := newWorkspace(t)
	migrate := func(tag string) block {
		return app("app", job("migrate", "app:${TAG}")).with("values", arguments{"TAG": tag})
	}
	w.settle(migrate("1"))
	w.settle(migrate("1").late("values.TAG"))
	w.requireCreated()
	w.requireChanges(w.settle(migrate("2").late("values.TAG")), "app: replace "+jobKey("migrate"))
	w.requireCreated(jobKey("migrate"))
}

func TestALateClusterStillHasItsDeletionsNamed(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", configMap("a"), web))
	w.cluster.Put(configMap("by-hand"))
	w.hasLateCluster = true
	w.requireChanges(w.apply(app("app", web, configMap("by-hand"))), "app: delete ConfigMap/shop/a")
	w.requireSaid("adopted that the plan could not name: ConfigMap/shop/by-hand")
	w.requireGone("ConfigMap/shop/a")
}

func TestAFirstPlanSeesWhatWasMadeBeforeItsRun(t *testing.T) {
	w := newWorkspace(t)
	both := app("app", configMap("before"), configMap("during"))
	w.requireChanges(w.plan(both))
	w.cluster.Put(configMap("before"))
	plan := w.plan(both)
	w.requireChanges(plan, "app: adopt ConfigMap/shop/before")
	w.cluster.Now = time.Now().Add(time.Hour)
	w.cluster.Put(configMap("during"))
	w.must(w.tryApply(plan))
}

func TestAPlanDoesNotRepeatAnAbandonedOne(t *testing.T) {
	w := newWorkspace(t)
	w.cluster.Put(configMap("by-hand"))
	first := app("app", configMap("by-hand"), web)
	w.requireChanges(w.plan(first.late("yaml")))
	w.requireChanges(w.settle(first), "app: adopt ConfigMap/shop/by-hand")

	w.skipsRefresh = true
	w.requireChanges(w.plan(app("app", web).late("yaml")))
	w.requireChanges(w.apply(app("app", web)), "app: delete ConfigMap/shop/by-hand")
}

func TestAWorkloadOrServiceIsReplacedOnlyIfAllowed(t *testing.T) {
	const service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}"
	for _, c := range []struct{ before, after, key, field, allowed string }{
		{web, edited(web, "app: web", "app: new"), webKey, "spec.selector", "Deployment"},
		{db, edited(db, "10Gi", "20Gi"), dbKey, "spec.volumeClaimTemplates", "StatefulSet.apps"},
		{db, edited(db, "serviceName: db", "serviceName: new"), dbKey, "spec.serviceName", dbKey},
		{service, edited(service, "ports", "clusterIP: None, ports"), "Service/shop/web", "spec.clusterIP", "Service"},
	} {
		w := newWorkspace(t)
		w.settle(app("app", c.before))
		after := app("app", c.after).with("allow_replace", []string{"DaemonSet"})
		w.refuses(after)
		w.requireSaid(": "+c.field+" cannot be updated", `add "`+c.key+`" to allow_replace`, "-refresh=false")
		if strings.Contains(w.said, "will be deleted") {
			t.Errorf("a refused replacement is announced:\n%s", w.said)
		}
		w.failsToApply(after.late("yaml"))
		w.requireUntouched(c.key)
		w.requireChanges(w.settle(after.with("allow_replace", []string{c.allowed})), "app: replace "+c.key)
		w.requireCreated(c.key)
	}
}

func TestANewSelectorIsRefusedDespiteALateValueOrDrift(t *testing.T) {
	w := newWorkspace(t)
	tagged := func(text string) block {
		return app("app", edited(text, "app:1", "app:${TAG}")).with("values", arguments{"TAG": "1"})
	}
	w.settle(tagged(web))
	w.refuses(tagged(edited(web, "app: web", "app: new")).late("values.TAG"))
	w.requireSaid("spec.selector cannot be updated")

	w.cluster.Delete(webKey)
	w.cluster.Put(edited(web, "app: web", "app: drifted"))
	w.refuses(tagged(web))
	w.requireSaid("spec.selector cannot be updated")
}

func TestAReplacedStatefulSetKeepsItsPodsAndClaims(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", db))
	w.cluster.Put(pod("db-0"), dbKey)
	w.settle(app("app", edited(db, "10Gi", "20Gi")).with("allow_replace", []string{dbKey}))
	w.requireSaid("Existing claims do not change")
	w.requireUntouched("Pod/shop/db-0")

	w.cluster.Put(pod("db-1"), dbKey)
	w.cluster.Put(claim("data"), dbKey)
	w.settle(app("app", edited(db, "app: db", "app: new")).with("allow_replace", []string{dbKey}))
	w.requireGone("Pod/shop/db-1")
	w.requireUntouched(claimKey)
}

func TestAFailedReplacementPutsTheOldObjectBack(t *testing.T) {
	for key, text := range map[string]string{bindingKey: binding, jobKey("a"): job("a", "view")} {
		w := newWorkspace(t)
		w.settle(app("app", text))
		w.refuse(http.StatusForbidden, func(r mockcluster.Request) bool {
			if r.Verb != "create" || r.IsDryRun {
				return false
			}
			body, _ := r.Body.MarshalJSON()
			return strings.Contains(string(body), `"edit"`)
		})
		w.failsToApply(app("app", edited(text, "view", "edit")))
		w.requireSaid("not today; the old object was put back")
		w.requireField(key, "view")
		if w.cluster.Get(key).Object["status"] != nil {
			t.Error("the old Job has run again")
		}
		w.settle(app("app", text))
	}
}

func TestAFailedReplacementSaysIfTheOldObjectIsGone(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", binding))
	w.refuse(http.StatusForbidden, func(r mockcluster.Request) bool { return r.Verb == "create" && !r.IsDryRun })
	w.failsToApply(app("app", edited(binding, "view", "edit")))
	w.requireSaid("not today; the old object is gone, and could not be put back")
	w.requireGone(bindingKey)
}

func TestWhatHoldsOrOwnsDataIsNeverReplaced(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", claim("data"), binding))
	w.failsToApply(app("app", edited(claim("data"), "1Gi", "2Gi"), binding))
	w.requireUntouched(claimKey)

	next := app("app", claim("data"), edited(binding, "view", "edit"))
	w.refuse(http.StatusForbidden, listsOf("PersistentVolumeClaim"))
	w.failsToApply(next)
	w.requireUntouched(bindingKey)
	w.cluster.Refuse = nil
	w.cluster.Put(claim("owned"), bindingKey)
	w.refuses(next)
	w.requireSaid("would delete PersistentVolumeClaim/shop/owned")
}

func TestACustomResourceOrAKeptObjectIsNeverReplaced(t *testing.T) {
	for key, text := range map[string]string{
		databaseKey: edited(database, "spec: {}", "spec: {engine: view}"),
		bindingKey:  withMetadata(binding, "annotations: {helm.sh/resource-policy: keep}"),
	} {
		w := newWorkspace(t)
		w.cluster.Put(crd)
		w.settle(app("app", text))
		w.failsToApply(app("app", edited(text, "view", "edit")))
		w.requireUntouched(key)
	}
}

func TestNothingIsReplacedUnlessOnlyThatWouldWork(t *testing.T) {
	for _, refusedVerb := range []string{"create", "update"} {
		w := newWorkspace(t)
		w.settle(app("app", binding))
		w.refuse(http.StatusForbidden, func(r mockcluster.Request) bool { return r.Verb == refusedVerb && r.IsDryRun })
		w.failsToApply(app("app", edited(binding, "view", "edit")))
		w.requireUntouched(bindingKey)
	}
}

func TestARefusedDryRunIsShown(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", web))
	w.refuse(http.StatusForbidden, func(r mockcluster.Request) bool { return r.IsDryRun })
	w.plan(app("app", edited(web, "app:1", "app:2"), configMap("new")))
	w.requireSaid("refused a dry run", webKey+": not today", "ConfigMap/shop/new: not today")
}

func TestAReadOnlyPlanNamesAChangedJob(t *testing.T) {
	withAndWithoutNotes(t, func(w *workspace) {
		w.settle(app("app", job("a", "app:1")))
		w.cluster.Refuse = func(r mockcluster.Request) error {
			if !r.IsDryRun {
				return nil
			}
			return apierrors.NewForbidden(schema.GroupResource{Resource: "jobs"}, "a",
				errors.New(`User "planner" cannot patch resource "jobs" in API group "batch"`))
		}
		plan := w.plan(app("app", job("a", "app:2")))
		w.cluster.Refuse = nil
		w.must(w.tryApply(plan))
		w.requireField(jobKey("a"), "app:2", "spec")
	})
}

func TestIgnoreChangesAppliesThePlannedValue(t *testing.T) {
	w := newWorkspace(t)
	b := app("app", configMap("a"), secret("${PW}")).with("sensitive_values", arguments{"PW": "first"})
	w.settle(b)
	b.ignored = arguments{"yaml": web, "sensitive_values": arguments{"PW": "second"}}
	w.settle(b.with("wait", false))
	w.requireCreated()
	w.requireField(secretKey, encode("first"), "data")
}
