package plugin

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestWhatHoldsDataStaysByDefault(t *testing.T) {
	kept := withMetadata(configMap("kept"), "annotations: {helm.sh/resource-policy: keep}")
	for _, last := range []block{app("app", web), removed("app")} {
		w := newWorkspace(t)
		w.settle(app("app", shop, crd, claim("data"), kept, web))
		w.requireChanges(w.settle(last))
		w.requireSaid("will stay in the cluster", claimKey+": it may hold data", "its resource policy is keep")
		w.requireUntouched("Namespace/shop", crdKey, claimKey, "ConfigMap/shop/kept")
	}
}

func TestAnOwnerOfAClaimStays(t *testing.T) {
	for name, makeClaim := range map[string]func(*workspace) (owner string){
		"directly": func(w *workspace) string {
			w.cluster.Put(claim("data"), databaseKey)
			return databaseKey
		},
		"through a StatefulSet": func(w *workspace) string {
			w.cluster.Put(db, databaseKey)
			w.cluster.Put(claim("data"), dbKey)
			return databaseKey
		},
		"through a Namespace": func(w *workspace) string {
			w.cluster.Put(edited(shop, "shop", "tenant"), roleKey)
			w.cluster.Put(withMetadata(claim("data"), "namespace: tenant"))
			return roleKey
		},
	} {
		for _, last := range []block{app("app", crd), removed("app")} {
			t.Run(name, func(t *testing.T) {
				w := newWorkspace(t)
				w.settle(app("app", crd, database, role))
				owner := makeClaim(w)
				changes := w.settle(last).changes()
				w.requireSaid(owner + ": the garbage collector would delete PersistentVolumeClaim/")
				w.requireUntouched(owner)
				if len(w.logged("delete")) != 1 || strings.Contains(fmt.Sprint(changes), owner) {
					t.Errorf("only the other object should be named and go: %q, %q", changes, w.cluster.Log)
				}
			})
		}
	}
}

func TestAStatefulSetGoesWithoutItsClaims(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", db, web))
	w.cluster.Put(claim("data"), dbKey)
	w.cluster.Put(pod("web-1"), webKey)
	w.cluster.Put(claim("web-1-scratch"), "Pod/shop/web-1") // an ephemeral volume
	w.settle(removed("app"))
	w.requireGone(dbKey, webKey)
	w.requireUntouched(claimKey)
}

func TestNothingIsDeletedWhileClaimsCannotBeListed(t *testing.T) {
	for _, code := range listFailures {
		w := newWorkspace(t)
		w.settle(app("app", crd, database))
		w.refuse(code, listsOf("PersistentVolumeClaim"))
		for _, last := range []block{app("app", crd), removed("app")} {
			w.failsToApply(last)
			w.requireSaid("cannot list persistentvolumeclaims")
			w.requireUntouched(databaseKey)
		}
		w.cluster.Refuse = nil
		w.settle(app("app", crd))
		w.requireGone(databaseKey)
	}
}

func TestNothingIsDeletedWhileAClaimsOwnerCannotBeRead(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", crd, database))
	w.cluster.Put(db, databaseKey)
	w.cluster.Put(claim("data"), dbKey)
	w.refuse(listFailures[0], func(r mockcluster.Request) bool { return r.Key == dbKey })
	w.failsToApply(app("app", crd))
	w.requireUntouched(claimKey)
}

func TestAKeptPasswordStaysAsLongAsAClaim(t *testing.T) {
	withAndWithoutNotes(t, func(w *workspace) {
		chart := func(password string, more ...string) block {
			return app("app", append(more, secret(password), web)...).with("keep_secrets", keepsPassword)
		}
		w.settle(chart("first-password", claim("data")))
		again := chart("second-password", claim("data"))
		again.isReplaced = true
		w.settle(again)
		w.requireCreated(webKey)
		w.requireField(secretKey, encode("first-password"), "data")

		w.settle(chart("third-password"))
		w.cluster.Delete(claimKey)
		w.settle(removed("app"))
		w.requireGone(secretKey)
	})
}

func deletingData(b block) block { return b.with("delete_data", true) }

