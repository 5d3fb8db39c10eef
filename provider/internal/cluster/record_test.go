package cluster

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

// writes returns the requests that an action makes, but for reads. Each must name its manager.
func (f *fixture) writes(action func()) string {
	var all []string
	f.Refuse = func(r mockcluster.Request) error {
		if !r.IsDryRun && slices.Contains([]string{"create", "update", "patch", "delete"}, r.Verb) {
			all = append(all, r.Verb+" "+r.Key)
			if manager := r.Options.Get("fieldManager"); r.Verb != "delete" && manager != "yamlsplit" {
				f.t.Errorf("%s %s has the manager %q", r.Verb, r.Key, manager)
			}
		}
		return nil
	}
	action()
	f.Refuse = nil
	return strings.ReplaceAll(strings.Join(all, ", "), inventoryKey, "inventory")
}

func TestTheWritesOfASetsLife(t *testing.T) {
	f := newFixture(t)
	requireText(t, f.writes(func() { f.apply(aJob) }), "create inventory, create "+jobKey+", patch "+jobKey+
		", update inventory, patch "+jobKey+", update inventory")
	requireText(t, f.writes(func() { f.apply(aJob) }), "")
	requireText(t, f.writes(func() { f.apply(aJob, settings) }), "update inventory, create "+settingsKey)
	requireText(t, f.writes(func() {
		f.must(f.set().Apply(t.Context(), allOf(aJob), Contract{Changes: Changes{settingsKey: Delete}}))
	}), "delete "+settingsKey+", update inventory")
	requireText(t, f.writes(func() { f.must(f.set().Destroy(t.Context(), Contract{})) }),
		"delete "+jobKey+", delete inventory")
	requireText(t, f.record.Objects, "map[]")
}

func TestAnInventoryInANewNamespaceIsWrittenBeforeTheObjects(t *testing.T) {
	f := newFixture(t)
	f.Delete("Namespace/shop")
	f.refuse(http.StatusBadRequest, "create "+settingsKey)
	s := f.set()
	err := s.Apply(t.Context(), allOf(with(aNamespace, "new", "shop"), settings), Contract{})
	requireText(t, outcome(s, err), settingsKey+" was not applied: no")
	requireText(t, f.Get(inventoryKey).Object["data"], `map[first-apply:{"objects":[`+
		`{"apiVersion":"v1","kind":"ConfigMap","namespace":"shop","name":"a"},`+
		`{"apiVersion":"v1","kind":"Namespace","name":"shop"}]}]`)
}

func TestAnInventoryIsLeftForOneOfTheNewName(t *testing.T) {
	f := newFixture(t).apply(settings)
	s := f.set()
	s.Name = "New.name"
	f.must(s.Apply(t.Context(), allOf(settings), Contract{}))
	requireText(t, f.Keys(), "[ConfigMap/shop/a ConfigMap/shop/yamlsplit-new-name Namespace/default Namespace/shop]")
	requireText(t, f.record.Inventory, "{v1 ConfigMap shop yamlsplit-new-name}")
	requireText(t, f.Get(settingsKey).GetLabels()[ownerLabel], "New.name")
}

func TestWhatARefreshWritesIntoTheRecord(t *testing.T) {
	for name, c := range map[string]struct {
		change func(live *mockcluster.Object)
		want   string
	}{
		"nothing":   {func(*mockcluster.Object) {}, "drifted: false, not the sole owner: false"},
		"no labels": {func(o *mockcluster.Object) { o.SetLabels(nil) }, "drifted: true, not the sole owner: true"},
		"another value": {func(o *mockcluster.Object) { o.Object["data"] = nil },
			"drifted: true, not the sole owner: false"},
		"another owner": {func(o *mockcluster.Object) {
			addMetadata(o, "annotations", map[string]any{sharedAnnotation: "other=a"})
		}, "drifted: false, not the sole owner: true"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t).apply(settings)
			c.change(f.Get(settingsKey))
			_, err := f.set().Refresh(t.Context())
			f.must(err)
			o := f.record.Objects[settingsKey]
			requireText(t, fmt.Sprintf("drifted: %t, not the sole owner: %t", o.IsDrifted, o.NotSoleOwner), c.want)
		})
	}
}

func TestAKeptValueFollowsTheCluster(t *testing.T) {
	const key = "Secret/shop/a"
	f, wanted := newFixture(t), wantedOf("{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: YQ==}}")
	wanted.Kept = []string{"a"}
	f.must(f.set().Apply(t.Context(), []*Object{wanted}, Contract{}))
	f.Get(key).Object["data"] = map[string]any{"a": "Yg=="}
	drifted, err := f.set().Refresh(t.Context())
	requireText(t, fmt.Sprint(drifted, err), "map[] <nil>")
	requireJSON(t, f.record.Objects[key].Content()["data"], "{a: Yg==}")
}

func TestASkippedHookIsRecorded(t *testing.T) {
	hook := with(aJob, "", "annotations: {helm.sh/hook: pre-upgrade}")
	for live, want := range map[string]string{
		settings: "true", hook: "false", with(hook, "", "labels: {yamlsplit/owner: other, yamlsplit/token: a}"): "true",
	} {
		f := newFixture(t)
		f.Put(live)
		o := f.apply(hook).record.Objects[jobKey]
		requireText(t, fmt.Sprint(o.IsSkipped, o.NotSoleOwner), "true "+want)
	}
	f := newFixture(t)
	f.Put(hook)
	f.refuse(http.StatusBadRequest, "patch Job")
	requireText(t, f.set().Apply(t.Context(), allOf(hook), Contract{}), jobKey+" was not adopted: no")
}

