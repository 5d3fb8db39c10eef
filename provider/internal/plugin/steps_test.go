package plugin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"yamlsplit/internal/problem"
	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

func (w *workspace) requireOnlySaid(err error, want string) {
	w.t.Helper()
	if err == nil || w.said != want {
		w.t.Errorf("got %v and\n%swant\n%s", err, w.said, want)
	}
	w.said = ""
}

func TestEveryStepStopsAtSettingsThatGiveNoClient(t *testing.T) {
	const want = "ERROR: Cannot reach the cluster: the provider takes only one exec block\n"
	w, b := newWorkspace(t), app("app", web)
	w.apply(b)
	destruction := w.planDestroy(b)
	exec := arguments{"api_version": "v1", "command": "never"}
	w.settings = arguments{"exec": []arguments{exec, exec}}
	_, err := w.tryPlan(b)
	w.requireOnlySaid(err, want)
	w.requireOnlySaid(w.tryApply(destruction), want)

	w.skipsRefresh = true
	plan := w.plan(app("app", configMap("a"))) // the kubeconfig may be written in this run
	w.requireChanges(plan, "app: delete "+webKey)
	w.requireOnlySaid(w.tryApply(plan), want)
	w.requireUntouched(webKey)
}

func TestEveryStepStopsAtARecordThatCannotBeRead(t *testing.T) {
	const want = "ERROR: Unreadable state: It is damaged, or a later provider wrote it. " +
		"This one reads up to version 2.\n"
	const damaged = `{"record":"eyJ2ZXJzaW9uIjozfQ=="}` // of version 3
	w, b := newWorkspace(t), app("app", web)
	w.apply(b)
	destruction, update := w.planDestroy(b), w.plan(app("app", configMap("a")))
	server := w.startProvider()
	for _, s := range []step{destruction[0], update[0]} {
		config := s.planned.value
		w.requireOnlySaid(w.applyOne(server, s, config, instance{config, []byte(damaged)}), want)
	}
	w.state["app"] = instance{update[0].prior.value, []byte(damaged)}
	for _, w.skipsRefresh = range []bool{false, true} {
		_, err := w.tryPlan(app("app", "a: b: c"))
		w.requireOnlySaid(err, want)
	}
	w.requireUntouched(webKey)
	w.requireGone("ConfigMap/shop/a")

	for _, stored := range []string{`{"version":0}`, `{"revision":"a"}`} {
		var diags diag.Diagnostics
		if loadRecord(t.Context(), storedRecord(stored), &diags); !diags.HasError() {
			t.Errorf("%s was read", stored)
		}
	}
}

func TestAClusterThatDoesNotAnswerIsPlannedFromTheRecord(t *testing.T) {
	w := newWorkspace(t)
	w.apply(app("app", web))
	w.cluster.Put(configMap("a"))
	w.refuse(http.StatusBadRequest, func(r mockcluster.Request) bool { return r.Key == "/version" })
	w.requireChanges(w.plan(app("app", configMap("a"))), "app: delete "+webKey)
	w.cluster.Refuse = nil
	w.requireChanges(w.plan(app("app", configMap("a"))), "app: adopt ConfigMap/shop/a", "app: delete "+webKey)
}

func TestAnUnknownArgumentNamesNoDeletion(t *testing.T) {
	w := newWorkspace(t)
	w.apply(app("app", web))
	for argument, hidesObjects := range map[string]bool{
		"name": false, "wait": false, "delete_data": false, "allow_replace": false,
		"values": true, "sensitive_values": true, "namespace": true, "create_namespace": true, "ignore_fields": true,
		"keep_secrets": true, "wait_for": true, "disable_rules": true, "kubernetes_version": true, "show_content": true,
	} {
		plan := w.plan(app("app", configMap("a")).late(argument))
		if len(plan.changes()) > 0 || attributesOf(plan[0].planned.value)["objects"].IsKnown() == hidesObjects {
			t.Errorf("%s: %v", argument, plan[0].planned.value)
		}
	}
}

func TestAFilesContentIsShownUnlessThatIsTurnedOff(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.yaml")
	w := newWorkspace(t)
	w.must(os.WriteFile(path, []byte(configMap("a")), 0o600))
	for value, isShown := range map[any]bool{nil: true, true: true, false: false} {
		plan := w.plan(app("app").with("yaml", nil).with("path", path).with("show_content", value))
		if shown := textsIn(plan[0].planned.value, "objects")["ConfigMap/shop/a"]; isShown == (shown[0] == '(') {
			t.Errorf("show_content = %v gives %s", value, shown)
		}
	}
}

func TestWaitMayBeTurnedOnByName(t *testing.T) {
	const failing = `{apiVersion: batch/v1, kind: Job, metadata: {name: a},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: fails}]}}}}`
	newWorkspace(t).failsToApply(app("app", failing).with("wait", true))
	newWorkspace(t).apply(app("app", failing).with("wait", false))
}

func TestARefreshVerifiesWhatALateClusterLeftOpen(t *testing.T) {
	w, b := newWorkspace(t), app("app", web)
	w.apply(b)
	w.hasLateCluster = true
	w.state["app"] = w.plan(b)[0].prior
	w.hasLateCluster = false
	if s := w.plan(b)[0]; !s.isEmpty() {
		t.Errorf("%v", s.prior.value)
	}
}

