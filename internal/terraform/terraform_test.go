package terraform

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

func inputOf(text string) *pipeline.Options {
	return &pipeline.Options{
		Sources:         []pipeline.Source{pipeline.FromReader("f", strings.NewReader(text))},
		MaxDocumentSize: 1 << 24, Workers: 2, Namespace: "shop",
		Warn: func(*problem.Problem) {}, Progress: func(int) {},
	}
}

// entryOf returns the entry of the object named "a".
func entryOf(t *testing.T, text string) *Entry {
	t.Helper()
	g, err := Options{}.Groups(inputOf(text))
	if err != nil {
		t.Fatal(err)
	}
	entries := slices.Concat(g.First, g.Secrets, g.Main, g.Custom)
	return entries[slices.IndexFunc(entries, func(e *Entry) bool { return e.id.Name == "a" })]
}

func objectText(apiVersion, kind, fields string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: a}, %s}\n", apiVersion, kind, fields)
}

const gadgetCRD = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.org}
spec:
  group: example.org
  names: {kind: Gadget}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            status: {default: {phase: New}}
            spec:
              properties:
                paused: {default: false}
                limits: {default: {}, properties: {cpu: {default: 1}}}
                ports: {items: {properties: {weight: {default: 1}}}}
                pools: {additionalProperties: {properties: {size: {default: 2}}}}
`

func TestManifests(t *testing.T) {
	gadget := objectText("example.org/v1", "Gadget", "spec: {ports: [{}, {weight: 0}], pools: {p: {}}}")
	for name, c := range map[string]struct{ input, has, computes string }{
		"a target port": {
			input: objectText("v1", "Service", "spec: {ports: [{port: 80, targetPort: 0}]}"),
			has:   `"spec":{"ports":[{"port":80,"protocol":"TCP","targetPort":80}]}`,
		},
		"node ports": {
			input:    objectText("v1", "Service", "spec: {type: NodePort, ports: [{nodePort: 30001}, {}]}"),
			has:      `[{"nodePort":30001,"protocol":"TCP"},{"protocol":"TCP","nodePort":0}]`,
			computes: "spec.ports",
		},
		"no rolling update with Recreate": {
			input:    objectText("apps/v1", "Deployment", "spec: {strategy: {type: Recreate}}"),
			has:      `"spec":{"strategy":{"type":"Recreate"}}`,
			computes: "spec.template.metadata.annotations",
		},
		"the two names of a ServiceAccount": {
			input: objectText("v1", "PodTemplate", "template: {spec: {serviceAccount: old, serviceAccountName: new}}"),
			has:   `{"serviceAccountName":"new","serviceAccount":"new"}`,
		},
		"a LimitRange": {
			input: objectText("v1", "LimitRange",
				"spec: {limits: [{type: Container, max: {a: 2}, min: {a: 1, b: 1}}]}"),
			has: `"default":{"a":"2"},"defaultRequest":{"a":"2","b":"1"}`,
		},
		"a time": {
			input: objectText("coordination.k8s.io/v1", "Lease",
				`spec: {renewTime: "2025-01-01T02:00:00.000000+02:00"}`),
			has: `"2025-01-01T00:00:00.000000Z"`,
		},
		"a Pod with volumes": {
			input:    objectText("v1", "Pod", "spec: {volumes: [{name: v}]}"),
			has:      `[{"name":"v"},{"name":"kube-api-access-token",`,
			computes: "spec",
		},
		"a Job": {
			input:    objectText("batch/v1", "Job", "spec: {}"),
			has:      `"finalizers":["foregroundDeletion"]`,
			computes: "spec.template.metadata.labels metadata.finalizers",
		},
		"a custom resource before its CRD": {
			input: gadget + gadgetCRD,
			has:   `"spec":{"ports":[{"weight":1},{"weight":0}],"pools":{"p":{"size":2}},"limits":{"cpu":1}}}`,
		},
		"a custom resource with no CRD": {input: gadget, has: `"ports":[{},`, computes: "spec"},
		"a null in an enum": {
			input: objectText("apiextensions.k8s.io/v1", "CustomResourceDefinition",
				"spec: {versions: [{schema: {openAPIV3Schema: {properties: {enum: {enum: [b, null]}}}}}]}"),
			has: `"properties":{"enum":{"enum":["b"]}}`,
		},
		"a bare Pod with a volume": {
			input:    objectText("v1", "Pod", "spec: {volumes: [{name: a}]}"),
			has:      `"serviceAccountName":"default"`,
			computes: "spec",
		},
		"an annotation that a controller rewrites": {
			input: `{apiVersion: v1, kind: ConfigMap,
  metadata: {name: a, annotations: {deployment.kubernetes.io/revision: "5", b: c}}}`,
			has: `"annotations":{"b":"c"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := entryOf(t, c.input)
			if !strings.Contains(string(e.Manifest), c.has) || e.Inexact != "" {
				t.Errorf("the manifest is %s, and inexact is %q", e.Manifest, e.Inexact)
			}
			if got := strings.Join(e.ComputedFields[2:], " "); got != c.computes {
				t.Errorf("it computes %q", got)
			}
		})
	}
}