func TestDeleteDataDeletesWhatIsTheResourcesOwn(t *testing.T) {
	withAndWithoutNotes(t, func(w *workspace) {
		w.settle(deletingData(app("app", shop, edited(shop, "shop", "default"), crd, database, db, claim("data"))))
		w.cluster.Put(claim("data-db-0"))
		w.cluster.Put(claim("of-the-database"), databaseKey)
		w.cluster.Put(configMap("kube-root-ca.crt"))
		w.cluster.Put("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
		if w.losesNotes {
			w.failsToApply(removed("app"))
			w.requireSaid("without the plan's notes")
			w.requireUntouched(databaseKey, dbKey, claimKey)
		}
		w.settle(removed("app"))
		if left := w.cluster.Keys(); len(left) != 1 || left[0] != "Namespace/default" {
			w.t.Errorf("%q are left\n%s", left, w.said)
		}
	})
}

func TestANamespaceStaysForAnyoneElsesObject(t *testing.T) {
	for key, put := range map[string]func(*workspace){
		claimKey:                 func(w *workspace) { w.cluster.Put(claim("data")) },
		"ConfigMap/shop/by-hand": func(w *workspace) { w.cluster.Put(configMap("by-hand")) },
		"Pod/shop/owned": func(w *workspace) {
			w.cluster.Put(role)
			w.cluster.Put(pod("owned"), roleKey)
		},
		"PersistentVolumeClaim/shop/data-db-0": func(w *workspace) {
			workspaceFor(t, w.cluster).settle(app("other", claim("data-db-0")).with("namespace", "shop"))
			w.cluster.Delete("ConfigMap/shop/yamlsplit-other")
		},
	} {
		w := newWorkspace(t)
		w.settle(deletingData(app("app", shop, db)))
		put(w)
		w.settle(removed("app"))
		w.requireSaid("Namespace/shop: " + key + " would go with it")
		w.requireUntouched(key)
	}
}

func TestACRDStaysForAnyoneElsesObject(t *testing.T) {
	w := newWorkspace(t)
	w.settle(deletingData(app("app", crd, database)))
	w.cluster.Put(withMetadata(database, "namespace: default"))
	w.settle(removed("app"))
	w.requireUntouched(crdKey, "Database.example.org/default/main")
}

func TestANamespaceOrCRDStaysIfAListFails(t *testing.T) {
	for _, code := range listFailures {
		for _, c := range []struct{ text, key, kind string }{
			{shop, "Namespace/shop", "Secret"}, {crd, crdKey, "Database"},
		} {
			w := newWorkspace(t)
			w.settle(deletingData(app("app", c.text)))
			w.refuse(code, listsOf(c.kind))
			w.failsToApply(removed("app"))
			w.requireUntouched(c.key)
			w.cluster.Refuse = nil
			w.settle(removed("app"))
			w.requireGone(c.key)
		}
	}
}

func TestANamespaceStaysIfAGroupOrAnOwnerCannotBeRead(t *testing.T) {
	for _, unreadable := range []string{"/apis/batch/v1", roleKey} {
		w := newWorkspace(t)
		w.settle(deletingData(app("app", shop)))
		if unreadable == roleKey {
			w.cluster.Put(role)
			w.cluster.Put(pod("owned"), roleKey)
		}
		w.refuse(listFailures[0], func(r mockcluster.Request) bool { return r.Key == unreadable })
		w.failsToApply(removed("app"))
		w.requireUntouched("Namespace/shop")
	}
}

func TestAStatefulSetIsToldToRetainItsClaimsBeforeItGoes(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", dbThatDeletesClaims))
	w.settle(removed("app"))
	if got := w.logged("update", "delete"); !slices.Equal(got, []string{dbKey, dbKey}) {
		t.Errorf("it should be updated and then deleted: %q", w.cluster.Log)
	}
}

func TestAKeptValueIsKeptWhereverTheInputHasIt(t *testing.T) {
	chart := func(password string) block {
		copies := fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: copies},
  data: {url: "db://app:%s@db", bundle: %s}}`, password, encode(password))
		url := edited(secret("db://app:"+password+"@db"), "login", "url")
		return app("app", secret(password), copies, url).with("keep_secrets", keepsPassword).with("show_content", true)
	}
	w := newWorkspace(t)
	w.cluster.Put(edited(secret(encode("tiger-of-helm")), "stringData", "data"))
	for i, change := range []string{"one", "two"} {
		b := chart(fmt.Sprint("tiger-number-", i))
		plan := w.settle(b.with("yaml", fmt.Sprint(b.arguments["yaml"], "\n---\n", configMap(change))))
		w.requireField("ConfigMap/shop/copies", "db://app:tiger-of-helm@db", "data", "url")
		w.requireField("ConfigMap/shop/copies", encode("tiger-of-helm"), "data", "bundle")
		w.requireField("Secret/shop/url", encode("db://app:tiger-of-helm@db"), "data")
		if shown := fmt.Sprint(textsIn(plan[0].planned.value, "objects")); strings.Contains(shown, "tiger") {
			t.Errorf("the plan shows %s", shown)
		}
	}
	w.settle(chart("tiger-number-3"))
	if !w.plan(chart("tiger-number-4"))[0].isEmpty() {
		t.Error("a new random password is a change")
	}
}

func TestAnErrorHidesAValueThatOnlyTheClusterKnew(t *testing.T) {
	w := newWorkspace(t)
	w.cluster.Put(edited(secret(encode("tiger-of-helm")), "stringData", "data"))
	w.cluster.Refuse = func(r mockcluster.Request) error {
		if r.Key != "ConfigMap/shop/a" || r.Body == nil {
			return nil
		}
		return fmt.Errorf("a policy refuses %v", r.Body.Object["data"])
	}
	w.failsToApply(app("app", secret("new-password"), edited(configMap("a"), "one", "new-password"),
		hook(pod("test"), "test", 0)).with("keep_secrets", keepsPassword))
	w.requireSaid("a policy refuses")
	if strings.Contains(w.said, "tiger") {
		t.Error(w.said)
	}
}
