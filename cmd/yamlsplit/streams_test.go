package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

var everyOutput = [][]string{
	{"to-json"}, {"to-json", "--format", "array"}, {"to-json", "--format", "map", "--pretty"}, {"to-json", "--format",
		"terraform", "-n", "a"},
	{"keys"}, {"keys", "--wide"}, {"split", "--stdout"}, {"check"}, {"check", "--format", "json"}, {"check", "--format",
		"github"}, {"check", "--format", "sarif"},
}

func TestADocumentComesOutWhileStdinIsOpen(t *testing.T) {
	for _, args := range [][]string{{"to-json"}, {"keys"}, {"split", "--stdout"}} {
		stdin, feed := io.Pipe()
		result, stdout := io.Pipe()
		done := make(chan int)
		go func() { done <- newApp(stdin, stdout, io.Discard).run(args) }()
		lines := bufio.NewScanner(result)
		for _, name := range []string{"first", "second"} {
			fmt.Fprint(feed, strings.TrimPrefix(configMap(name), "---\n")+"---\n")
			for lines.Scan() && !strings.Contains(lines.Text(), name) { // blocks for good if the output is held back
				continue
			}
		}
		feed.Close()
		if <-done != exitDone {
			t.Errorf("%v failed", args)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAFailedWriteIsAnError(t *testing.T) {
	const deprecated = "{apiVersion: v1, kind: Endpoints, metadata: {name: a}}" // so that check writes too
	for _, args := range everyOutput {
		var stderr bytes.Buffer
		if code := newApp(strings.NewReader(deprecated), fullDisk{}, &stderr).run(args); code != exitTrouble ||
			!strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%v: exit %d, %s", args, code, &stderr)
		}
	}
}

func TestAnyNumberOfWorkersGivesTheSame(t *testing.T) {
	g := testkit.NewGenerator(8)
	var stream strings.Builder
	for i := range 1500 {
		stream.WriteString(configMap(fmt.Sprint("n", i)) + "data:\n  tagged: !x 1\n  padding: " +
			strings.Repeat("x", g.IntN(600)) + "\n")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, input := range []string{stream.String(), stream.String() + "---\na: b: c\n" + stream.String()} {
		for _, args := range everyOutput {
			runtime.GOMAXPROCS(1)
			want := invoke(input, args...)
			if runtime.GOMAXPROCS(6); invoke(input, args...) != want || len(want.stderr)+len(want.stdout) == 0 {
				t.Errorf("%v differs", args)
			}
		}
	}
}

func TestTheItemsOfALargeListKeepTheirOrderAndLines(t *testing.T) {
	var list strings.Builder
	list.WriteString("kind: List\nitems:\n")
	for i := range 2500 {
		fmt.Fprintf(&list, "- {apiVersion: v1, kind: Secret, metadata: {name: n%d}, type: %s}\n", i,
			strings.Repeat("x", 2000))
	}
	keys := testkit.Lines[finding](t, []byte(invoke(list.String(), "keys", "--json").stdout))
	for i, got := range keys {
		if got.Key != fmt.Sprint("Secret/n", i) || got.Line != i+3 {
			t.Fatalf("item %d is %+v", i, got)
		}
	}
	if len(keys) != 2500 {
		t.Errorf("%d items", len(keys))
	}
}

func TestSavedFormsGiveTheSame(t *testing.T) {
	clean := string(testkit.Read(t, "../../testdata/shop.yaml")) + "---\nnote: |\n  привет, 世界\n  end\n"
	forms := map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n",
			"\r"), "mixed": strings.Replace(clean, "\n", "\r\n", 13),
		"no last newline": strings.TrimSuffix(clean, "\n"), "BOM": "\uFEFF" + clean,
	}
	want := invoke(clean, "to-json")
	for name, text := range forms {
		if got := invoke(text, "to-json"); got != want ||
			invoke(invoke(text, "split", "--stdout").stdout, "to-json") != want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestInputNeverReachesATerminalRaw(t *testing.T) {
	input := configMap(`"a\e[2J\u009b\n::error::x"`) + "\"\\e]0;x\": 1\n---\n# Source: \u009b2J\n\u009b: b: c\n"
	for _, args := range everyOutput {
		if got := invoke(input, args...); args[0] != "split" &&
			(strings.ContainsAny(got.stdout+got.stderr, "\x1B\u009B") || strings.Contains(got.stdout, "\n::error::x")) {
			t.Errorf("%v: %#v", args, got)
		}
	}
}

func TestTerminals(t *testing.T) {
	var stdout, stderr bytes.Buffer
	a := newApp(nil, &stdout, &stderr)
	a.stdinIsTerminal = true
	if a.run([]string{"keys"}) != exitTrouble || !strings.Contains(stderr.String(), "no input") {
		t.Errorf("with no input: %s", &stderr)
	}
	a = newApp(strings.NewReader(configMap("a-name-that-is-long")), &stdout, &stderr)
	a.columns = 40
	if a.run([]string{"keys", "--wide"}); !strings.HasSuffix(stdout.String(),
		"\nConfigMap/a-name-that-is-long\n    v1  80 B  <stdin>:2\n") {
		t.Errorf("on a narrow screen: %s", &stdout)
	}
}
