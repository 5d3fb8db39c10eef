package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"syscall"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestWhichErrorsAreRetried(t *testing.T) {
	var pods schema.GroupResource
	conflict := apierrors.NewConflict(pods, "a", io.EOF)
	for _, err := range []error{
		errNotServed, conflict, apierrors.NewAlreadyExists(pods, "a"), apierrors.NewInternalError(errors.New("a")),
		apierrors.NewServiceUnavailable("a"), apierrors.NewTooManyRequests("a", 1), apierrors.NewTimeoutError("a", 1),
		apierrors.NewServerTimeout(pods, "a", 1), syscall.ECONNREFUSED, io.EOF, pending{errors.New("a")},
		apierrors.NewForbidden(pods, "a", errors.New("error looking up service account shop/default")),
		apierrors.NewForbidden(pods, "a", errors.New("status unknown for quota: all")),
	} {
		if patienceToWrite(err) == 0 || (patienceWithConflicts(err) > 0) != errors.Is(err, conflict) {
			t.Errorf("%v is retried for %s by a write, and %s otherwise", err, patienceToWrite(err),
				patienceWithConflicts(err))
		}
	}
	if err := apierrors.NewBadRequest("a"); patienceToWrite(err) != 0 {
		t.Errorf("%v is retried", err)
	}
}

func TestHowARetryEnds(t *testing.T) {
	ended, first, second := errors.New("ended"), errors.New("first"), errors.New("second")
	for name, c := range map[string]struct {
		patience time.Duration
		// The last step ends the context if endsContext is set.
		steps       []error
		endsContext bool
		want        string
	}{
		"it succeeds":          {time.Hour, []error{first, nil}, false, "<nil>"},
		"there is no patience": {0, []error{first}, false, "first"},
		"it is permanent":      {time.Hour, []error{first, permanent{second}}, false, "second"},
		"the context ends":     {time.Hour, []error{first, second}, true, "first\nended"},
		"the step has waited":  {time.Hour, []error{first, errors.Join(pending{second}, ended)}, true, "second\nended"},
		"the step was cut off": {time.Hour, []error{first, fmt.Errorf("a: %w", ended)}, true, "first\nended"},
		"it is still pending":  {time.Hour, []error{first, pending{second}}, true, "first\nended"},
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		calls := 0
		err := retry(ctx, func(error) time.Duration { return c.patience }, func() error {
			if calls++; calls == len(c.steps) && c.endsContext {
				cancel(ended)
			}
			return c.steps[calls-1]
		})
		cancel(nil)
		if fmt.Sprint(err) != c.want || calls != len(c.steps) {
			t.Errorf("%s: %q after %d steps", name, err, calls)
		}
	}
}

func TestAGraceEndsForItsParentsReason(t *testing.T) {
	reason := errors.New("the timeout has passed")
	parent, end := context.WithCancelCause(t.Context())
	brief, cancelBrief := withGrace(parent, 0)
	defer cancelBrief()
	long, cancelLong := withGrace(parent, time.Hour)
	end(reason)
	if <-brief.Done(); !errors.Is(context.Cause(brief), reason) || long.Err() != nil {
		t.Error(context.Cause(brief), long.Err())
	}
	if cancelLong(); long.Err() == nil {
		t.Error("it cannot be cancelled")
	}
}

func invalid(message string, fields ...string) *apierrors.StatusError {
	status := metav1.Status{Reason: metav1.StatusReasonInvalid, Message: message, Details: &metav1.StatusDetails{}}
	for _, field := range fields {
		status.Details.Causes = append(status.Details.Causes, metav1.StatusCause{Field: field, Message: "wrong\ndiff"})
	}
	return &apierrors.StatusError{ErrStatus: status}
}

func TestOnlyTheServersOwnValidationNamesAField(t *testing.T) {
	forbidden, bare := invalid("a", "spec"), invalid("a")
	forbidden.ErrStatus.Reason, bare.ErrStatus.Details = metav1.StatusReasonForbidden, nil
	for err, want := range map[error]string{
		invalid("a", "spec", "data"): "spec", invalid("a", "patch", "data"): "data", invalid("a", "patch"): "",
		invalid(`admission webhook "a" denied the request`, "spec"): "", forbidden: "", bare: "", io.EOF: "",
	} {
		if got := invalidField(err); got != want {
			t.Errorf("%#v: got %q, want %q", err, got, want)
		}
	}
}

func TestAReasonTakesOneLine(t *testing.T) {
	for err, want := range map[error]string{
		invalid("all", "spec", "data"): "spec: wrong; data: wrong", invalid("all", ""): "all", invalid("all"): "all",
		errors.Join(io.EOF, context.Canceled): "EOF; the run was interrupted",
	} {
		if got := Reason(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := failure(&Object{Key: "Pod/a"}, "is not ready", io.EOF).Error(); got != "Pod/a is not ready: EOF" {
		t.Error(got)
	}
}

func TestADryRunThatWaitsForAnEarlierStepGivesNoWarning(t *testing.T) {
	var pods schema.GroupResource
	s, o := &Set{}, &Object{Key: "Pod/a"}
	for _, err := range []error{
		errNotServed, apierrors.NewNotFound(pods, "a"), apierrors.NewConflict(pods, "a", io.EOF),
		apierrors.NewAlreadyExists(pods, "a"), errors.New("status unknown for quota"), apierrors.NewBadRequest("no"),
	} {
		s.warnOfRefusal(o, err)
	}
	if len(s.Warnings) != 1 || s.Warnings[0] != (Warning{DryRunRefused, "Pod/a", "no"}) {
		t.Error(s.Warnings)
	}
}

func TestAnAuthorizersRefusalIsToldFromAPolicys(t *testing.T) {
	const unauthorized = `User "a" cannot patch resource "jobs" in API group "batch"`
	forbidden := func(text string) error {
		return apierrors.NewForbidden(schema.GroupResource{}, "a",
			errors.New(text))
	}
	for err, want := range map[error]bool{
		forbidden(unauthorized): true, errors.New(unauthorized): false,
		forbidden("you cannot do that"): false, forbidden(`no jobs in API group "batch"`): false,
	} {
		if isNotAuthorized(err) != want {
			t.Errorf("%v: want %t", err, want)
		}
	}
}
