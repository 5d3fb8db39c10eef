package plugin

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

func setCondition(o *mockcluster.Object, conditionType, status string) {
	o.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": conditionType, "status": status}}}
}

func TestAJobMustComplete(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", web))
	b := app("app", web, job("a", "hangs"))
	w.failsToApply(b.impatient())
	w.requireSaid(jobKey("a")+" is not ready", "it has not completed")
	setCondition(w.cluster.Get(jobKey("a")), "Complete", "True")
	w.settle(b)
	w.requireCreated()
	w.settle(app("app", web, job("b", "hangs")).with("wait", false))
}

func TestAFailedJobRunsAgainOnTheRetry(t *testing.T) {
	for _, text := range []string{
		job("a", "fails"), withTTL(job("a", "fails"), 0), hook(job("a", "fails"), "pre-install,pre-upgrade", 0),
	} {
		for _, hasState := range []bool{false, true} {
			w := newWorkspace(t)
			if hasState {
				w.settle(app("app", web))
			}
			for range 2 {
				w.failsToApply(app("app", text))
				w.requireSaid("it has failed")
				w.requireCreated(jobKey("a"))
			}
		}
	}
}

func TestAJobThatFailsLaterIsDrift(t *testing.T) {
	w := newWorkspace(t)
	b := app("app", job("a", "app"))
	w.settle(b)
	setCondition(w.cluster.Get(jobKey("a")), "Failed", "True")
	w.requireChanges(w.settle(b), "app: replace "+jobKey("a"))
}

func TestAJobThatExpiredUnseenIsNotDone(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", web))
	b := app("app", web, withTTL(job("a", "hangs"), 60)).impatient()
	w.failsToApply(b)
	w.cluster.Delete(jobKey("a"))
	w.failsToApply(b)
	w.requireCreated(jobKey("a"))
}

func TestARepairLeavesAnExpiredJob(t *testing.T) {
	for _, forbidden := range []string{"Namespace/shop", "ConfigMap/shop/yamlsplit-app"} {
		w := newWorkspace(t)
		w.refuse(http.StatusForbidden, func(r mockcluster.Request) bool { return r.Key == forbidden })
		b := app("app", configMap("a"), withTTL(job("a", "app"), 0))
		w.settle(b)
		w.cluster.Delete("ConfigMap/shop/a")
		w.settle(b)
		w.requireCreated("ConfigMap/shop/a")
	}
}

func release(image string) block {
	return app("app", edited(web, "app:1", image),
		hook(job("seed", image), "post-install", 0), hook(job("notify", image), "post-install,post-upgrade", -1),
		hook(job("migrate", image), "pre-upgrade", 10), hook(job("backup", "backup"), "pre-upgrade", 9),
		hook(job("prepare", image), "pre-install", 0), hook(configMap("settings"), "pre-install,pre-upgrade", 0))
}

func TestHooksRunOnTheirEventsInOrder(t *testing.T) {
	withAndWithoutNotes(t, func(w *workspace) {
		w.settle(release("app:1"))
		w.requireCreated("ConfigMap/shop/settings", jobKey("prepare"), webKey, jobKey("notify"), jobKey("seed"))
		w.requireChanges(w.settle(release("app:2")), "app: replace "+jobKey("notify"))
		want := strings.Join([]string{jobKey("backup"), jobKey("migrate"), webKey, jobKey("notify")}, " ")
		if got := strings.Join(slices.Compact(w.logged("create", "update")), " "); got != want {
			w.t.Errorf("the order is %s", got)
		}
		w.cluster.Delete(jobKey("seed"))
		w.settle(release("app:3"))
		w.requireCreated(jobKey("migrate"), jobKey("notify"))
		w.settle(removed("app"))
		w.requireGone(jobKey("prepare"), jobKey("backup"))
	})
}

func TestNothingChangesUntilAPreHookHasCompleted(t *testing.T) {
	for _, image := range []string{"hangs", "fails"} {
		w := newWorkspace(t)
		w.settle(release("app:1"))
		w.failsToApply(release(image).impatient())
		w.requireField(webKey, "app:1", "spec")
		w.settle(release("app:2"))
		w.requireField(webKey, "app:2", "spec")
	}
}

