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

func TestEachMarkIsFound(t *testing.T) {
	for _, mark := range []string{
		"<your-domain>", "<%= host %>", "((name))", "{name}", "[PROJECT_ID]", "__TAG__", "$$TAG$$", "%TAG%", "@TAG@",
		"PLACEHOLDER", "CHANGE_ME", "REPLACE-WITH", "TOBEREPLACED", "YOUR_KEY", "...", "goes here",
	} {
		if !IsMarked("a " + mark + " b") {
			t.Errorf("%q is not taken for a mark", mark)
		}
	}
	for _, plain := range []string{"", "web-1", "a < b", "(name)", "[0]", "50%", "a@b.example", "a..b", "changeme"} {
		if IsMarked(plain) {
			t.Errorf("%q is taken for a mark", plain)
		}
	}
}