func TestTheTableOfDefaultsNamesRealFields(t *testing.T) {
	types := map[string]*schema.Type{}
	var gather func(*schema.Type)
	gather = func(found *schema.Type) {
		if found.Elem != nil {
			gather(found.Elem)
		}
		if found.Shape == schema.Struct && types[found.Name] == nil {
			types[found.Name] = found
			for _, field := range found.Fields {
				gather(field.Type)
			}
		}
	}
	for kind := range strings.FieldsSeq(`v1:Service v1:Endpoints v1:LimitRange apps/v1:Deployment apps/v1:DaemonSet
		apps/v1:StatefulSet batch/v1:Job discovery.k8s.io/v1:EndpointSlice networking.k8s.io/v1:NetworkPolicy
		networking.k8s.io/v1:IngressClass autoscaling/v2:HorizontalPodAutoscaler
		rbac.authorization.k8s.io/v1:RoleBinding
		admissionregistration.k8s.io/v1:ValidatingWebhookConfiguration apiregistration.k8s.io/v1:APIService
		admissionregistration.k8s.io/v1:MutatingWebhookConfiguration apiextensions.k8s.io/v1:CustomResourceDefinition
		admissionregistration.k8s.io/v1:ValidatingAdmissionPolicy
		flowcontrol.apiserver.k8s.io/v1:PriorityLevelConfiguration`) {
		apiVersion, name, _ := strings.Cut(kind, ":")
		gather(schema.Of(apiVersion, name))
	}
	for name, rules := range defaultRules() {
		if types[name] == nil {
			t.Errorf("there is no type %s", name)
			continue
		}
		for _, rule := range rules.children {
			for _, field := range slices.Concat(rule.get("set").all(), rule.get("when").all(), rule.get("copy").all()) {
				if _, known := types[name].Fields[field.key]; !known {
					t.Errorf("%s has no field %s", name, field.key)
				}
			}
		}
	}
}

func TestADaemonSetsAnnotationChangesWithItsTemplate(t *testing.T) {
	digest := func(spec string) string {
		manifest := entryOf(t, objectText("apps/v1", "DaemonSet", "spec: "+spec)).Manifest
		return parseValue(string(manifest)).textAt("metadata", "annotations", templateDigest)
	}
	first := digest("{template: {spec: {hostname: one}}}")
	if first == digest("{template: {spec: {hostname: two}}}") {
		t.Error("another template has the same digest")
	}
	if first != digest("{minReadySeconds: 5, template: {spec: {hostname: one}}}") {
		t.Error("the same template has another digest")
	}
}

func TestAutoscaledReplicas(t *testing.T) {
	const autoscaler = `---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: h, namespace: %s},
 spec: {scaleTargetRef: {kind: Deployment, name: a}}}`
	for _, c := range []struct {
		replicas, namespace string
		ignored, kept       bool
	}{{"1", "shop", true, false}, {"3", "shop", true, true}, {"1", "other", false, true}} {
		deployment := objectText("apps/v1", "Deployment", "spec: {replicas: "+c.replicas+"}")
		e := entryOf(t, deployment+fmt.Sprintf(autoscaler, c.namespace))
		ignored := slices.Contains(e.IgnoreFields, "spec.replicas") &&
			slices.Contains(e.ComputedFields, "spec.replicas")
		if ignored != c.ignored || strings.Contains(string(e.Plain), "replicas") != c.kept {
			t.Errorf("%+v: it ignores %q in %s", c, e.IgnoreFields, e.Plain)
		}
	}
}

func TestWhatTheProviderWouldAlterIsInexact(t *testing.T) {
	for input, reason := range map[string]string{
		objectText("v1", "ConfigMap", `data: {a: "e\u0301"}`):                        "accents",
		objectText("example.org/v1", "Gadget", "spec: [1, null]"):                    "null",
		"{apiVersion: v1, kind: Secret, metadata: {name: a, finalizers: [a.org/b]}}": "finalizers",
	} {
		if e := entryOf(t, input); !strings.Contains(e.Inexact, reason) {
			t.Errorf("%s: inexact is %q", input, e.Inexact)
		}
	}
}

func TestControlCharactersAreRefusedOutsideBase64(t *testing.T) {
	_, err := Options{}.Groups(inputOf(objectText("v1", "ConfigMap", `data: {a: "one\Ntwo"}`)))
	if err == nil || !strings.Contains(err.Error(), "control character") {
		t.Errorf("the error is %v", err)
	}
	entryOf(t, objectText("v1", "Secret", `stringData: {a: "one\Ntwo"}`))
}

func TestProtectedTextSurvivesComposing(t *testing.T) {
	for _, text := range []string{"é", "e\u0301", "\n\u0301", "\u212B", "\u1100\u1161", "😀e\u0301", "\U0001D15E"} {
		encoded, _ := json.Marshal(text)
		var decoded string
		if err := json.Unmarshal(norm.NFC.Bytes(Protect(encoded)), &decoded); err != nil || decoded != text {
			t.Errorf("%+q comes back as %+q (%v)", text, decoded, err)
		}
	}
}

func TestGrowthIsBounded(t *testing.T) {
	aliased := "{apiVersion: example.org/v1, kind: Gadget, metadata: {name: g%d}, a: &a " + strings.Repeat("x", 10000) +
		", b: [" + strings.Repeat("*a, ", 90) + "]}\n---\n"
	var many strings.Builder
	for i := range 60 {
		fmt.Fprintf(&many, aliased, i)
	}
	containers := "template: {spec: {containers: [" + strings.Repeat("{}, ", 50000) + "]}}"
	for input, want := range map[string]string{
		many.String(): "aliases",
		objectText("v1", "PodTemplate", containers):                                "over 3 MiB",
		objectText("v1", "ConfigMap", "data: {a: "+strings.Repeat("x", 4<<20)+"}"): "over 3 MiB",
	} {
		if _, err := (Options{}).Groups(inputOf(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: %v", input, err)
		}
	}
}
