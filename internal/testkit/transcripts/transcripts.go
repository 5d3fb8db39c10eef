// Package transcripts runs the tests that are written as a tree of files, with commands and their whole output.
//
// A transcript is a txtar archive. Each paragraph of its head is a case, and begins in a fresh copy of the files. A
// line that starts with "#" says what the case shows, one with "$ " is a command, and the others are what the command
// above them prints, less its empty lines. A paragraph with no command is a comment.
package transcripts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"yamlsplit/internal/testkit"
)

// Commands are those that run in the test's own process, by name. The shell runs any other, which must succeed.
type Commands map[string]func(t *testing.T, args []string) (output string)

// Run runs the transcripts that a pattern matches. With update, it writes the output into them instead of comparing.
func Run(t *testing.T, pattern string, update bool, commands Commands) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Root(), pattern))
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	for _, path := range paths {
		archive := txtar.Parse(testkit.Read(t, path))
		cases := strings.Split(strings.TrimSpace(string(archive.Comment)), "\n\n")
		for i, want := range cases {
			if !strings.Contains("\n"+want, "\n$ ") || testing.Short() && i%5 != 1 {
				continue
			}
			t.Run(fmt.Sprintf("%s/%d", filepath.Base(path), i), func(t *testing.T) {
				if cases[i] = commands.replay(t, want, archive.Files); cases[i] != want && !update {
					t.Errorf("got:\n%s\n\nwant:\n%s", cases[i], want)
				}
			})
		}
		if update {
			archive.Comment = []byte(strings.Join(cases, "\n\n") + "\n\n")
			if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// replay returns a case with the output that its commands give now.
func (c Commands) replay(t *testing.T, written string, files []txtar.File) string {
	if runtime.GOOS != "linux" {
		t.Skip("the cases need GNU sed, and slashes in paths")
	}
	folder := filepath.Join(t.TempDir(), "work")
	if err := txtar.Write(&txtar.Archive{Files: files}, folder); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	var lines []string
	for line := range strings.SplitSeq(written, "\n") {
		command, isCommand := strings.CutPrefix(line, "$ ")
		if isCommand || strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
		if isCommand {
			output := strings.ReplaceAll(c.run(t, command), folder, "$WORK")
			lines = append(lines, strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })...)
		}
	}
	return strings.Join(lines, "\n")
}

func (c Commands) run(t *testing.T, command string) string {
	if words := strings.Fields(command); c[words[0]] != nil {
		return c[words[0]](t, words[1:])
	}
	shell := exec.Command("sh", "-ec", command)
	shell.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test")
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}
