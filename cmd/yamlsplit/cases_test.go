package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/transcripts"
)

// userCase is a line of testdata/cases: an input on which other tools fail their users.
type userCase struct {
	Name, Input, Encoding string
	Args                  []string
	Before                map[string]string  // files to write first
	Setup                 string             // a line for the shell
	Then                  map[string]*string // files to write after that, or to delete
	Earlier               []string           // inputs to run first

	// What is expected, where given.
	Exit     anyOf
	JSON     []any // the values on stdout
	Stdout   *string
	Line     anyOf
	Mentions string             // an expression found on either stream
	Absent   string             // text found on neither
	Findings [][2]any           // rule and line
	Files    map[string]*string // all that is left, but for the record
	Count    int                // of files, with portable and distinct names
}

// anyOf is some numbers of which any will do. It is written as a number or a list.
type anyOf []int

func (l *anyOf) UnmarshalJSON(text []byte) error {
	return json.Unmarshal([]byte("["+strings.Trim(string(text), "[]")+"]"), (*[]int)(l))
}

func TestCases(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testkit.Root(), "testdata", "cases", "*.jsonl"))
	if len(files) == 0 {
		t.Fatalf("there are no cases (%v)", err)
	}
	for _, file := range files {
		area := strings.TrimSuffix(filepath.Base(file), ".jsonl")
		for _, c := range testkit.Lines[userCase](t, testkit.Read(t, file)) {
			t.Run(area+"/"+c.Name, c.run)
		}
	}
}

func (c userCase) run(t *testing.T) {
	if lacksAnswers(c.Args) {
		t.Skip("there is no helm on the PATH")
	}
	work := filepath.Join(t.TempDir(), "work") // a case may have files above it
	if err := os.Mkdir(work, 0o777); err != nil {
		t.Fatal(err)
	}
	t.Chdir(work)
	writeFiles(t, c.Before)
	if c.Setup != "" {
		shell(t, c.Setup)
	}
	for name, text := range c.Then {
		if text != nil {
			writeFiles(t, map[string]string{name: *text})
		} else if err := os.Remove(name); err != nil {
			t.Fatal(err)
		}
	}
	before := readFiles(t, ".")
	for _, input := range c.Earlier {
		invoke(input, c.Args...)
	}
	if c.Encoding == "utf-16-le" {
		c.Input, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(c.Input)
	}
	got := invoke(c.Input, c.Args...)
	if !slices.Contains(c.Exit, got.code) && (c.Exit != nil || got.code != 0) {
		t.Errorf("exit %d, want %d:\n%s%s", got.code, c.Exit, got.stdout, got.stderr)
	}
	c.checkStdout(t, got.stdout)
	c.checkMessages(t, got.stdout+got.stderr)
	c.checkFiles(t, before, readFiles(t, "."))
	if slices.Contains(c.Args, "check") && runtime.GOOS == "linux" {
		if strings.HasPrefix(got.stdout, `{"file"`) {
			got.stdout, _ = briefly(t, got.stdout)
		}
		report := strings.ReplaceAll(got.stdout+withoutAdvice(got.stderr), filepath.Dir(work), "$TOP")
		transcripts.Expect(t, "testdata/cases/reports.txtar", *update, report)
	}
}

// shell runs a line that may use git. It skips the test where there is none.
func shell(t *testing.T, line string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("the test needs sh and git")
	}
	command := exec.Command("sh", "-ec", line)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test")
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
}

type finding struct {
	Rule, Severity, Key, Source, Message string
	Line                                 int
}

func (c userCase) checkStdout(t *testing.T, stdout string) {
	if c.Stdout != nil && stdout != *c.Stdout {
		t.Errorf("stdout is %q, want %q", stdout, *c.Stdout)
	}
	if c.JSON != nil {
		if values := append([]any{}, testkit.Lines[any](t, []byte(stdout))...); !reflect.DeepEqual(values, c.JSON) {
			t.Errorf("the values are %v, want %v", values, c.JSON)
		}
	}
	if c.Findings != nil {
		var got, want []string
		for _, f := range testkit.Lines[finding](t, []byte(stdout)) {
			got = append(got, fmt.Sprintf("%s:%d", f.Rule, f.Line))
		}
		for _, f := range c.Findings {
			want = append(want, fmt.Sprintf("%s:%v", f[0], f[1]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("the findings are %v, want %v:\n%s", got, want, stdout)
		}
	}
}

func (c userCase) checkMessages(t *testing.T, output string) {
	isNamed := func(line int) bool {
		return regexp.MustCompile(fmt.Sprintf(`(<stdin>|\.yaml|\.json):%d:`, line)).MatchString(output)
	}
	if c.Line != nil && !slices.ContainsFunc(c.Line, isNamed) {
		t.Errorf("line %v is not named in:\n%s", c.Line, output)
	}
	if !regexp.MustCompile("(?i)" + c.Mentions).MatchString(output) {
		t.Errorf("/%s/ is not in:\n%s", c.Mentions, output)
	}
	if c.Absent != "" && strings.Contains(output, c.Absent) {
		t.Errorf("%q was printed in:\n%s", c.Absent, output)
	}
}

func (c userCase) checkFiles(t *testing.T, before, files map[string]string) {
	maps.DeleteFunc(files, func(name, _ string) bool { return path.Base(name) == ".yamlsplit" })
	if c.Count > 0 {
		checkPortable(t, slices.Sorted(maps.Keys(files)), c.Count)
		return
	}
	want := c.Files
	if want == nil { // the command writes none
		want = map[string]*string{}
		for name, text := range before {
			if path.Base(name) != ".yamlsplit" {
				want[name] = &text
			}
		}
	}
	if got, want := slices.Sorted(maps.Keys(files)), slices.Sorted(maps.Keys(want)); !slices.Equal(got, want) {
		t.Errorf("the files are %q, want %q", got, want)
	}
	for name, text := range want {
		if text != nil && files[name] != *text {
			t.Errorf("%s holds %q, want %q", name, files[name], *text)
		}
	}
}

func checkPortable(t *testing.T, names []string, count int) {
	portable, distinct := regexp.MustCompile(`^out/[^<>:"/\\|?*]{1,255}$`), map[string]bool{}
	for _, name := range names {
		distinct[strings.ToLower(name)] = true
		if !portable.MatchString(name) {
			t.Errorf("the name %q is not portable", name)
		}
	}
	if len(distinct) != count {
		t.Errorf("%d distinct names in %q, want %d", len(distinct), names, count)
	}
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func readFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = string(testkit.Read(t, filepath.Join(dir, name)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
