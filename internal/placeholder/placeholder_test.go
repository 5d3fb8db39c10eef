package placeholder

import "testing"

func TestRewritingMovesNothing(t *testing.T) {
	for text, want := range map[string]string{
		"a: [${A}, {b: ${B:=c, d}}]\n": "a: [$(A), {b: $(B_=c__d)}]\n",
		"a: ${A:-${B}}\n  ${C}\r\nb":   "a: $(A_-$(B))\n      \r\nb",
		"a: @AB@\nb: {CD}.1\nc: {EF}":  "a: $AB@\nb: $CD_.1\nc: {EF}",
		"a: {b: $c}":                   "a: {b: $c}",
	} {
		if got := string(Rewrite([]byte(text))); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
		if MayBreakSyntax([]byte(text)) != (text != want) {
			t.Errorf("the quick test is wrong about %q", text)
		}
	}
}
