package inspect

import (
	"fmt"
	"strings"
	"testing"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
)

func TestWhichLinesACommentCovers(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1 #\t@ syntax,helm -- why\nb: 1\n":                      "1 syntax 1 helm",
		"\t# @ syntax # why\n\n # more\nb: 1\nc: 1\n":               "4 syntax",
		"# not @ syntax\na: 1 # @ helm\n":                           "2 helm",
		"a: '# @ syntax'\nb: '@ a\n  # @ syntax' \nc: 1 # @ helm\n": "4 helm",
		"a: | # @ helm\n  # @ syntax\n  b\n":                        "1 helm",
		"a: > # @ helm\n  # @ syntax\n  # @ syntax\n  b\n":          "1 helm",
		"patch: |\n  # @ syntax\n  b\n":                             "3 syntax",
		"a: &a '# @ syntax'\nb: *a # @ helm\n":                      "2 helm",
		"a: 1 # @\n":                                                "f:1:8: yamlsplit:ignore: name the rule to ignore",
	} {
		o := render.Parse("f", []byte(strings.ReplaceAll(text, "@", ignoreWord)), render.Reading{}).Objects[0]
		ignored, err := ignoreComments(o)
		var got []string
		for _, each := range ignored {
			got = append(got, fmt.Sprint(each.line, " ", each.rule))
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestWhichFindingsAtOnePlaceAreAllShown(t *testing.T) {
	for _, c := range []struct {
		first, second problem.Problem
		want          int
	}{
		{problem.Problem{}, problem.Problem{}, 1},
		{problem.Problem{}, problem.Problem{Message: "b"}, 2},
		{problem.Problem{Build: "a"}, problem.Problem{Message: "b"}, 1},
		{problem.Problem{}, problem.Problem{Message: "b", Build: "a"}, 1},
		{problem.Problem{}, problem.Problem{Message: "b", Build: "a", Traits: problem.InRemoteChart}, 2},
		{problem.Problem{Rule: "missing-path"}, problem.Problem{Rule: "missing-path", Message: "b", Build: "a"}, 2},
	} {
		if got := new(Pass).Sorted([]*problem.Problem{&c.first, &c.second}); len(got) != c.want {
			t.Errorf("%+v: got %d", c, len(got))
		}
	}
}

func TestALongNameIsCutBetweenLetters(t *testing.T) {
	name := strings.Repeat("a", 699)
	for end, want := range map[string]string{"b": "b", "bc": "b...", "é": "..."} {
		p := new(Pass).Sorted([]*problem.Problem{{Key: name + end, Source: name + end}})[0]
		if p.Key != name+want || p.Source != p.Key {
			t.Errorf("%s ends in %s", end, p.Key[len(name):])
		}
	}
}

func TestOnlyAnErrorAboutUnreadInputCannotBeTurnedOff(t *testing.T) {
	unread := problem.New(problem.Place{}, "", "").Under(problem.Syntax, problem.Unread)
	if pass := new(Pass); !pass.IsOn(unread, false) || unread.Hint != "" || !pass.IsOn(unread, true) ||
		pass.IsOn(unread.AsWarning(), true) {
		t.Error(unread.Hint)
	}
}
