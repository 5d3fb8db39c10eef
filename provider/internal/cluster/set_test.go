package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

// These tests call a Set as one run of the provider would. Those in package plugin play Terraform.

const (
	settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}"
	aJob     = `{apiVersion: batch/v1, kind: Job, metadata: {name: a},
		spec: {template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}}`
	aPod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {}}"
	aSet = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db},
		spec: {serviceName: db, volumeClaimTemplates: [{metadata: {name: data}}]}}`
	aCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.org},
		spec: {group: example.org, scope: Namespaced, names: {kind: Widget, plural: widgets},
		versions: [{name: v0, served: false}, {name: v1, served: true}]}}`
	aWidget = "{apiVersion: example.org/v1, kind: Widget, metadata: {name: a}, spec: {}}"

	settingsKey  = "ConfigMap/shop/a"
	inventoryKey = "ConfigMap/shop/yamlsplit-app"
)

type fixture struct {
	*mockcluster.Cluster
	t      *testing.T
	record *Record
}

func newFixture(t *testing.T) *fixture {
	return &fixture{mockcluster.Start(t), t, &Record{Objects: map[string]*Object{}}}
}

// set begins a new run.
func (f *fixture) set() *Set {
	client, err := NewClient(&rest.Config{Host: f.URL})
	f.must(err)
	return &Set{Client: client, Record: f.record, Name: "app", Namespace: "shop"}
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func allOf(texts ...string) (objects []*Object) {
	for _, text := range texts {
		objects = append(objects, wantedOf(text))
	}
	return objects
}

func (f *fixture) apply(texts ...string) *fixture {
	f.t.Helper()
	f.must(f.set().Apply(f.t.Context(), allOf(texts...), Contract{}))
	return f
}

// refuse takes requests such as "get ConfigMap/shop/a" or "list Pod".
func (f *fixture) refuse(code int32, requests ...string) {
	f.Refuse = func(r mockcluster.Request) error {
		if !slices.Contains(requests, r.Verb+" "+r.Key) && !slices.Contains(requests, r.Verb+" "+r.Kind) {
			return nil
		}
		return &apierrors.StatusError{ErrStatus: metav1.Status{Status: "Failure", Code: code, Message: "no"}}
	}
}

// with changes a text, and adds fields to its metadata if the old text is "".
func with(text, old, now string) string {
	if old == "" {
		old, now = "metadata: {", "metadata: {"+now+", "
	}
	return strings.Replace(text, old, now, 1)
}

func requireText(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got %q, want %q", text, want)
	}
}

func TestEveryStepStopsAtWhatItCannotRead(t *testing.T) {
	secret := "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: YQ==}}"
	for _, key := range []string{"Namespace/shop", inventoryKey, "Secret/shop/a", "ConfigMap/shop/left"} {
		f := newFixture(t).apply(with(settings, "name: a", "name: left"))
		clear(f.record.Objects) // as after a killed apply
		wanted := allOf(secret)
		wanted[0].Kept = []string{"a"}
		f.refuse(http.StatusBadRequest, "get "+key)
		f.Log = nil
		want := key + " cannot be read: no"
		requireText(t, f.set().Apply(t.Context(), wanted, Contract{}), want)
		if key != "Namespace/shop" {
			_, err := f.set().Plan(t.Context(), wanted)
			requireText(t, err, want)
		} else {
			requireText(t, f.set().Destroy(t.Context(), Contract{}), want)
		}
		if key != "Secret/shop/a" {
			_, err := f.set().Refresh(t.Context())
			requireText(t, err, want)
		}
		requireText(t, f.Log, "[]")
	}
}

func TestAFirstApplyWithHooksMustReadItsRelease(t *testing.T) {
	f := newFixture(t)
	f.refuse(http.StatusBadRequest, "get "+settingsKey)
	hook := with(aJob, "", "annotations: {helm.sh/hook: pre-install}")
	requireText(t, f.set().Apply(t.Context(), allOf(settings, hook), Contract{}), settingsKey+" cannot be read: no")
}