func TestHooksGoByWeightThenByKindThenByName(t *testing.T) {
	hook := func(text, name, weight string) string {
		return with(with(text, "name: a", "name: "+name), "",
			"annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: '"+weight+"'}")
	}
	var names []string
	for _, o := range inHookOrder(allOf(hook(settings, "a", "1"), hook(aJob, "c", "x"), hook(aJob, "b", "0"),
		hook(settings, "d", "0"), hook(aJob, "e", "-1"))) {
		names = append(names, o.Name)
	}
	requireText(t, names, "[e d b c a]")
}

func TestWhatAPlanOfADestroyWarnsOf(t *testing.T) {
	f := newFixture(t).apply(aClaim, settings, aNamespace, aCRD)
	for _, name := range []string{"kube-system", "kube-public", "kube-node-lease"} {
		f.record.Objects[name] = wantedOf(with(aNamespace, "new", name))
	}
	volume := wantedOf("{apiVersion: v1, kind: PersistentVolume, metadata: {name: default}}")
	f.record.Objects[volume.Key] = volume
	s := f.set()
	s.PlanDestroy()
	var keys []string
	for _, w := range s.Warnings {
		keys = append(keys, w.Key)
	}
	requireText(t, keys, "["+wantedOf(aCRD).Key+" Namespace/new "+volume.Key+" "+claimKey+"]")
}

func TestWhatServesIsReplacedOnlyIfThatIsAllowed(t *testing.T) {
	f := newFixture(t)
	for kind, isRefused := range map[string]bool{"DaemonSet": true, "ReplicaSet": true, "ControllerRevision": false} {
		text := "{apiVersion: apps/v1, metadata: {name: a}, spec: {volumeClaimTemplates: [a]}, kind: " + kind + "}"
		o, s := wantedOf(text), f.set()
		c := change{endpoint: endpoint{Ref: o.Ref}, object: o, live: liveOf("{}")}
		if err := s.checkReplacement(t.Context(), c, "a"); (err != nil) != isRefused || len(s.Warnings) > 0 {
			t.Errorf("%s: %s", kind, outcome(s, err))
		}
	}
}

func TestOwnersOfANamespaceKeepEachOthersLabels(t *testing.T) {
	for text, want := range map[string]string{aNamespace: "first", settings: ""} {
		f := newFixture(t).apply(with(text, "", "labels: {a: first}"))
		f.record = &Record{Objects: map[string]*Object{}}
		s := f.set()
		s.Name = "other"
		f.must(s.Apply(t.Context(), allOf(with(text, "", "labels: {b: second}")), Contract{}))
		requireText(t, f.Get(wantedOf(text).Key).GetLabels()["a"], want)
		requireText(t, slices.ContainsFunc(s.Warnings, func(w Warning) bool { return w.Topic == ContentDiffers }),
			fmt.Sprint(want == ""))
	}
}

func TestAWaitThatFailsForgetsTheDigest(t *testing.T) {
	f := newFixture(t)
	s := f.set()
	s.Wait = true
	failing, hanging := with(aJob, "image: a", "image: fails"), with(with(aJob, "image: a", "image: hangs"), "name: a",
		"name: b")
	widget := wantedOf(aWidget)
	widget.HasCRD = true
	pending := with(aPod, "spec: {}", "spec: {}, status: {phase: Pending}")
	err := s.Apply(t.Context(), append(allOf(aCRD, failing, hanging, pending), widget), Contract{})
	requireText(t, err, jobKey+" is not ready: it has failed; the next apply runs it again")
	requireText(t, f.record.Objects[jobKey].Digest+f.record.Objects["Job.batch/shop/b"].Digest, "")
	requireText(t, f.Get(widget.Key) == nil, "true")
}

func TestAKindThatIsNotServedIsNamed(t *testing.T) {
	f := newFixture(t)
	_, err := f.set().endpoint(t.Context(), wantedOf(aWidget).Ref)
	requireText(t, err, "the cluster does not serve this kind in example.org/v1; "+
		"install its CRD, or correct the apiVersion")
	f.refuse(http.StatusBadRequest, "discover /apis")
	if _, _, err := f.set().find(t.Context(), wantedOf(aWidget).Ref); err == nil {
		t.Error("an object was taken for gone, though its group could not be looked up")
	}
}

func TestARunSeesObjectsAsItFoundThem(t *testing.T) {
	h, live := newHistory(), liveOf(settings)
	atStart := func(text string) string {
		found, isTouched := h.atStart(wantedOf(text).Ref, live)
		return fmt.Sprint(found.exists, isTouched)
	}
	requireText(t, atStart(settings), "true false")
	h.touch(wantedOf(settings).Ref, nil)
	h.touch(wantedOf(settings).Ref, live)
	requireText(t, atStart(settings), "false true")
	h.touch(wantedOf(with(aNamespace, "new", "shop")).Ref, live)
	requireText(t, atStart(aPod), "true false")
	h.touch(wantedOf(aNamespace).Ref, nil)
	requireText(t, atStart(with(aPod, "", "namespace: new")), "false true")
}

func TestAJobRunsAgainInAClusterThatHasNothingOfTheSet(t *testing.T) {
	for _, isEmpty := range []bool{false, true} {
		f := newFixture(t).apply(settings, aJob)
		f.record.NamespaceUIDs = nil // as if they could not be read
		f.Delete(jobKey)
		f.Delete(inventoryKey)
		if isEmpty {
			f.Delete(settingsKey)
		}
		f.must(f.set().checkCluster(t.Context()))
		requireText(t, fmt.Sprint(f.record.Objects[jobKey].MustRun, f.record.Objects[settingsKey].MustRun),
			fmt.Sprint(isEmpty, false))
	}
}
