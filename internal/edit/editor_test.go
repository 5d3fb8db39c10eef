package edit

import (
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/testkit/trees"
)

// object reads "apiVersion kind fields".
func object(t *testing.T, text string) *kube.Object {
	t.Helper()
	words := strings.SplitN(text, " ", 3)
	root := trees.Parse(t, "{apiVersion: "+words[0]+", kind: "+words[1]+", "+words[2]+"}").Root
	return &kube.Object{ID: kube.Identify(root), Root: root}
}

func dropping(t *testing.T, globs ...string) *Editor {
	t.Helper()
	e, err := New(Options{DropLabels: globs})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestWhereLabelsAreDropped(t *testing.T) {
	const labels = "{labels: {a.org/gone: x, kept: x}}"
	for text, want := range map[string]int{ // how many of the labels stay
		"v1 Pod metadata: L":                                                                   0,
		"v1 PodTemplate template: {metadata: L}":                                               0,
		"x/v1 Prometheus spec: {podMetadata: L}":                                               0,
		"v1 PodList items: [{metadata: L}]":                                                    0,
		"v1 ConfigMap data: {template: {metadata: L}}":                                         1,
		"batch/v1 CronJob spec: {jobTemplate: {metadata: L, spec: {template: {metadata: L}}}}": 0,
		"apps/v1 StatefulSet spec: {volumeClaimTemplates: [{metadata: L}]}":                    0,
		"x/v1 Policy spec: {rules: [{pattern: {spec: {template: {metadata: L}}}}]}":            1,
	} {
		o := object(t, strings.ReplaceAll(text, ": L", ": "+labels))
		dropping(t, "*gone").Apply(o)
		got := string(emit.JSON(nil, o.Root))
		if strings.Count(got, "gone") != want || strings.Count(got, "kept") != strings.Count(text, ": L") {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestSelectorsThatNeedALabel(t *testing.T) {
	const (
		pods      = "apps/v1 Deployment spec: {template: {metadata: {labels: {k: v}}}}"
		service   = "v1 Service metadata: {labels: {k: v}}"
		namespace = "v1 Namespace metadata: {labels: {k: v}}"
	)
	all := []string{pods, service, namespace}
	// Each selector, and the objects whose label it needs.
	for selector, needed := range map[string][]string{
		"v1 Service spec: {selector: {k: v}}":                                                              {pods},
		"v1 Service spec: {selector: {k: other}}":                                                          nil,
		"v1 Pod spec: {nodeSelector: {k: v}}":                                                              nil,
		"v1 Pod spec: {affinity: {nodeAffinity: {p: [{preference: {matchExpressions: [{key: k}]}}]}}}":     nil,
		"v1 Pod spec: {affinity: {podAffinity: {r: [{labelSelector: {matchLabels: {k: v}}}]}}}":            {pods},
		"v1 Pod spec: {topologySpreadConstraints: [{matchLabelKeys: [k]}]}":                                {pods},
		"policy/v1 PodDisruptionBudget spec: {selector: {matchExpressions: [{key: k, operator: Exists}]}}": {pods},
		"policy/v1 PodDisruptionBudget spec: {selector: {matchExpressions: [{key: k, values: [u, v]}]}}":   {pods},
		"networking.k8s.io/v1 NetworkPolicy spec: {from: [{namespaceSelector: {matchLabels: {k: v}}}]}":    {namespace},
		"x/v1 ServiceMonitor spec: {selector: {matchLabels: {k: v}}}":                                      all,
		"x/v1 Sidecar spec: {workloadSelector: {labels: {k: v}}}":                                          all,
	} {
		for _, labelled := range all {
			for _, order := range [][]string{{selector, labelled}, {labelled, selector}} {
				e := dropping(t, "k")
				first := e.Record(e.Apply(object(t, order[0])))
				second := e.Record(e.Apply(object(t, order[1])))
				if first != nil || (second != nil) != slices.Contains(needed, labelled) {
					t.Errorf("%q: got %v, then %v", order, first, second)
				}
			}
		}
	}
}