func TestAnApplyStopsAfterThePhaseThatFails(t *testing.T) {
	namespace := "{apiVersion: v1, kind: Namespace, metadata: {name: new}}"
	hook := func(name, event string) string {
		return with(with(settings, "name: a", "name: "+name), "", "annotations: {helm.sh/hook: "+event+"}")
	}
	order := []string{"Namespace/new", "ConfigMap/shop/pre", settingsKey, "ConfigMap/shop/post"}
	for i, key := range order {
		f := newFixture(t)
		f.refuse(http.StatusBadRequest, "create "+key)
		wanted := allOf(hook("post", "post-install"), settings, hook("pre", "pre-install"), namespace)
		requireText(t, f.set().Apply(t.Context(), wanted, Contract{}), key+" was not applied: no")
		for j, other := range order {
			if exists := f.Get(other) != nil; exists != (j < i) {
				t.Errorf("after %s failed, %s exists: %t", key, other, exists)
			}
		}
	}
}

func TestWhatARefreshFinds(t *testing.T) {
	const headless = "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {clusterIP: None}}"
	for name, c := range map[string]struct {
		text   string
		change func(f *fixture, recorded *Object, live *mockcluster.Object)
		want   string
	}{
		"a label that is not ours": {settings, func(_ *fixture, _ *Object, live *mockcluster.Object) {
			addMetadata(live, "labels", map[string]any{"other": "a"})
		}, "<nil>"},
		"it is being deleted": {settings, func(_ *fixture, _ *Object, live *mockcluster.Object) {
			live.SetDeletionTimestamp(new(metav1.Now()))
		}, "&{true []}"},
		"its labels are gone": {settings, func(_ *fixture, _ *Object, live *mockcluster.Object) {
			live.SetLabels(nil)
		}, "&{false [[metadata labels yamlsplit/owner]]}"},
		"it is marked as leaving": {settings, func(_ *fixture, _ *Object, live *mockcluster.Object) {
			addMetadata(live, "annotations", map[string]any{leavingAnnotation: "true"})
		}, "&{false [[metadata labels yamlsplit/owner]]}"},
		"it has left the input": {settings, func(_ *fixture, recorded *Object, _ *mockcluster.Object) {
			recorded.IsLeaving = true
		}, "&{false []}"},
		"the dry run is refused": {settings, func(f *fixture, _ *Object, live *mockcluster.Object) {
			live.Object["data"] = map[string]any{"a": "c"}
			f.refuse(http.StatusForbidden, "patch ConfigMap")
		}, "&{false []}"},
		"its version is gone": {settings, func(_ *fixture, recorded *Object, _ *mockcluster.Object) {
			recorded.APIVersion, recorded.Digest = "v0", ""
		}, "&{false [[apiVersion]]}"},
		"it was made headless": {headless, func(_ *fixture, recorded *Object, _ *mockcluster.Object) {
			recorded.Manifest = wantedOf(with(headless, "clusterIP: None", "")).Manifest
		}, "&{false [[spec clusterIP]]}"},
		"a Job that must run has failed": {with(aJob, "image: a", "image: fails"),
			func(_ *fixture, recorded *Object, _ *mockcluster.Object) { recorded.MustRun = true },
			"&{false [[status]]}"},
		"a Job that nobody waits for has failed": {with(aJob, "image: a", "image: fails"),
			func(*fixture, *Object, *mockcluster.Object) {}, "<nil>"},
	} {
		f, key := newFixture(t).apply(c.text), wantedOf(c.text).Key
		c.change(f, f.record.Objects[key], f.Get(key))
		drifted, err := f.set().Refresh(t.Context())
		if got := fmt.Sprint(drifted[key]); got != c.want || err != nil {
			t.Errorf("%s: got %s and %v, want %s", name, got, err, c.want)
		}
	}
}

