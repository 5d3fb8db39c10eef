package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

// planned returns the changes and the warnings.
func (f *fixture) planned(wanted ...*Object) string {
	s := f.set()
	plan, err := s.Plan(f.t.Context(), wanted)
	return fmt.Sprint(plan.Changes, " ", outcome(s, err))
}

func TestReadOnlyCredentialsFindOnlyAJobsReplacement(t *testing.T) {
	deployment := with(with(aJob, "batch/v1", "apps/v1"), "Job", "Deployment")
	const reason = `user cannot patch in API group "a"`
	for _, c := range []struct{ text, old, now, want string }{
		{aJob, "image: a", "image: b", "map[" + jobKey + ":replace] <nil>; " + jobKey +
			": spec.template cannot be updated"},
		{aJob, "", "labels: {a: b}", "map[] <nil>"},
		{deployment, "image: a", "image: b", "map[] <nil>"},
	} {
		f := newFixture(t).apply(c.text)
		f.Refuse = func(r mockcluster.Request) error {
			if !r.IsDryRun {
				return nil
			}
			return apierrors.NewForbidden(schema.GroupResource{}, "", errors.New(reason))
		}
		s := f.set()
		plan, err := s.Plan(t.Context(), allOf(with(c.text, c.old, c.now)))
		s.Warnings = slices.DeleteFunc(s.Warnings, func(w Warning) bool { return w.Topic == DryRunRefused })
		requireText(t, fmt.Sprint(plan.Changes, " ", outcome(s, err)), c.want)
		clear(f.record.Objects) // there is nothing to compare with
		f.record.ID = ""
		plan, _ = f.set().Plan(t.Context(), allOf(with(c.text, c.old, c.now)))
		requireText(t, plan.Changes[wantedOf(c.text).Key], "adopt")
	}
}

func TestWhichRefusalsAPlanRepeats(t *testing.T) {
	const refused = "map[] <nil>; Widget.example.org/shop/a: no"
	for name, c := range map[string]struct {
		crd               string
		hasCRD, isUnknown bool
		want              string
	}{
		"any":                        {aCRD, false, false, refused},
		"of a placeholder":           {aCRD, false, true, "map[] <nil>"},
		"by a CRD that stays":        {aCRD, true, false, refused},
		"by a CRD that will change":  {with(aCRD, "", "labels: {a: b}"), true, false, "map[] <nil>"},
		"when another's CRD changes": {with(aCRD, "", "labels: {a: b}"), false, false, refused},
	} {
		t.Run(name, func(t *testing.T) {
			f, widget := newFixture(t).apply(aCRD), wantedOf(aWidget)
			f.refuse(http.StatusBadRequest, "create Widget")
			widget.HasCRD, widget.IsUnknown = c.hasCRD, c.isUnknown
			requireText(t, f.planned(wantedOf(c.crd), widget), c.want)
		})
	}
}

func TestWhatAPlanAsksTheClusterAbout(t *testing.T) {
	const asked = "map[] <nil>; " + jobKey + ": no"
	expiring := with(aJob, "spec: {", "spec: {ttlSecondsAfterFinished: 5, ")
	for name, c := range map[string]struct {
		text   string
		change func(recorded *Object)
		want   string
	}{
		"nothing has changed":   {aJob, func(*Object) {}, "map[] <nil>"},
		"it has drifted":        {aJob, func(o *Object) { o.IsDrifted = true }, asked},
		"it must run":           {aJob, func(o *Object) { o.MustRun = true }, asked},
		"it had ignored fields": {aJob, func(o *Object) { o.Ignored = []Path{{"spec"}} }, asked},
		"it had kept values":    {aJob, func(o *Object) { o.Kept = []string{"a"} }, asked},
		"it has expired":        {expiring, func(o *Object) { o.IsDrifted = true }, "map[] <nil>"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t).apply(c.text)
			f.Delete(jobKey)
			f.refuse(http.StatusBadRequest, "create Job")
			c.change(f.record.Objects[jobKey])
			requireText(t, f.planned(wantedOf(c.text)), c.want)
		})
	}
}

func TestAnObjectThatIsOnlyWantedIfMissingIsLeftAlone(t *testing.T) {
	f, wanted := newFixture(t), wantedOf(settings)
	f.Put(with(settings, "a: b", "a: theirs"))
	wanted.IfMissing = true
	requireText(t, f.planned(wanted), "map[] <nil>")
	s := f.set()
	requireText(t, outcome(s, s.Apply(t.Context(), []*Object{wanted}, Contract{})), "<nil>")
	requireJSON(t, f.Get(settingsKey).Object["data"], "{a: theirs}")
	requireText(t, f.record.Objects[settingsKey].NotSoleOwner, "true")

	f, wanted = newFixture(t), wantedOf(settings)
	wanted.IfMissing = true
	for range 2 {
		f.must(f.set().Apply(t.Context(), []*Object{wanted}, Contract{}))
		requireText(t, f.record.Objects[settingsKey].NotSoleOwner, "false")
	}
}

