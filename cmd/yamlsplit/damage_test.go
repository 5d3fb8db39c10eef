package main

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

var damageRounds = flag.Int("damage", 1500, "how many damaged inputs to try")

// TestDamagedInputIsReadOrExplained also holds split to to-json: what it writes must read back the same.
func TestDamagedInputIsReadOrExplained(t *testing.T) {
	g := testkit.NewGenerator(12)
	sample := string(testkit.Read(t, "../../testdata/shop.yaml"))
	for range *damageRounds {
		input := ""
		for range 1 + g.IntN(5) {
			input += g.Pick(g.Document(), sample, configMap("a"), "kind: List\nitems:\n",
				"- {apiVersion: v1, kind: Secret, data: {a: YQo=}}\n",
				"- kind: Pod\n  apiVersion: v1\n  spec: &s {containers: [{name: a}]}\n  status: *s\n",
				"metadata: 1\n", "<<: {kind: A}\n", `{"a":[1]}`,
				"{{ x }}", "```", "\t", "\u00A0", "\uFEFF", "\u2028", "%YAML 1.2\n", "---\n", "...\n", "? a\n",
				"!t ", "# yamlsplit:ignore syntax\n", strings.Repeat(" ", 500))
		}
		if g.IntN(2) == 0 {
			input = g.Damage(input)
		}
		for _, args := range [][]string{
			{"check", "--format", "json"}, {"to-json", "--format", "terraform", "-n", "a", "--trim-secrets"},
		} {
			got := invoke(input, args...)
			if got.code != exitDone && !strings.Contains(got.stdout+got.stderr, "<stdin>") {
				t.Fatalf("%q: %v gives %+v", input, args, got)
			}
		}
		toJSON := []string{"to-json", "--schema", "kubernetes"}
		want, written := invoke(input, toJSON...), invoke(input, "split", "--stdout", "--schema", "kubernetes")
		got := invoke(written.stdout, toJSON...)
		if want.code == exitDone && written.code == exitDone &&
			!slices.Equal(distinct(got.stdout), distinct(want.stdout)) {
			t.Fatalf("%q\nis split as %q\nwhich reads as %+v\nnot %s", input, written.stdout, got, want.stdout)
		}
	}
}

// distinct allows for split keeping an identical repeat once.
func distinct(lines string) []string { return slices.Compact(slices.Sorted(strings.Lines(lines))) }