func TestARefreshRemembersWhatItHasSeen(t *testing.T) {
	f := newFixture(t).apply(settings, aJob, aPod)
	digest := f.record.Objects[settingsKey].Digest
	f.record.Objects[settingsKey].Digest = ""
	f.record.Objects["Job.batch/shop/a"].MustRun = true
	f.record.Objects["Pod/shop/a"].IsLeaving = true
	f.record.NamespaceUIDs = nil
	f.Get("Pod/shop/a").SetLabels(nil)
	drifted, err := f.set().Refresh(t.Context())
	if len(drifted) > 0 || err != nil || f.record.Objects[settingsKey].Digest != digest ||
		f.record.Objects["Job.batch/shop/a"].MustRun || f.record.Objects["Pod/shop/a"] != nil ||
		f.record.NamespaceUIDs["shop"] != f.UID("Namespace/shop") {
		t.Errorf("%v, %v, %s", drifted, err, ToJSON(f.record))
	}
}

func TestAnObjectThatIsAsItWasAppliedCostsNoWrite(t *testing.T) {
	f := newFixture(t).apply(settings)
	f.refuse(http.StatusBadRequest, "patch ConfigMap", "update ConfigMap", "create ConfigMap")
	s := f.set()
	drifted, err := s.Refresh(t.Context())
	f.must(errors.Join(err, s.Apply(t.Context(), allOf(settings), Contract{})))
	if len(drifted)+len(s.Warnings) > 0 {
		t.Error(drifted, s.Warnings)
	}
}

func TestWritesNameTheirManagerAndValidation(t *testing.T) {
	for allowsUnknown, want := range map[bool]string{false: "Strict", true: "Warn"} {
		f := newFixture(t)
		var got []string
		f.Refuse = func(r mockcluster.Request) error {
			if r.Key == settingsKey && r.Verb != "get" {
				got = append(got, r.Verb+" "+r.Options.Encode())
			}
			return nil
		}
		for _, text := range []string{settings, with(settings, "a: b", "a: c")} {
			s := f.set()
			s.AllowUnknownFields = allowsUnknown
			f.must(s.Apply(t.Context(), allOf(text), Contract{}))
		}
		const options = " fieldManager=yamlsplit&fieldValidation=%[1]s&timeout=1m0s"
		requireText(t, got,
			fmt.Sprintf("[create"+options+" patch fieldManager=yamlsplit&timeout=1m0s patch"+options+"]", want))
	}
}

func TestAJobWithNoLabelsGetsItsOwnersAfterwards(t *testing.T) {
	for text, want := range map[string]int{aJob: 0, with(aJob, "", "labels: {a: b}"): 3, aPod: 2} {
		f, o := newFixture(t), wantedOf(text)
		f.record.ID = "known"
		sent := -1
		f.Refuse = func(r mockcluster.Request) error {
			if r.Verb == "create" && r.Key == o.Key {
				sent = len(r.Body.GetLabels())
			}
			return nil
		}
		if f.apply(text); sent != want || f.Get(o.Key).GetLabels()[ownerLabel] != "app" {
			t.Errorf("%s was created with %d labels, and has %v", o.Key, sent, f.Get(o.Key).GetLabels())
		}
	}
}

func TestOwnersInAnExportedManifestAreDropped(t *testing.T) {
	f := newFixture(t).apply(with(settings, "", "annotations: {yamlsplit/shared-with: a=b, yamlsplit/leaving: 'true'}"))
	if o := ownersOf(f.Get(settingsKey)); o.isShared() || o.isLeaving {
		t.Error(o)
	}
}

func TestLastAppliedOfASecretOrALargeObject(t *testing.T) {
	last := func(text string) string { o := wantedOf(text); return lastApplied(liveOf(string(o.Manifest)), o.Ref) }
	const metadata = `"metadata":{"annotations":{},"name":"a","namespace":""}`
	large := strings.Repeat("a", 120<<10)
	requireText(t, last("{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: b}, list: [a]}"),
		`{"apiVersion":"v1","data":{"a":""},"kind":"Secret","list":["a"],`+metadata+"}\n")
	requireText(t, last(with(aWidget, "spec: {}", "spec: {list: ["+large+"]}")),
		`{"apiVersion":"example.org/v1","kind":"Widget",`+metadata+`,"spec":{"list":""}}`+"\n")
	requireText(t, last(with(aPod, "spec: {}", "spec: {list: ["+large+"]}")), "{}")
}