func TestAPlaceholderIsNoOtherContent(t *testing.T) {
	for isUnknown, want := range map[bool]string{
		true: "",
		false: "; " + settingsKey + `: it is also declared by "app". Give each the same content, ` +
			"or they will undo each other's changes.",
	} {
		f, wanted := newFixture(t).apply(settings), wantedOf(with(settings, "a: b", "a: c"))
		f.record = &Record{Objects: map[string]*Object{}}
		s := f.set()
		s.Name, wanted.IsUnknown = "other", isUnknown
		_, err := s.Plan(t.Context(), []*Object{wanted})
		requireText(t, outcome(s, err), "<nil>"+want)
	}
}

func TestWhatAFirstApplyFindsOfItsRelease(t *testing.T) {
	helms := func(text string) string { return with(text, "", "annotations: {meta.helm.sh/release-name: a}") }
	secret := "{apiVersion: v1, kind: Secret, metadata: {name: a}}"
	for name, c := range map[string]struct {
		live, wanted []string
		want         string
	}{
		"nothing":                 {nil, []string{settings}, "{false false}"},
		"all of it":               {[]string{settings}, []string{settings}, "{true false}"},
		"other content":           {[]string{with(settings, "a: b", "a: c")}, []string{settings}, "{true true}"},
		"a part":                  {[]string{settings}, []string{settings, aPod}, "{false false}"},
		"its workloads":           {[]string{aSet}, []string{aSet, settings}, "{true true}"},
		"all but its workloads":   {[]string{settings}, []string{aSet, settings}, "{false false}"},
		"one object of Helm's":    {[]string{helms(settings), aPod}, []string{settings, aPod, aSet}, "{true true}"},
		"only its data":           {[]string{helms(aClaim)}, []string{aClaim}, "{false false}"},
		"only its kept passwords": {[]string{helms(secret)}, []string{secret}, "{false false}"},
		"a kind that is to come":  {[]string{aSet}, []string{aSet, aWidget}, "{true true}"},
		"what cannot be updated": {[]string{with(aSet, "serviceName: db", "serviceName: a")}, []string{aSet},
			"{true true}"},
	} {
		t.Run(name, func(t *testing.T) {
			f, wanted := newFixture(t), allOf(c.wanted...)
			for _, text := range c.live {
				f.Put(text)
			}
			if wanted[0].Kind == "Secret" {
				wanted[0].Kept = []string{"a"}
			}
			found, err := f.set().findRelease(t.Context(), wanted)
			f.must(err)
			requireText(t, found, c.want)
		})
	}
}

func TestASkippedHookRunsOnceTheReleaseChanges(t *testing.T) {
	hook := with(aJob, "", "annotations: {helm.sh/hook: pre-upgrade}")
	f := newFixture(t).apply(settings, hook).apply(settings, hook)
	requireText(t, f.Get(jobKey) != nil, "false")
	f.apply(with(settings, "a: b", "a: c"), hook)
	requireText(t, f.Get(jobKey) != nil, "true")
}

func TestAnOperatorsKindWaitsUntilItIsServed(t *testing.T) {
	f := newFixture(t)
	requireText(t, f.set().phaseOf(t.Context(), wantedOf(aWidget), installEvent) == customPhase, "true")
	f.Put(aCRD)
	requireText(t, f.set().phaseOf(t.Context(), wantedOf(aWidget), installEvent) == mainPhase, "true")
	service := wantedOf("{apiVersion: apiregistration.k8s.io/v1, kind: APIService}")
	requireText(t, installRank(service) > installRank(wantedOf(aWidget)), "true")
}

func TestAJobWithAConditionIsAwaitedWithoutWait(t *testing.T) {
	job := wantedOf(with(aJob, "image: a", "image: fails"))
	job.WaitFor = "Complete"
	requireText(t, newFixture(t).set().Apply(t.Context(), []*Object{job}, Contract{}),
		jobKey+" is not ready: it has failed; the next apply runs it again")
}

func TestAConditionOfAnEarlierGenerationIsNotMet(t *testing.T) {
	for seen, want := range map[string]string{"1": "its condition Synced is about an earlier generation",
		"2": "<nil>"} {
		live := liveOf("{metadata: {generation: 2}, status: {conditions: [{type: Synced, status: 'True', " +
			"observedGeneration: " + seen + "}]}}")
		requireText(t, whyNotTrue(live, "Synced"), want)
	}
}

func TestAVersionThatCannotBeRead(t *testing.T) {
	f := newFixture(t)
	f.refuse(http.StatusBadRequest, "discover /version")
	version, err := f.set().Version(t.Context())
	requireText(t, fmt.Sprintf("%q %v", version, err), `"" the server rejected our request for an unknown reason`)
}

func TestALiveObjectThatCannotBePatchedIsAnError(t *testing.T) {
	f := newFixture(t).apply(aPod)
	nameless := with(aPod, "spec: {}", "spec: {containers: [{image: a}]}")
	f.Get("Pod/shop/a").Object["spec"] = decoded("{containers: [{image: b}]}")
	requireText(t, f.set().Apply(t.Context(), allOf(nameless), Contract{}),
		"Pod/shop/a was not applied: map: map[image:b] does not contain declared merge key: name")
}