func TestAnErrorIsDescribedWithAllThatItHas(t *testing.T) {
	p := problem.New(problem.Place{File: "yaml", Line: 2, Column: 3}, "wrong", "mend it")
	p.Excerpt, p.Source = problem.Excerpt{Before: "a: ", After: "b"}, "c/templates/a.yaml"
	for err, want := range map[error]string{
		errors.New("plain"): "plain",
		p:                   "yaml:2:3: wrong\n  2 | a: b\nTemplate: c/templates/a.yaml\nHint: mend it",
	} {
		if got := describe(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACommandIsItsProcessAndItsStart(t *testing.T) {
	start := map[bool]string{true: `\d+`}[runtime.GOOS == "linux"]
	if got := CommandOf(os.Getpid()); !regexp.MustCompile(fmt.Sprint("^", os.Getpid(), " ", start,
		"$")).MatchString(got) {
		t.Error(got)
	}
}

func TestANoteThatIsDamagedIsNoNote(t *testing.T) {
	store := planStore{folder: t.TempDir(), command: "1", process: "planner"}
	store.save("own", planNote{Adopted: []string{"a"}})
	store.save("peer", planNote{Adopted: []string{"b"}})
	if err := os.WriteFile(store.path("damaged"), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	store.process = "applier"
	if got := fmt.Sprint(store.load("damaged"), store.contract([]noteName{"own"}, nil)); got !=
		"<nil> {map[] [b] false false}" {
		t.Error(got)
	}
}

func (s step) status() (text string) {
	_ = attributesOf(s.prior.value)["status"].As(&text) // it is a string
	return text
}

// Users' checks and outputs compare the status with these words.
func TestTheStatusSaysHowTheLastApplyEnded(t *testing.T) {
	w, b := newWorkspace(t), app("app", configMap("a"))
	statuses := func() string {
		known := w.plan(b)[0].status()
		w.hasLateCluster = true
		defer func() { w.hasLateCluster = false }()
		return known + " " + w.plan(b)[0].status()
	}
	w.apply(b)
	if got := statuses(); got != "applied unverified" {
		t.Error(got)
	}
	w.refuse(http.StatusBadRequest, func(r mockcluster.Request) bool { return r.Verb == "create" && !r.IsDryRun })
	w.failsToApply(app("app", configMap("a"), configMap("b")))
	if got := statuses(); got != "failed failed" || len(textsIn(w.state["app"].value, "objects")) != 1 {
		t.Error(got, w.state["app"].value)
	}
}

func TestNoNoteOutlivesItsUse(t *testing.T) {
	w, b := newWorkspace(t), app("app", configMap("a"))
	count := func(step string, want int) {
		if notes, _ := filepath.Glob(filepath.Join(w.dataDir, "*", "*")); len(notes) != want {
			t.Errorf("after %s: %q", step, notes)
		}
	}
	plan := w.plan(b)
	count("the plan", 2) // with that of the validation
	w.must(w.tryApply(plan))
	count("the apply", 1)
	w.plan(b.with("wait", false))
	count("a refresh and a plan", 3)
	w.plan(b)
	count("an empty plan", 2)
	w.must(w.tryApply(w.planDestroy(b)))
	count("the destroy", 1)
}

func TestTheDefaultNamespaceHasTheInventory(t *testing.T) {
	w := newWorkspace(t)
	w.settle(app("app", configMap("a")).with("namespace", nil))
	w.requireUntouched("ConfigMap/default/a", "ConfigMap/default/yamlsplit-app")
}

func TestTheServerTakesUnknownFieldsIfTheirRuleIsOff(t *testing.T) {
	for rule, want := range map[string]string{"unknown-field": "Warn", "field-type": "Strict"} {
		w := newWorkspace(t)
		w.refuse(http.StatusBadRequest, func(r mockcluster.Request) bool {
			return r.Verb == "create" && r.Key == webKey && r.Options.Get("fieldValidation") != want
		})
		w.apply(app("app", web).with("disable_rules", []string{rule}))
	}
}

func TestATimeoutNamesItsLength(t *testing.T) {
	ctx, cancel := withTimeout(t.Context(), 0)
	defer cancel()
	if <-ctx.Done(); context.Cause(ctx).Error() != "the timeout of 0s has passed" {
		t.Error(context.Cause(ctx))
	}
}

func TestTheClustersReleaseIsTheDefault(t *testing.T) {
	const old = "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}"
	w := newWorkspace(t)
	w.refuses(app("app", old))
	w.requireSaid("1.25")
	w.plan(app("app", old).with("kubernetes_version", "1.20"))
}

func TestAContractHasOnlyThePlansOfItsOwnCommand(t *testing.T) {
	folder := t.TempDir()
	planStore{folder: folder, command: "0", process: "a"}.save("old", planNote{Adopted: []string{"a"}})
	planner := planStore{folder: folder, command: "1", process: "b"}
	planner.save("own", planNote{})
	planner.save("destroy", planNote{IsDestroyRun: true})
	planner.save("late", planNote{HasUnknownObjects: true})
	planner.save("peer", planNote{Adopted: []string{"b"}})
	for _, c := range []struct {
		process string
		name    noteName
		want    string
	}{
		{"c", "own", "{map[] [b] true false}"}, {"c", "late", "{map[] [b] false false}"},
		{"c", "destroy", "{map[] [] false false}"}, {"c", "lost", "{map[] [] false true}"},
		{"b", "own", "{map[] [] false true}"},
	} {
		applier := planStore{folder: folder, command: "2", process: c.process}
		if got := fmt.Sprint(applier.contract([]noteName{c.name}, nil)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