func TestTheRecordStandsInForALastAppliedThatSaysNothing(t *testing.T) {
	for _, annotation := range []string{"{}", "junk"} {
		f := newFixture(t).apply(settings)
		addMetadata(f.Get(settingsKey), "annotations",
			map[string]any{"kubectl.kubernetes.io/last-applied-configuration": annotation})
		requireJSON(t, f.apply(with(settings, "a: b", "c: d")).Get(settingsKey).Object["data"], "{c: d}")
	}
}

func TestAnInventoryNeverTakesAnotherConfigMap(t *testing.T) {
	for _, labels := range []string{"", "yamlsplit/owner: other, yamlsplit/token: a"} {
		f := newFixture(t)
		f.Put("{apiVersion: v1, kind: ConfigMap, metadata: {name: yamlsplit-my-app, labels: {" + labels + "}}}")
		s := f.set()
		s.Name = "My_App"
		f.must(s.Apply(t.Context(), allOf(settings), Contract{}))
		requireText(t, s.Warnings[0], "{The objects of an interrupted apply would not be found "+
			"ConfigMap/shop/yamlsplit-my-app the inventory cannot be written: another ConfigMap has its name}")
		if data := f.Get("ConfigMap/shop/yamlsplit-my-app").Object["data"]; data != nil {
			t.Error(data)
		}
	}
}

// Users' clusters hold the inventory.
func TestTheInventoryListsTheObjectsUnderTheSetsID(t *testing.T) {
	f := newFixture(t)
	f.refuse(http.StatusBadRequest, "create "+settingsKey)
	const entry = `'{"objects":[{"apiVersion":"v1","kind":"ConfigMap","namespace":"shop","name":"a"}]}'`
	if f.set().Apply(t.Context(), allOf(settings), Contract{}) == nil {
		t.Fatal("the apply succeeded")
	}
	requireJSON(t, f.Get(inventoryKey).Object["data"], "{first-apply: "+entry+"}")
	f.Refuse = nil
	requireJSON(t, f.apply(settings, aPod).apply(settings, aPod).Get(inventoryKey).GetLabels(),
		"{yamlsplit/owner: app}")
	f.must(f.set().Apply(t.Context(), allOf(settings), Contract{Changes: Changes{"Pod/shop/a": Delete}}))
	requireJSON(t, f.Get(inventoryKey).Object["data"], "{"+f.record.ID+": "+entry+"}")
}

func TestARecordWithNoInventoryFindsItsLeftoversByLabel(t *testing.T) {
	f := newFixture(t).apply(settings, aPod)
	f.Delete(inventoryKey)
	delete(f.record.Objects, "Pod/shop/a")
	for _, predates := range []bool{false, true} {
		f.record.PredatesInventory = predates
		if drifted, err := f.set().Refresh(t.Context()); err != nil || (drifted["Pod/shop/a"] != nil) != predates {
			t.Error(predates, drifted, err)
		}
	}
}

func TestAFirstTokenThatCannotBeChangedStaysGood(t *testing.T) {
	f := newFixture(t)
	f.refuse(http.StatusForbidden, "patch "+settingsKey)
	f.apply(settings).Refuse = nil
	f.apply(with(settings, "a: b", "a: c"))
	if ownersOf(f.Get(settingsKey)).isShared() {
		t.Error("the set shares the object with itself")
	}
	if f.must(f.set().Destroy(t.Context(), Contract{})); f.Get(settingsKey) != nil {
		t.Error("it was not deleted")
	}
}

func TestCustomResourcesGoFirstAndNamespacesLast(t *testing.T) {
	f := newFixture(t).apply(aCRD).apply(aCRD, aWidget, settings, aPod,
		"{apiVersion: v1, kind: Namespace, metadata: {name: new}}",
		"{apiVersion: v1, kind: Namespace, metadata: {name: default}}")
	s := f.set()
	s.DeleteData, f.Log = true, nil
	f.must(s.Destroy(t.Context(), Contract{}))
	f.Log = slices.DeleteFunc(f.Log, func(line string) bool { return !strings.HasPrefix(line, "delete") })
	requireText(t, f.Log, "[delete Widget.example.org/shop/a delete Pod/shop/a delete ConfigMap/shop/a delete "+
		"CustomResourceDefinition.apiextensions.k8s.io/widgets.example.org "+
		"delete Namespace/new delete "+inventoryKey+"]")
	requireText(t, s.Warnings, "[{"+string(LeftInCluster)+" Namespace/default the cluster needs it}]")
}

