package plugin

import (
	"errors"
	"maps"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

func tenant(name string, more ...string) block { return app(name, append(more, configMap(name))...) }

func TestASharedObjectStaysUntilTheLastHasLetGo(t *testing.T) {
	withAndWithoutNotes(t, func(w *workspace) {
		w.requireChanges(w.settle(tenant("a", role), tenant("b", role), tenant("c", role)))
		w.requireChanges(w.settle(removed("a"), tenant("b", role), tenant("c", role)))
		w.requireUntouched(roleKey)
		w.requireChanges(w.settle(tenant("b", role), tenant("c")))
		w.requireUntouched(roleKey)
		w.requireField(roleKey, "b", "metadata", "labels", "yamlsplit/owner")
		w.requireChanges(w.settle(tenant("b"), tenant("c")), "b: delete "+roleKey)
		w.requireGone(roleKey)
	})
}

func TestOwnersChangeASharedObjectTogether(t *testing.T) {
	withAndWithoutNotes(t, func(w *workspace) {
		w.cluster.Put(binding)
		w.requireChanges(w.settle(tenant("a", binding), tenant("b", binding)),
			"a: adopt "+bindingKey, "b: adopt "+bindingKey)
		next := edited(binding, "view", "edit")
		w.settle(tenant("a", next), tenant("b", next))
		w.requireCreated(bindingKey)
		w.requireChanges(w.apply(tenant("a"), tenant("b")))
		w.requireChanges(w.settle(tenant("a"), tenant("b")), "b: delete "+bindingKey)
	})
}

func TestOwnersReplaceASharedObjectInParallel(t *testing.T) {
	w := newWorkspace(t)
	w.settle(tenant("a", binding), tenant("b", binding), tenant("c", binding))
	next := edited(binding, "view", "edit")
	blocks := []block{tenant("a", next), tenant("b", next), tenant("c", next)}
	w.cluster.Log = nil
	plan, server := w.plan(blocks...), w.startProvider()
	var applies sync.WaitGroup
	for _, s := range plan {
		own := *w
		own.state = map[string]instance{}
		applies.Go(func() {
			if err := own.planAgainAndApply(server, s); err != nil {
				t.Errorf("%v\n%s", err, own.said)
			}
		})
	}
	applies.Wait()
	w.requireCreated(bindingKey)
	w.requireField(bindingKey, ",c=", "metadata", "annotations", "yamlsplit/shared-with")
}

func TestAnObjectThatVanishesDuringItsUpdateIsReadAgain(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", web))
	patches := 0
	w.refuse(http.StatusNotFound, func(r mockcluster.Request) bool {
		if r.Verb != "patch" || r.IsDryRun {
			return false
		}
		patches++
		return patches == 1
	})
	w.settle(app("app", edited(web, "app:1", "app:2")))
	w.requireField(webKey, "app:2", "spec")
}

func TestDifferentContentNamesTheOtherResource(t *testing.T) {
	w := newWorkspace(t)
	w.settle(tenant("a", role), tenant("b", role))
	if strings.Contains(w.said, "other content") {
		t.Error(w.said)
	}
	blocks := []block{tenant("a", role), tenant("b", edited(role, "get", "list"))}
	w.apply(blocks...)
	w.requireSaid("other content", roleKey+`: it is also declared by "a"`)
	w.plan(blocks...)
	w.requireSaid(roleKey + `: it is also declared by "b"`)
}

func TestAMoveKeepsEveryObject(t *testing.T) {
	moving := []string{configMap("moving"), claim("data"), database, web}
	for name, after := range map[string]block{"update": deletingData(tenant("a")), "destroy": removed("a")} {
		t.Run(name, func(t *testing.T) {
			inBothOrders(t, func(w *workspace, ordered func(...block) []block) {
				w.cluster.Put(crd)
				w.settle(deletingData(tenant("a", moving...)))
				w.settle(ordered(after, tenant("b", moving...))...)
				w.requireUntouched("ConfigMap/shop/moving", claimKey, databaseKey, webKey)
				w.settle(removed("b"))
				w.requireGone("ConfigMap/shop/moving", databaseKey, webKey)
			})
		})
	}
}

func TestAMoveToAnUnknownInputOrOnAnotherMachineKeepsData(t *testing.T) {
	for _, deletesData := range []bool{false, true} {
		for _, isLate := range []bool{false, true} {
			inBothOrders(t, func(w *workspace, ordered func(...block) []block) {
				w.cluster.Put(crd)
				w.settle(tenant("a", claim("data"), database).with("delete_data", deletesData))
				w.cluster.Put(claim("owned"), databaseKey)
				b := tenant("b", claim("data"), database)
				if isLate {
					b = b.late("yaml")
				}
				w.losesNotes = !isLate
				w.settle(ordered(tenant("a").with("delete_data", deletesData), b)...)
				w.requireUntouched(claimKey, "PersistentVolumeClaim/shop/owned")
			})
		}
	}
}

func TestADestroySparesNothingForAResourceThatWasNeverApplied(t *testing.T) {
	for _, b := range []block{tenant("b", web), tenant("b").late("yaml")} {
		w := newWorkspace(t)
		a := deletingData(tenant("a", web, claim("data")))
		w.settle(a)
		w.must(w.tryApply(w.planDestroy(a, b)))
		w.requireGone(webKey, claimKey)
	}
}

func TestAnAbandonedPlanHoldsNothingBack(t *testing.T) {
	w := newWorkspace(t)
	w.settle(tenant("a", web))
	w.plan(tenant("a"), tenant("b", web))
	w.settle(tenant("a"))
	w.requireGone(webKey)
}

func TestCommandsOfOneProcessIDDifferInTheirStart(t *testing.T) {
	const stat = "1 (terra) form) S 0 1 1 0 -1 4194560 9 0 0 0 3 1 0 0 20 0 8 0 812345 1300000 900"
	for text, want := range map[string]string{stat: "812345", "": ""} {
		if got := startTime(text); got != want {
			t.Errorf("%q started at %q, not %q", text, got, want)
		}
	}
}

func TestACustomResourceWaitsOnceForAnUnknownInput(t *testing.T) {
	w := newWorkspace(t)
	w.cluster.Put(crd)
	w.settle(tenant("a", database))
	w.settle(tenant("a"), tenant("b", database).late("yaml"))
	w.requireUntouched(databaseKey)

	w.apply(tenant("b"), tenant("a").late("yaml"))
	w.requireUntouched(databaseKey)
	w.settle(tenant("b"), tenant("a").late("yaml"))
	w.requireGone(databaseKey)
}

var finalizedDatabase = withMetadata(database, "finalizers: [example.org/drop-tables]")

func TestACustomResourceWithAFinalizerSurvivesAMove(t *testing.T) {
	for _, c := range []struct {
		a, b       block
		losesNotes bool
	}{
		{tenant("a"), tenant("b", finalizedDatabase), true},
		{removed("a"), tenant("b", finalizedDatabase).late("yaml"), false},
	} {
		w := newWorkspace(t)
		w.cluster.Put(crd)
		w.settle(tenant("a", finalizedDatabase))
		w.losesNotes = c.losesNotes
		w.settle(c.a, c.b)
		w.requireUntouched(databaseKey)
	}
}

func TestAnOperatorWaitsWithItsCustomResource(t *testing.T) {
	w := newWorkspace(t)
	w.cluster.Put(crd)
	w.settle(tenant("a", finalizedDatabase, web))
	w.apply(tenant("a"), tenant("b").late("yaml"))
	w.requireUntouched(databaseKey, webKey)
	w.settle(tenant("a"), tenant("b"))
	w.requireGone(databaseKey, webKey)
}

func TestADestroyOnAnotherMachineLetsDataBeAdoptedFirst(t *testing.T) {
	for key, text := range map[string]string{claimKey: claim("data"), databaseKey: finalizedDatabase} {
		w := newWorkspace(t)
		w.cluster.Put(crd)
		w.settle(tenant("a", text).with("delete_data", key == claimKey))
		plan := w.plan(removed("a"), tenant("b", text))
		w.must(os.RemoveAll(w.dataDir))
		server := w.startProvider()
		if w.applyOne(server, plan[0], w.null(), instance{w.null(), plan[0].prior.private}) == nil {
			t.Error("the destroy should have failed")
		}
		w.must(w.planAgainAndApply(server, plan[1]))
		w.requireUntouched(key)
		w.losesNotes = true
		w.settle(removed("a"), tenant("b", text))
		w.requireUntouched(key)
	}
}

func TestAReplacedResourceHasItsNotes(t *testing.T) {
	w := newWorkspace(t)
	a := deletingData(tenant("a", claim("data")))
	w.settle(a)
	a.isReplaced = true
	w.settle(a)
	w.requireCreated("ConfigMap/shop/a", claimKey)
}

func TestAStatefulSetThatDeletesItsClaimsWaitsForAnUnknownInput(t *testing.T) {
	w := newWorkspace(t)
	w.settle(deletingData(tenant("a", dbThatDeletesClaims)))
	w.cluster.Put(claim("data"), dbKey)
	w.settle(deletingData(tenant("a")), tenant("b", dbThatDeletesClaims).late("yaml"))
	w.requireUntouched(claimKey)
}

func TestAnObjectStaysForAResourceThatFailedToAdoptIt(t *testing.T) {
	w := newWorkspace(t)
	w.settle(tenant("a", web))
	w.refuse(http.StatusForbidden, func(r mockcluster.Request) bool { return r.Key == "ConfigMap/shop/b" })
	plan := w.plan(tenant("b", web), tenant("a"))
	server := w.startProvider()
	if w.planAgainAndApply(server, plan[0]) == nil {
		t.Fatal("b should have failed")
	}
	w.must(w.planAgainAndApply(server, plan[1]))
	w.requireUntouched(webKey)
}

func TestAnObjectStaysForAResourceWhosePlanCouldNotReadIt(t *testing.T) {
	w := newWorkspace(t)
	w.settle(deletingData(tenant("a", claim("data"))))
	w.refuse(http.StatusForbidden, func(r mockcluster.Request) bool { return r.Key == claimKey })
	w.skipsRefresh = true
	plan := w.plan(deletingData(tenant("a")), tenant("b", claim("data")))
	w.cluster.Refuse = nil
	if err := w.tryApply(plan); err != nil && !errors.Is(err, errInconsistent) {
		t.Error(err)
	}
	w.requireUntouched(claimKey)
}

func TestAnObjectThatGainsAnOwnerAtTheLastMomentStays(t *testing.T) {
	w := newWorkspace(t)
	w.settle(tenant("a", role))
	live := w.cluster.Get(roleKey)
	w.cluster.Refuse = func(r mockcluster.Request) error {
		if r.Verb == "delete" && r.Key == roleKey {
			live.SetAnnotations(map[string]string{"yamlsplit/shared-with": "b=0123"})
			live.SetResourceVersion("1000")
		}
		return nil
	}
	w.settle(removed("a"))
	w.requireUntouched(roleKey)
}

func TestAnObjectThatIsNoLongerItsOwnStays(t *testing.T) {
	w := newWorkspace(t)
	w.settle(tenant("a", web))
	w.cluster.Delete(webKey)
	w.cluster.Put(web)
	w.cluster.Log = nil
	w.settle(removed("a"))
	w.requireUntouched(webKey)
}

func TestAStateStopsAtAnotherClustersObjects(t *testing.T) {
	for _, c := range []struct{ name, password string }{
		{"app", "staging"}, {"live", "production"}, {"live", "staging"},
	} {
		staging, production := newWorkspace(t), newWorkspace(t)
		production.settle(app(c.name, secret(c.password)))
		staging.settle(app("app", secret("staging")))
		own := staging.cluster
		production.cluster.Log = nil
		for _, b := range []block{app("app", secret("new")), removed("app")} {
			staging.cluster = own
			plan := staging.plan(b)
			staging.cluster = production.cluster
			if staging.tryApply(plan) == nil || len(staging.state) != 1 {
				t.Error("a saved plan was applied")
			}
			staging.requireSaid("made for another cluster")
			staging.refuses(b)
			staging.requireSaid("made for another cluster", secretKey+` belongs to "`+c.name+`"`)
		}
		if production.cluster.Log != nil {
			t.Errorf("production has changed: %q", production.cluster.Log)
		}
	}
}

func TestANewClusterIsFilled(t *testing.T) {
	withAndWithoutNotes(t, func(w *workspace) {
		a := tenant("a", role, withTTL(job("once", "app"), 0), hook(job("install", "app"), "post-install", 0))
		b := app("b", role)
		w.settle(a, b)
		w.cluster = mockcluster.Start(t)
		w.settle(a, b)
		w.requireCreated("ConfigMap/shop/a", roleKey, jobKey("once"), jobKey("install"))

		w.cluster = mockcluster.Start(t)
		w.settle(b)
		w.settle(a, b)
	})
}

func TestAFirstApplyDeletesOnlyItsOwnNamespacesLeftovers(t *testing.T) {
	w := newWorkspace(t)
	w.cluster.Put(web)
	elsewhere := withMetadata(configMap("elsewhere"), "namespace: default")
	w.failsToApply(app("app", web, role, elsewhere, job("a", "fails")))

	other := workspaceFor(t, w.cluster)
	other.requireChanges(other.settle(app("app", configMap("other")).with("namespace", "default")))
	other.requireUntouched(webKey, roleKey, "ConfigMap/default/elsewhere")

	w.requireChanges(w.settle(app("app", web)), "app: delete "+jobKey("a"))
	w.requireSaid(roleKey + ": an unfinished first apply labelled it")
	w.requireUntouched(webKey, roleKey, "ConfigMap/default/elsewhere")
}

func TestAKilledApplyIsFoundWithoutAList(t *testing.T) {
	w := newWorkspace(t)
	w.settle(tenant("a"))
	state := maps.Clone(w.state)
	w.settle(tenant("a", role))
	w.state = state
	w.cluster.Refuse = func(r mockcluster.Request) error {
		if r.Verb == "list" && r.Kind != "PersistentVolumeClaim" {
			t.Errorf("%s was listed", r.Kind)
		}
		return nil
	}
	w.requireChanges(w.settle(tenant("a")), "a: delete "+roleKey)
	w.requireGone(roleKey)
}

func TestAResourceTakesOverFromItsLostState(t *testing.T) {
	w := newWorkspace(t)
	w.settle(tenant("a", role))
	clear(w.state)
	w.requireChanges(w.settle(tenant("a", role)), "a: adopt "+roleKey, "a: adopt ConfigMap/shop/a")
	w.settle(removed("a"))
	w.requireGone(roleKey, "ConfigMap/shop/a")
}

func TestTwoStatesOfOneNameShareAcrossNamespaces(t *testing.T) {
	w := newWorkspace(t)
	w.settle(tenant("a", role))
	other := workspaceFor(t, w.cluster)
	other.settle(tenant("a", role).with("namespace", "default"))
	other.settle(removed("a"))
	w.requireUntouched(roleKey)
}

func TestTheInventoryFollowsItsResource(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", role))
	w.settle(app("app", role).with("name", "New_Name").with("namespace", "default"))
	w.requireGone("ConfigMap/shop/yamlsplit-app")
	w.requireField("ConfigMap/default/yamlsplit-new-name", "reader", "data")
	w.settle(removed("app"))
	w.requireGone("ConfigMap/default/yamlsplit-new-name", roleKey)
}

func TestAnApplyGoesOnWithoutAnInventory(t *testing.T) {
	w := newWorkspace(t)
	w.refuse(http.StatusForbidden, func(r mockcluster.Request) bool {
		return r.Kind == "ConfigMap" || r.Kind == "Namespace"
	})
	w.settle(app("app", web, binding))
	w.requireSaid("the inventory cannot be written")
	w.settle(app("app", web))
	w.requireGone(bindingKey)
}
