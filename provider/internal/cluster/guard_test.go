package cluster

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

const (
	aClaim     = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}"
	aNamespace = "{apiVersion: v1, kind: Namespace, metadata: {name: new}}"
	aRole      = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}}"

	claimKey = "PersistentVolumeClaim/shop/data"
	roleKey  = "ClusterRole.rbac.authorization.k8s.io/a"
	setKey   = "StatefulSet.apps/shop/db"
	jobKey   = "Job.batch/shop/a"
)

func (f *fixture) terminate(key string) { f.Get(key).SetDeletionTimestamp(new(metav1.Now())) }

// outcome puts an error and the warnings in one line.
func outcome(s *Set, err error) string {
	text := fmt.Sprint(err)
	for _, w := range s.Warnings {
		text += "; " + w.Key + ": " + w.Text
	}
	return text
}

func TestWhatKeepsANamespace(t *testing.T) {
	const key, stays = "ConfigMap/new/a", "<nil>; Namespace/new: ConfigMap/new/a would go with it"
	content := with(settings, "", "namespace: new")
	for name, c := range map[string]struct {
		prepare func(f *fixture)
		want    string
	}{
		"someone's object":          {func(f *fixture) { f.Put(content) }, stays},
		"one that is being deleted": {func(f *fixture) { f.Put(content); f.terminate(key) }, "<nil>"},
		"one that it owns":          {func(f *fixture) { f.Put(content, "Namespace/new") }, "<nil>"},
		"one whose owner lives on":  {func(f *fixture) { f.Put(content, roleKey) }, stays},
		"one whose owner is going":  {func(f *fixture) { f.Put(content, roleKey); f.terminate(roleKey) }, "<nil>"},
		"one that it owns through another": {func(f *fixture) {
			f.Put(aRole, "Namespace/new")
			f.Put(content, roleKey)
		}, "<nil>"},
		"one whose owner cannot be read": {func(f *fixture) {
			f.Put(with(aPod, "", "namespace: new"))
			f.Put(content, "Pod/new/a")
			f.refuse(http.StatusForbidden, "get Pod")
		}, "Namespace/new was not deleted: it stays, because what would go with it is not known: " +
			"cannot read Pod/new/a: no"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t).apply(aNamespace)
			f.Put(aRole)
			c.prepare(f)
			s := f.set()
			s.DeleteData = true
			requireText(t, outcome(s, s.Destroy(t.Context(), Contract{})), c.want)
			requireText(t, f.Get("Namespace/new") == nil, fmt.Sprint(c.want == "<nil>"))
		})
	}
}

func TestWhichClaimsKeepTheirOwner(t *testing.T) {
	const stays = "<nil>; " + setKey + ": the garbage collector would delete " + claimKey + " with it"
	for _, isGoing := range []bool{false, true} {
		f := newFixture(t).apply(aSet)
		f.Put(settings, setKey)
		f.Put(aClaim, settingsKey)
		want := stays
		if isGoing {
			f.terminate(claimKey)
			want = "<nil>"
		}
		s := f.set()
		requireText(t, outcome(s, s.Destroy(t.Context(), Contract{})), want)
	}
}

func TestADestroyWithoutNotesStopsAtWhatItCannotDo(t *testing.T) {
	for _, c := range []struct {
		text, refused string
		deleteData    bool
		want          string
	}{
		{aClaim, "patch PersistentVolumeClaim", true, claimKey + " was not deleted: no"},
		{settings, "list PersistentVolumeClaim", true, settingsKey + " was not deleted: it stays, because " +
			"what would go with it is not known: cannot list persistentvolumeclaims: no"},
		{settings, "list PersistentVolumeClaim", false, settingsKey + " was not deleted: it stays, because " +
			"what would go with it is not known: cannot list persistentvolumeclaims: no"},
		{settings, "get " + settingsKey, false, settingsKey + " was not deleted: no"},
	} {
		f := newFixture(t).apply(c.text)
		f.refuse(http.StatusBadRequest, c.refused)
		f.Log = nil
		s := f.set()
		s.DeleteData = c.deleteData
		requireText(t, s.Destroy(t.Context(), Contract{LacksPeerPlans: true}), c.want)
		requireText(t, f.Log, "[]")
	}
}

func TestAnObjectThatWasNeverOursIsLeftInSilence(t *testing.T) {
	for _, c := range []struct {
		change func(*Object)
		want   string
	}{
		{func(*Object) {}, "<nil>; " + settingsKey + ": it does not have this resource's labels"},
		{func(o *Object) { o.IfMissing = true }, "<nil>"},
		{func(o *Object) { o.IsSkipped = true }, "<nil>"},
	} {
		f := newFixture(t).apply(settings)
		f.Get(settingsKey).SetLabels(nil)
		c.change(f.record.Objects[settingsKey])
		s := f.set()
		requireText(t, outcome(s, s.Destroy(t.Context(), Contract{})), c.want)
		requireText(t, f.Get(settingsKey) != nil, "true")
	}
}