func TestADeletionThatFailsKeepsTheRecord(t *testing.T) {
	for _, request := range []string{"get", "delete"} {
		f := newFixture(t).apply(settings)
		f.refuse(http.StatusBadRequest, request+" "+settingsKey)
		requireText(t, f.set().Destroy(t.Context(), Contract{}), settingsKey+" was not deleted: no")
		if f.record.Objects[settingsKey] == nil || f.Get(inventoryKey) == nil {
			t.Error("the object is forgotten")
		}
	}
	f := newFixture(t).apply(settings)
	f.refuse(http.StatusBadRequest, "patch "+settingsKey)
	requireText(t, f.set().Apply(t.Context(), nil, Contract{}), settingsKey+" was not deleted: no")
}

func TestAJobThatCannotBeReplacedComesBackAndDoesNotRun(t *testing.T) {
	const key = "Job.batch/shop/a"
	for manual, want := range map[bool]string{
		false: "{suspend: true, template: {metadata: {labels: {app: a}}}}",
		true: `{suspend: true, manualSelector: true, selector: {},
			template: {metadata: {labels: {app: a, controller-uid: b, batch.kubernetes.io/controller-uid: b}}}}`,
	} {
		f := newFixture(t)
		var sent *mockcluster.Object
		f.Refuse = func(r mockcluster.Request) error { sent = r.Body.DeepCopy(); return nil }
		e, err := f.set().endpoint(t.Context(), wantedOf(aJob).Ref)
		f.must(err)
		live := liveOf(`{apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Complete, status: "True"}]},
			metadata: {name: a, uid: b, resourceVersion: "1", creationTimestamp: null, generation: 1,
				managedFields: []},
			spec: {selector: {},
			template: {metadata: {labels: {app: a, controller-uid: b, batch.kubernetes.io/controller-uid: b}}}}}`)
		if manual {
			setChild(live.Object["spec"], "manualSelector", true)
		}
		if f.must(change{endpoint: e, live: live}.restore(t.Context())); f.Get(key) == nil {
			t.Fatal("it is not back")
		}
		requireJSON(t, sent.Object, "{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: "+want+"}")
	}
}

