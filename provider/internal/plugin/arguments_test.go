package plugin

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

func TestInvalidArgumentsAreNamed(t *testing.T) {
	w, b := newWorkspace(t), app("app", web)
	server := w.startProvider()
	for _, c := range []struct {
		block
		want string
	}{
		{b.with("yaml", nil), "exactly one of yaml and path"},
		{b.with("path", "a.yaml"), "exactly one of yaml and path"},
		{b.with("yaml", nil).with("path", ""), "Invalid path"},
		{b.with("name", ""), "Invalid name"},
		{b.with("name", "a b"), "Invalid name"},
		{b.with("namespace", "Shop"), "Invalid namespace"},
		{b.with("namespace", nil).with("create_namespace", true), "Invalid create_namespace"},
		{b.with("kubernetes_version", "new"), "Invalid kubernetes_version"},
		{b.with("disable_rules", []string{"no-such-rule"}), "Invalid disable_rules"},
		{b.with("values", arguments{"A": "a"}).with("sensitive_values", arguments{"A": "b"}), "Invalid values"},
	} {
		resp, err := server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{
			TypeName: resourceType, Config: w.encode(w.valueOf(c.arguments, w.objectType, nil)),
		})
		w.must(err)
		if w.said = ""; w.hear(resp.Diagnostics) == nil || len(resp.Diagnostics) != 1 {
			t.Errorf("want one error with %q, and got:\n%s", c.want, w.said)
		}
		w.requireSaid(c.want)
	}
}

func TestAPlanRefusesFaultyInput(t *testing.T) {
	w := newWorkspace(t)
	w.refuses(app("app", web).with("values", arguments{"A": nil}))
	w.requireSaid("The value for ${A} is null")
	w.refuses(app("app", web).with("ignore_fields", arguments{"*": []string{"spec["}}))
	w.requireSaid("ignore_fields: ")
	w.refuses(app("app", secret("a")).with("keep_secrets", arguments{secretKey: []string{"token"}}))
	w.requireSaid(`keep_secrets names "token" in ` + secretKey)

	misspelt := app("app", "# Source: c/templates/web.yaml\n"+edited(web, "spec: {sel", "spec: {replica: 1, sel"))
	w.refuses(misspelt)
	w.requireSaid("The manifests have 1 error", webKey+": ", "[unknown-field]",
		"\nTemplate: c/templates/web.yaml", "\nHint: did you mean")
	w.plan(misspelt.with("disable_rules", []string{"unknown-field"}))

	var faulty []string
	for i := range mostListed + 2 {
		faulty = append(faulty, configMap(fmt.Sprint("A", i)))
	}
	w.refuses(app("app", faulty...))
	w.requireSaid("There are 2 more.")
}

func TestASecretIsTrimmedOnRequest(t *testing.T) {
	w := newWorkspace(t)
	w.refuses(app("app", secret("word\n")))
	w.requireSaid("or set trim_secrets = true")
	w.settle(app("app", secret("word\n")).with("trim_secrets", true))
	w.requireField(secretKey, "d29yZA==", "data", "password")
}

func TestFilesThatChangeAfterThePlanAreNotApplied(t *testing.T) {
	w, path := newWorkspace(t), filepath.Join(t.TempDir(), "a.yaml")
	w.must(os.WriteFile(path, []byte(configMap("a")), 0o600))
	plan := w.plan(app("app").with("yaml", nil).with("path", path))
	w.must(os.WriteFile(path, []byte(configMap("b")), 0o600))
	if w.applyOne(w.startProvider(), plan[0], w.valueOf(plan[0].arguments, w.objectType, nil), plan[0].planned) == nil {
		t.Fatal("the apply succeeded")
	}
	w.requireSaid("the files have changed since the plan was made")
	w.requireGone("ConfigMap/shop/a", "ConfigMap/shop/b")
}

func TestTwoResourcesMayNotShareAName(t *testing.T) {
	w := newWorkspace(t)
	plan, err := w.tryPlan(app("a", configMap("a")), app("b", configMap("b")).with("name", "a"))
	if err == nil && w.tryApply(plan) == nil {
		t.Fatal("the apply succeeded")
	}
	w.requireSaid(`two resources have the name "a"`)
	w.requireGone("ConfigMap/shop/b")
}

func TestFunctions(t *testing.T) {
	w := newWorkspace(t)
	server := w.startProvider()
	call := func(name, text string) *tfprotov6.CallFunctionResponse {
		resp, err := server.CallFunction(t.Context(), &tfprotov6.CallFunctionRequest{
			Name: name, Arguments: []*tfprotov6.DynamicValue{w.encode(tftypes.NewValue(tftypes.String, text))},
		})
		w.must(err)
		return resp
	}
	decoded, err := call("decode", "a: [9007199254740993, b, true, null]\n---\n2.5").
		Result.Unmarshal(tftypes.DynamicPseudoType)
	w.must(err)
	want, err := (&tfprotov6.DynamicValue{JSON: []byte(`{"value": [{"a": [9007199254740993, "b", true, null]}, 2.5],
		"type": ["tuple", [["object", {"a": ["tuple", ["number", "string", "bool", "dynamic"]]}], "number"]]}`)}).
		Unmarshal(tftypes.DynamicPseudoType)
	if w.must(err); !decoded.Equal(want) {
		t.Errorf("decode gives %v, want %v", decoded, want)
	}

	texts, err := call("split", shop+" # ours\n---\n"+role).Result.Unmarshal(tftypes.Map{ElementType: tftypes.String})
	w.must(err)
	if byKey := attributesOf(texts); len(byKey) != 2 || !strings.Contains(byKey["Namespace/shop"].String(), "# ours") {
		t.Errorf("split gives %v", texts)
	}

	for _, name := range []string{"decode", "split"} {
		if failure := call(name, "a: 1\nb: c: d").Error; failure == nil || !strings.Contains(failure.Text, ":2:") {
			t.Errorf("%s fails with %v", name, failure)
		}
	}
}
