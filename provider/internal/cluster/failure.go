package cluster

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Failure is what went wrong with one object. Its text may hold the object's values.
type Failure struct {
	Object *Object
	// What completes a sentence that begins with the object's key, such as "is not ready".
	What string
	Err  error
}

func (f *Failure) Error() string { return f.Object.Key + " " + f.What + ": " + f.Err.Error() }

// PublicError has only keys and the names of fields in it, so it may be shown as it is.
type PublicError string

func (e PublicError) Error() string { return string(e) }

func publicErrorf(format string, args ...any) error { return PublicError(fmt.Sprintf(format, args...)) }

// failure returns nil if err is nil.
func failure(o *Object, what string, err error) error {
	if err == nil {
		return nil
	}
	return &Failure{o, what, err}
}

// Failures takes an error of this package apart. One that is about no object has a Failure without one.
func Failures(err error) (failures []*Failure) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { //nolint:errorlint // each part is wanted
		for _, part := range joined.Unwrap() {
			failures = append(failures, Failures(part)...)
		}
	} else if f, ok := errors.AsType[*Failure](err); ok {
		failures = append(failures, f)
	} else if err != nil {
		failures = append(failures, &Failure{Err: err})
	}
	return failures
}

// dumpedValue is a whole object or a large part of one, which the server prints with its old values.
var dumpedValue = regexp.MustCompile(`(?s)Invalid value: (?:"?(?:\{|\[|map\[|[\w.]+\{).*[}\]]"?|"[^"]{200,}"): `)

// Reason returns an error on one line, without what the server quotes at length.
func Reason(err error) string {
	lines := strings.Split(strings.ReplaceAll(err.Error(), context.Canceled.Error(), "the run was interrupted"), "\n")
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
		lines = causes(refusal)
	}
	return strings.Join(lines, "; ")
}

func causes(refusal *apierrors.StatusError) (lines []string) {
	messages := []string{refusal.Error()}
	details := refusal.ErrStatus.Details
	if details != nil && len(details.Causes) > 0 && details.Causes[0].Field != "" {
		messages = nil
		for _, cause := range details.Causes {
			message, _, _ := strings.Cut(cause.Message, "\n") // the rest is a diff against the old values
			messages = append(messages, cause.Field+": "+message)
		}
	}
	for _, message := range messages {
		lines = append(lines, dumpedValue.ReplaceAllString(message, ""))
	}
	return lines
}