func TestWhatMakesAServiceStopBeingHeadless(t *testing.T) {
	service := func(spec string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {" + spec + "}}"
	}
	for _, c := range []struct {
		was, live, now string
		want           bool
	}{
		{"clusterIP: None", service("clusterIP: None"), "", true},
		{"", service("clusterIP: None"), "", false},
		{"clusterIP: 10.0.0.1", service("clusterIP: 10.0.0.1"), "", false},
		{"clusterIP: None", service("clusterIP: None"), "clusterIPs: [None]", false},
		{"clusterIP: None", service("clusterIP: None"), "type: ExternalName", false},
		{"clusterIP: None", with(service("clusterIP: None"), "", "annotations: {helm.sh/resource-policy: keep}"), "",
			false},
	} {
		o := wantedOf(service(c.now))
		update := change{endpoint: endpoint{Ref: o.Ref}, object: o, previous: wantedOf(service(c.was)),
			live: liveOf(c.live)}
		if update.stopsBeingHeadless() != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestAStatefulSetsImmutableFieldsAreNamed(t *testing.T) {
	was := with(aSet, "serviceName: db", "serviceName: db, podManagementPolicy: Parallel, selector: {a: b}")
	for now, want := range map[string]string{
		was:  "[]",
		aSet: "[spec.selector spec.podManagementPolicy]",
		with(with(was, "Name: db", "Name: other"), "name: data",
			"name: other"): "[spec.serviceName spec.volumeClaimTemplates]",
	} {
		requireText(t, change{object: wantedOf(now), previous: wantedOf(was),
			live: liveOf(was)}.changedStatefulSetFields(), want)
	}
}

func TestWhichClaimsAStatefulSetMakes(t *testing.T) {
	for name, want := range map[string]bool{"data-db-0": true, "data-db-19": true, "data-db-a": false, "0": false} {
		if wantedOf(aSet).makesClaim(Ref{Namespace: "shop", Name: name}) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
	if wantedOf(aSet).makesClaim(Ref{Namespace: "other", Name: "data-db-0"}) ||
		wantedOf(with(aSet, "StatefulSet", "Deployment")).makesClaim(Ref{Namespace: "shop", Name: "data-db-0"}) {
		t.Error("it makes a claim in another namespace, or a Deployment does")
	}
}

func TestAStatefulSetWaitsForItsControllerToReleaseItsClaims(t *testing.T) {
	const key = "StatefulSet.apps/shop/db"
	f := newFixture(t).apply(aSet)
	f.Put("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-0}}", key)
	s := f.set()
	e, live, err := s.find(t.Context(), wantedOf(aSet).Ref)
	f.must(err)
	live.SetGeneration(2)
	live.Object["status"] = map[string]any{"observedGeneration": int64(1)}
	requireText(t, s.releaseVolumeClaims(t.Context(), e, live), "its controller has not released its claims")
	live.SetGeneration(1)
	for request, want := range map[string]string{
		"list": "it stays, because what would go with it is not known: no", "update": "no",
	} {
		f.refuse(http.StatusBadRequest, request+" PersistentVolumeClaim")
		requireText(t, s.releaseVolumeClaims(t.Context(), e, live), want)
	}
	f.refuse(http.StatusBadRequest, "patch "+key)
	setChild(live.Object["spec"], "persistentVolumeClaimRetentionPolicy", map[string]any{"whenDeleted": "Delete"})
	requireText(t, s.releaseVolumeClaims(t.Context(), e, live), "no")
}

func TestWhyAnObjectIsNotReady(t *testing.T) {
	const (
		waiting = "{state: {waiting: {reason: Pulling, message: slowly}}}"
		hook    = "annotations: {helm.sh/hook: pre-install}"
	)
	hangs := with(aJob, "image: a", "image: hangs")
	deployment := with(with(aJob, "batch/v1", "apps/v1"), "Job", "Deployment")
	for _, c := range []struct{ text, status, waitFor, pod, want string }{
		{hangs, "{}", "", "{initContainerStatuses: [" + waiting + "]}",
			"pending: it has not completed; Pod p: Pulling slowly"},
		{hangs, "{}", "", "{conditions: [{status: 'True'}, {status: 'False', reason: Unschedulable, message: full}]}",
			"pending: it has not completed; Pod p: Unschedulable full"},
		{hangs, "{}", "", "{phase: Pending}", "pending: it has not completed; Pod p: Pending"},
		{hangs, "{}", "", "{phase: Running}", "pending: it has not completed"},
		{with(hangs, "labels: {app: a}", ""), "{}", "", "{phase: Pending}", "pending: it has not completed"},
		{hangs, "{conditions: [{type: ReplicaFailure, message: no quota}]}", "", "",
			"pending: it has not completed; no quota"},
		{hangs, "{conditions: [{type: Failed, status: 'True', message: too late}]}", "", "",
			"it has failed; too late; the next apply runs it again"},
		{with(hangs, "spec: {", "spec: {suspend: true, "), "{}", "", "", "<nil>"},
		{with(hangs, "spec: {", "spec: {suspend: true, "), "{}", "Started", "", "pending: it has not completed"},
		{hangs, "{conditions: [{type: started, status: 'True'}]}", "Started", "", "<nil>"},
		{with(aPod, "", hook), "{phase: Succeeded}", "", "", "<nil>"},
		{with(aPod, "", hook), "{phase: Failed}", "", "", "it has failed; the next apply runs it again"},
		{aPod, "{phase: Failed}", "", "", "stalled: the Pod has failed"},
		{aPod, "{phase: Running, containerStatuses: [{name: a, state: {waiting: {reason: CrashLoopBackOff}}}]}", "", "",
			"pending: Containers in CrashLoop state: a"},
		{deployment, "{conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}", "", "",
			"stalled: Progress deadline exceeded"},
		{with(deployment, "spec: {", "spec: {paused: true, "), "{}", "", "", "<nil>"},
		{with(aSet, "spec: {", "spec: {updateStrategy: {type: OnDelete}, "), "{conditions: a}", "", "", "<nil>"},
		{aWidget, "{conditions: a}", "", "", "<nil>"},
		{aWidget, "{phase: Failed}", "", "", "<nil>"},
		{aWidget, "{}", "Synced", "", "pending: it has no condition Synced"},
		{aWidget, "{conditions: [{type: Synced, status: Unknown, message: soon}]}", "Synced", "",
			"pending: its condition Synced is Unknown; soon"},
		{with(aWidget, "", "generation: 2"), "{observedGeneration: 1, conditions: [{type: Synced, status: 'True'}]}",
			"Synced", "",
			"pending: its condition Synced is about an earlier generation"},
	} {
		f, o := newFixture(t), wantedOf(c.text)
		f.Put(aCRD)
		f.Put(c.text)
		f.Get(o.Key).Object["status"] = decoded(c.status)
		f.Put("{apiVersion: v1, kind: Pod, metadata: {name: other, labels: {app: b}}, status: {phase: Pending}}")
		if c.pod != "" {
			f.Put("{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: a}}, status: " + c.pod + "}")
		}
		o.WaitFor = c.waitFor
		err := f.set().whyNotReady(t.Context(), o)
		got := fmt.Sprint(err)
		if errors.As(err, new(pending)) {
			got = "pending: " + got
		} else if errors.As(err, new(stalled)) {
			got = "stalled: " + got
		}
		requireText(t, got, c.want)
	}
}

func TestAnObjectThatIsGoneIsNotReady(t *testing.T) {
	f := newFixture(t)
	requireText(t, f.set().whyNotReady(t.Context(), wantedOf(aPod)), "something has deleted it")
	f.refuse(http.StatusGone, "watch Job")
	requireText(t, f.set().whyNotReady(t.Context(), wantedOf(aJob)),
		"it was deleted, and was not seen to complete; the next apply runs it again")
	f.refuse(http.StatusBadRequest, "get Pod")
	requireText(t, f.set().whyNotReady(t.Context(), wantedOf(aPod)), "no")
}

func TestWhatIsWaitedFor(t *testing.T) {
	of := func(apiVersion, kind string) *Object { return &Object{Ref: Ref{APIVersion: apiVersion, Kind: kind}} }
	for o, want := range map[*Object][2]bool{
		of("apps/v1", "DaemonSet"): {false, true}, of("apps/v1", "ReplicaSet"): {false, true},
		wantedOf(aSet):    {false, true},
		wantedOf(aWidget): {false, true}, wantedOf(aCRD): {true, true},
		of("v1", "PersistentVolumeClaim"): {false, false},
	} {
		if got := [2]bool{new(Set).waitsFor(o), (&Set{Wait: true}).waitsFor(o)}; got != want {
			t.Errorf("%s, without and with Wait: %v", o.Kind, got)
		}
	}
}

func TestWhatAControllerKeepsForItself(t *testing.T) {
	const declared = "labels: {yamlsplit/token: a}"
	const token = "annotations: {kubernetes.io/service-account.name: default}"
	for _, c := range []struct {
		apiVersion, kind, metadata string
		want                       bool
	}{
		{"v1", "ServiceAccount", "name: default", true}, {"v1", "ServiceAccount", "name: default, " + declared, false},
		{"v1", "ServiceAccount", "name: a", false}, {"v1", "ConfigMap", "name: a", false},
		{"v1", "Secret", token, true}, {"v1", "Secret", token + ", " + declared, false}, {"v1", "Secret", "", false},
		{"coordination.k8s.io/v1", "Lease", "", true}, {"coordination.k8s.io/v1", "Lease", declared, false},
		{"v1", "Endpoints", "", true},
		{"v1", "Endpoints", "annotations: {kubectl.kubernetes.io/last-applied-configuration: a}", false},
	} {
		live := liveOf("{metadata: {" + c.metadata + "}}")
		if isHousekeeping(listed{Ref{c.apiVersion, c.kind, "shop", live.GetName()}, live}) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestOnlyAPodsOwnEphemeralClaimIsNoData(t *testing.T) {
	for owner, want := range map[string]bool{
		"apiVersion: v1, kind: Pod, name: web, controller: true":             true,
		"apiVersion: v1, kind: Pod, name: web":                               false,
		"apiVersion: v1, kind: Pod, name: we, controller: true":              false,
		"apiVersion: v1, kind: Service, name: web, controller: true":         false,
		"apiVersion: example.org/v1, kind: Pod, name: web, controller: true": false,
	} {
		if isEphemeral(listed{Ref{Name: "web-scratch"}, liveOf("{metadata: {ownerReferences: [{" + owner + "}]}}")}) !=
			want {
			t.Errorf("%s: want %t", owner, want)
		}
	}
}

func TestAncestorsAreFoundOnceAndByTheirUID(t *testing.T) {
	f := newFixture(t)
	f.Put(settings)
	f.Put(aPod, settingsKey)
	reference := func(kind, name string) metav1.OwnerReference {
		return metav1.OwnerReference{APIVersion: "v1", Kind: kind, Name: name}
	}
	f.Get(settingsKey).SetOwnerReferences([]metav1.OwnerReference{reference("Pod", "a")})
	earlier := reference("Namespace", "shop")
	earlier.UID = "another"
	found, err := f.set().newOwnerTree().ancestors(t.Context(), "shop",
		[]metav1.OwnerReference{reference("Pod", "gone"), earlier, reference("Pod", "a")})
	if err != nil || len(found) != 2 || found[0].Kind != "Pod" || found[1].Kind != "ConfigMap" {
		t.Error(found, err)
	}
}

func TestACRDWithNoServedVersionCannotBeListed(t *testing.T) {
	crd := with(aCRD, "served: true", "served: false")
	_, err := newFixture(t).set().contents(t.Context(), wantedOf(crd), liveOf(crd))
	requireText(t, err, "none of its versions is served")
}

func TestAKindThatIsGoneHasNoObjectsOnlyIfItIsCustom(t *testing.T) {
	f := newFixture(t)
	widgets, _ := definedKind(liveOf(aCRD))
	f.refuse(http.StatusNotFound, "list PersistentVolumeClaim")
	_, err := f.set().list(t.Context(), []listableKind{widgets, claimKind}, "", "")
	requireText(t, err, "cannot list persistentvolumeclaims: no")
}

func TestAHookRunsOnlyOnItsOwnEvent(t *testing.T) {
	hook := func(text, events string) *Object {
		return wantedOf(with(text, "", "annotations: {helm.sh/hook: '"+events+"'}"))
	}
	for events, want := range map[string][2]phase{
		"Pre-Install": {preHookPhase, preHookPhase}, "pre-upgrade": {preHookPhase, preHookPhase},
		"post-upgrade": {postHookPhase, postHookPhase}, "post-install, pre-upgrade": {postHookPhase, preHookPhase},
	} {
		if h := hook(aJob, events).hook(); [2]phase{h.phase(installEvent), h.phase(upgradeEvent)} != want {
			t.Errorf("%s: want the phases %v", events, want)
		}
	}
	if hook(aJob, "pre-upgrade").runsOnInstall() || !hook(aPod, "post-install").runsOnInstall() ||
		!wantedOf(aJob).runsOnInstall() || wantedOf(aPod).runsOnInstall() {
		t.Error("a new cluster runs the Jobs and the install hooks, and nothing else")
	}
}

func TestTheServersWarningsAreKept(t *testing.T) {
	f := newFixture(t)
	config := &rest.Config{Host: f.URL}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return warnsOfCreation{next} })
	s := f.set()
	s.Client, _ = NewClient(config)
	f.must(s.Apply(t.Context(), allOf(settings), Contract{}))
	requireText(t, s.Warnings, "[{The server gave warnings ConfigMap/shop/a odd}]")
	if !ServerWarned.QuotesServer() || WillStay.QuotesServer() {
		t.Error("only the server's words need to be redacted")
	}
}

type warnsOfCreation struct{ http.RoundTripper }

func (w warnsOfCreation) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.RoundTripper.RoundTrip(request)
	if err == nil && request.Method == http.MethodPost {
		response.Header.Add("Warning", `299 - "odd"`)
	}
	return response, err
}
