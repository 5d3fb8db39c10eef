package cluster

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

const parallelRequests = 16

// inParallel does the work for every item, and joins the errors in the items' order.
func inParallel[T any](items []T, work func(T) error) error {
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() error {
			errs[i] = work(item)
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	return errors.Join(errs...)
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}

// pending is an error that will pass, such as an object that is still being deleted.
type pending struct{ error }

// permanent is an error that is not retried, whatever it wraps.
type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

// retry repeats a step for as long as its error deserves. If the context ends, the error says why it waited.
func retry(ctx context.Context, patience func(error) time.Duration, step func() error) error {
	var last error
	failingSince := time.Now()
	for delay := 20 * time.Millisecond; ctx.Err() == nil; delay = min(2*delay, time.Second) {
		err := step()
		if err == nil {
			return nil
		}
		if errors.Is(err, context.Cause(ctx)) && errors.As(err, new(pending)) { // the step waited itself
			return err
		}
		if ctx.Err() != nil {
			break
		}
		if errors.As(last, new(pending)) {
			failingSince = time.Now()
		}
		if errors.As(err, new(permanent)) || time.Since(failingSince) >= patience(err) {
			return err
		}
		last = err
		sleep(ctx, delay)
	}
	return errors.Join(last, context.Cause(ctx))
}

// passingRefusals are what admission says until a controller has caught up with a new Namespace or quota.
var passingRefusals = []string{"error looking up service account", "status unknown for quota"}

// patienceToWrite is how long an apply puts up with an error.
func patienceToWrite(err error) time.Duration {
	const forAControllerOrWebhook = 30 * time.Second
	switch {
	case errors.As(err, new(pending)):
		return math.MaxInt64
	case errors.Is(err, errNotServed), apierrors.IsConflict(err), apierrors.IsAlreadyExists(err),
		apierrors.IsInternalError(err), apierrors.IsServiceUnavailable(err), apierrors.IsTooManyRequests(err),
		apierrors.IsServerTimeout(err), apierrors.IsTimeout(err),
		utilnet.IsConnectionRefused(err), utilnet.IsProbableEOF(err), isPassingRefusal(err):
		return forAControllerOrWebhook
	}
	return 0
}

func isPassingRefusal(err error) bool {
	return slices.ContainsFunc(passingRefusals, func(text string) bool { return strings.Contains(err.Error(), text) })
}

// patienceWithConflicts puts up with nothing but an object that has changed since it was read.
func patienceWithConflicts(err error) time.Duration {
	if apierrors.IsConflict(err) {
		return 5 * time.Second
	}
	return 0
}
