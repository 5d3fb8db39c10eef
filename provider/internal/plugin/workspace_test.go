package plugin

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

func (w *workspace) plan(blocks ...block) savedPlan {
	w.t.Helper()
	plan, err := w.tryPlan(blocks...)
	w.must(err)
	return plan
}

// apply returns the plan. The cluster's log then has only this apply.
func (w *workspace) apply(blocks ...block) savedPlan {
	w.t.Helper()
	w.cluster.Log = nil
	plan := w.plan(blocks...)
	w.must(w.tryApply(plan))
	return plan
}

// settle applies, and requires an empty plan afterwards.
func (w *workspace) settle(blocks ...block) savedPlan {
	w.t.Helper()
	plan := w.apply(blocks...)
	said := w.said
	blocks = slices.Clone(blocks)
	for i := range blocks {
		blocks[i].unknown, blocks[i].isReplaced = nil, false
	}
	for _, s := range w.plan(blocks...) {
		if !s.isEmpty() {
			w.t.Fatalf("the next plan of %s is not empty:\n%v\n%v\n%s", s.address,
				textsIn(s.prior.value, "objects"), textsIn(s.planned.value, "objects"), said)
		}
	}
	w.said = said
	return plan
}

func (w *workspace) refuses(blocks ...block) {
	w.t.Helper()
	if plan, err := w.tryPlan(blocks...); err == nil {
		w.t.Fatalf("the plan should have failed: %q\n%s", plan.changes(), w.said)
	}
}

func (w *workspace) failsToApply(blocks ...block) {
	w.t.Helper()
	w.cluster.Log = nil
	plan := w.plan(blocks...)
	if err := w.tryApply(plan); err == nil || errors.Is(err, errInconsistent) {
		w.t.Fatalf("the apply should have failed: %v\n%s", err, w.said)
	}
}

func (w *workspace) requireChanges(plan savedPlan, want ...string) {
	w.t.Helper()
	if got := plan.changes(); !slices.Equal(got, want) {
		w.t.Fatalf("the changes are %q, not %q\n%s", got, want, w.said)
	}
}

func (w *workspace) requireSaid(messages ...string) {
	w.t.Helper()
	for _, message := range messages {
		if !strings.Contains(w.said, message) {
			w.t.Fatalf("%q was not said:\n%s", message, w.said)
		}
	}
}

// requireUntouched requires that the objects exist, and that the last apply has not deleted them.
func (w *workspace) requireUntouched(keys ...string) {
	w.t.Helper()
	for _, key := range keys {
		if w.cluster.Get(key) == nil || slices.Contains(w.logged("delete", "collect"), key) {
			w.t.Fatalf("%s was lost: %q\n%s", key, w.cluster.Log, w.said)
		}
	}
}

func (w *workspace) requireGone(keys ...string) {
	w.t.Helper()
	for _, key := range keys {
		if w.cluster.Get(key) != nil {
			w.t.Fatalf("%s is still there\n%s", key, w.said)
		}
	}
}

// logged returns the keys that the log has with these verbs, in order, but for inventories.
func (w *workspace) logged(verbs ...string) (keys []string) {
	for _, line := range w.cluster.Log {
		verb, key, _ := strings.Cut(line, " ")
		if slices.Contains(verbs, verb) && !strings.Contains(key, "/yamlsplit-") {
			keys = append(keys, key)
		}
	}
	return keys
}

func (w *workspace) requireCreated(want ...string) {
	w.t.Helper()
	if got := w.logged("create"); !slices.Equal(got, want) {
		w.t.Fatalf("created %q, not %q\n%s", got, want, w.said)
	}
}

func (w *workspace) requireField(key, want string, path ...string) {
	w.t.Helper()
	got, _, _ := unstructured.NestedFieldNoCopy(w.cluster.Get(key).Object, path...)
	if !strings.Contains(fmt.Sprint(got), want) {
		w.t.Fatalf("%s has %v at %s, without %s", key, got, path, want)
	}
}

// refuse has the server answer some requests with an error.
func (w *workspace) refuse(code int32, matches func(mockcluster.Request) bool) {
	w.cluster.Refuse = func(r mockcluster.Request) error {
		if !matches(r) {
			return nil
		}
		return &apierrors.StatusError{ErrStatus: metav1.Status{Status: "Failure", Code: code, Message: "not today"}}
	}
}

func listsOf(kind string) func(mockcluster.Request) bool {
	return func(r mockcluster.Request) bool { return r.Verb == "list" && r.Kind == kind }
}

var listFailures = []int32{http.StatusForbidden, http.StatusInternalServerError, http.StatusGatewayTimeout}

// withAndWithoutNotes runs a test with the apply on the plan's machine, and on another.
func withAndWithoutNotes(t *testing.T, test func(*workspace)) {
	for _, losesNotes := range []bool{false, true} {
		t.Run(fmt.Sprint("losesNotes=", losesNotes), func(t *testing.T) {
			w := newWorkspace(t)
			w.losesNotes = losesNotes
			test(w)
		})
	}
}

// inBothOrders runs a test with a function that leaves its blocks in order, and with one that reverses them.
func inBothOrders(t *testing.T, test func(w *workspace, ordered func(...block) []block)) {
	for _, isReversed := range []bool{false, true} {
		t.Run(fmt.Sprint("reversed=", isReversed), func(t *testing.T) {
			test(newWorkspace(t), func(blocks ...block) []block {
				if isReversed {
					slices.Reverse(blocks)
				}
				return blocks
			})
		})
	}
}