func TestARollbackUndoesTheHookOfAKilledApply(t *testing.T) {
	w := newWorkspace(t)
	chart := func(image string) block {
		return app("app", web, hook(job("migrate", image), "pre-install,pre-upgrade", 0),
			hook(withTTL(job("notify", "app"), 0), "post-install,post-upgrade", 0))
	}
	w.settle(chart("app:1"))
	state := maps.Clone(w.state)
	w.settle(chart("app:2"))
	w.state = state
	w.requireChanges(w.settle(chart("app:1")), "app: replace "+jobKey("migrate"))
	w.requireCreated(jobKey("migrate"))
}

func TestAPostHookFollowsTheRollout(t *testing.T) {
	w := newWorkspace(t)
	chart := func(image string) block {
		return app("app", edited(web, "app:1", image), hook(job("notify", "app"), "post-upgrade", 0))
	}
	w.settle(chart("app:1"))
	status := w.cluster.Get(webKey).Object["status"]
	delete(w.cluster.Get(webKey).Object, "status")
	w.failsToApply(chart("app:2").impatient())
	w.requireCreated()
	w.cluster.Get(webKey).Object["status"] = status
	w.settle(chart("app:2"))
	w.requireCreated(jobKey("notify"))
}

func TestAnAdoptedReleaseRunsNoInstallHook(t *testing.T) {
	for image, created := range map[string][]string{
		"app:1": {"ConfigMap/shop/settings"},
		"app:2": {"ConfigMap/shop/settings", jobKey("backup"), jobKey("migrate"), jobKey("notify")},
	} {
		w := newWorkspace(t)
		w.cluster.Put(web)
		w.cluster.Put(job("seed", "fails"))
		w.requireChanges(w.settle(release(image)), "app: adopt "+webKey, "app: adopt "+jobKey("seed"))
		w.requireCreated(created...)
		w.settle(removed("app"))
		w.requireGone(jobKey("seed"))
	}
}

func TestTheRetryOfAFirstApplyIsTheSameEvent(t *testing.T) {
	for isAdopted, want := range map[bool]string{false: "install", true: "upgrade"} {
		w := newWorkspace(t)
		if isAdopted {
			w.cluster.Put(edited(web, "app:1", "app:0"))
		}
		hooks := []string{
			web, hook(job("install", "app"), "post-install", 0), hook(job("upgrade", "app"), "post-upgrade", 0),
		}
		w.failsToApply(app("app", append(hooks, job("a", "fails"))...))
		w.settle(app("app", hooks...))
		w.requireCreated(jobKey(want))
	}
}

func TestAReleaseOfHelmsIsAdoptedThoughItGainsAWorkload(t *testing.T) {
	w := newWorkspace(t)
	w.cluster.Put(withMetadata(web, "annotations: {meta.helm.sh/release-name: app}"))
	w.settle(app("app", web, db, hook(job("seed", "app"), "post-install", 0)))
	w.requireCreated(dbKey)
}

func TestWaitForNamesACondition(t *testing.T) {
	for _, name := range []string{"Database", "Database.example.org", databaseKey} {
		w := newWorkspace(t)
		w.settle(app("app", crd, database))
		b := app("app", crd, database).with("wait_for", arguments{name: "Synced"}).with("wait", false)
		setCondition(w.cluster.Get(databaseKey), "Synced", "False")
		w.failsToApply(b.impatient())
		w.requireSaid("its condition Synced is False")
		setCondition(w.cluster.Get(databaseKey), "Synced", "True")
		w.settle(b)
	}
	w := newWorkspace(t)
	w.refuses(app("app", web).with("wait_for", arguments{"Deployment.apps/shop/wb": "Available"}))
	w.requireSaid("did you mean " + webKey)
}

func TestASuspendedCustomResourceIsNotWaitedFor(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", crd, database))
	setCondition(w.cluster.Get(databaseKey), "Ready", "False")
	w.settle(app("app", crd, edited(database, "spec: {}", "spec: {suspend: true}")))
	w.requireField(databaseKey, "true", "spec", "suspend")
}