func TestADeletionIsOverWhenAnotherObjectHasTheName(t *testing.T) {
	f := newFixture(t)
	f.Put(settings)
	e, deleted, err := f.set().find(t.Context(), wantedOf(settings).Ref)
	f.must(err)
	requireText(t, stillThere(deleted), "it is still being deleted")
	deleted.SetFinalizers([]string{"a", "b"})
	requireText(t, stillThere(deleted), "its deletion waits for the finalizer a and b")
	f.Put(settings)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reads := 0
	f.Refuse = func(mockcluster.Request) error {
		if reads++; reads > 1 {
			cancel()
		}
		return nil
	}
	requireText(t, e.awaitGone(ctx, deleted), "<nil>")
}

func TestAKeyThatChangesWithTheKindsScopeDeletesNothing(t *testing.T) {
	f := newFixture(t).apply(aRole) // as if it had a namespace
	wanted := wantedOf(aRole)
	wanted.Namespace, wanted.Key = "", roleKey
	f.must(f.set().Apply(t.Context(), []*Object{wanted}, Contract{}))
	requireText(t, slices.Collect(maps.Keys(f.record.Objects)), "["+roleKey+"]")
	requireText(t, f.planned(wantedOf(aRole)), "map[] <nil>")
	s := f.set()
	requireText(t, outcome(s, s.Apply(t.Context(), allOf(aRole), Contract{})), "<nil>")
	requireText(t, len(f.record.Objects), "1")
}

func TestAReplacementThatCannotDeleteLeavesTheObject(t *testing.T) {
	f := newFixture(t).apply(aJob)
	uid := f.UID(jobKey)
	f.refuse(http.StatusBadRequest, "delete Job")
	wanted := allOf(with(aJob, "image: a", "image: b"))
	err := f.set().Apply(t.Context(), wanted, Contract{Changes: Changes{jobKey: Replace}})
	requireText(t, err, jobKey+" was not applied: no")
	requireText(t, f.UID(jobKey), string(uid))
}

func TestWhoseStateItIsInAnotherCluster(t *testing.T) {
	const refusal = "this state was made for another cluster: here, %s belongs to \"other\" of another state. " +
		"Check the provider's settings and the workspace. If this is the right cluster, remove the resource " +
		"from the state, and the next plan adopts the objects"
	changed := with(settings, "a: b", "a: c")
	labelled := with(aNamespace, "", "labels: {a: b}")
	for name, c := range map[string]struct {
		ours, theirs []string
		change       func(*Object)
		want         string
	}{
		"one is shared":       {[]string{settings, aPod}, []string{settings}, nil, "<nil>"},
		"all are theirs":      {[]string{settings}, []string{settings}, nil, fmt.Sprintf(refusal, settingsKey)},
		"one differs":         {[]string{settings, aPod}, []string{changed}, nil, fmt.Sprintf(refusal, settingsKey)},
		"a Namespace differs": {[]string{aNamespace, aPod}, []string{labelled}, nil, "<nil>"},
		"it was only for a lack": {[]string{settings}, []string{changed}, func(o *Object) { o.IfMissing = true },
			"<nil>"},
		"it was only a leftover": {[]string{settings}, []string{changed}, func(o *Object) { o.Manifest = nil },
			"<nil>"},
	} {
		t.Run(name, func(t *testing.T) {
			home, away := newFixture(t).apply(c.ours...), newFixture(t)
			other := away.set()
			other.Name = "other"
			away.must(other.Apply(t.Context(), allOf(c.theirs...), Contract{}))
			if c.change != nil {
				c.change(home.record.Objects[settingsKey])
			}
			away.record = home.record
			requireText(t, away.set().checkCluster(t.Context()), c.want)
		})
	}
}

func TestANamespaceThatMayNotBeReadIsTakenForTheSame(t *testing.T) {
	f := newFixture(t).apply(aJob)
	f.refuse(http.StatusForbidden, "get Namespace")
	_, err := f.set().Refresh(t.Context())
	f.must(err)
	requireText(t, f.record.Objects[jobKey].MustRun, "false")
	requireText(t, f.record.NamespaceUIDs["shop"], string(f.UID("Namespace/shop")))
}

func TestOnlyTheJobsOfANewNamespaceRunAgain(t *testing.T) {
	f := newFixture(t).apply(aJob, with(aJob, "", "namespace: default"))
	f.Delete("Namespace/default")
	f.must(f.set().checkCluster(t.Context()))
	requireText(t, f.record.Objects[jobKey].MustRun, "false")
	requireText(t, f.record.Objects["Job.batch/default/a"].MustRun, "true")
}

func TestANewClusterMustBeReadBeforeItIsTakenForEmpty(t *testing.T) {
	for _, key := range []string{settingsKey, inventoryKey} {
		f := newFixture(t)
		f.record = newFixture(t).apply(settings).record
		f.refuse(http.StatusBadRequest, "get "+key)
		requireText(t, f.set().checkCluster(t.Context()), key+" cannot be read: no")
	}
}

func TestALeftoverThatMayNotBeReadIsPassedOver(t *testing.T) {
	f := newFixture(t).apply(settings, aPod)
	clear(f.record.Objects)
	f.refuse(http.StatusForbidden, "get Pod")
	drifted, err := f.set().Refresh(t.Context())
	f.must(err)
	requireText(t, slices.Collect(maps.Keys(drifted)), "["+settingsKey+"]")
}
