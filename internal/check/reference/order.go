package reference

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// This file finds what needs an object that is applied only once it has itself succeeded.

// stage is when an object is applied in its deployment's first run. Each waits until those before it are ready.
type stage struct {
	phase phase
	wave  int
}

type phase int8

const (
	before phase = iota - 1
	during
	after
	never // it is a hook for another event, or is skipped
)

func (s stage) isBefore(other stage) bool {
	return cmp.Or(cmp.Compare(s.phase, other.phase), cmp.Compare(s.wave, other.wave)) < 0
}

func stageOf(o *kube.Object, tool kube.Tool) (s stage) {
	annotations := o.Root.Get("metadata", "annotations")
	if tool == kube.Flux || annotations.IsNull() { // Flux knows no hooks
		return s
	}
	hooks, wave := annotations.Get("helm.sh/hook").Text(), ""
	if hooks != "" {
		wave = annotations.Get("helm.sh/hook-weight").Text()
	}
	isEarly := strings.Contains(hooks, "pre-install")
	if tool == kube.ArgoCD {
		hooks = cmp.Or(annotations.Get("argocd.argoproj.io/hook").Text(), hooks)
		wave = cmp.Or(annotations.Get("argocd.argoproj.io/sync-wave").Text(), wave)
		isEarly = strings.Contains(hooks, "PreSync") || strings.Contains(hooks, "pre-install") ||
			strings.Contains(hooks, "pre-upgrade")
	}
	s.wave, _ = strconv.Atoi(strings.TrimSpace(wave)) // both take any other text for 0
	switch {
	case isEarly:
		s.phase = before
	case hooks == "" || slices.Contains(strings.FieldsFunc(hooks, isSeparator), "Sync"):
	case strings.Contains(hooks, "post-") || strings.Contains(hooks, "PostSync"):
		s.phase = after
	default:
		s.phase = never
	}
	return s
}

func isSeparator(r rune) bool { return r == ',' || r == ' ' }

// madeTooLate takes a reference to an object that is there.
func (x *index) madeTooLate(u use) *problem.Problem {
	waits := u.from.Kind != "CronJob" && (u.from.in.Tool == kube.ArgoCD || u.from.Kind == "Job" || u.from.Kind == "Pod")
	if u.strength != neededNow || !waits || u.from.stage.phase > during {
		return nil
	}
	t := x.own[deployedName{u.from.in, u.name}]
	if t == nil || !u.from.stage.isBefore(t.stage) || x.inCluster[clusterName{u.from.in.Cluster, u.name}].count > 1 {
		return nil
	}
	if t.stage.phase == never || u.from.stage.phase == during && u.from.in.Tool != kube.ArgoCD {
		return nil
	}
	return u.warning(Order, "the "+u.title()+" is applied only after this "+u.from.Kind+" is ready",
		"a first install would wait for ever; put it in an earlier hook or wave")
}
