package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"yamlsplit/internal/output/report"
)

func TestMain(m *testing.M) {
	commands := map[string]func(){"yamlsplit": main}
	standInForHelm(commands)
	testscript.Main(m, commands)
}

// TestScripts runs testdata/script. There, "exits N ARGS..." runs yamlsplit and expects that exit code.
func TestScripts(t *testing.T) {
	exits := func(ts *testscript.TestScript, _ bool, args []string) {
		code, err := 0, ts.Exec("yamlsplit", args[1:]...)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			code = exit.ExitCode()
		} else {
			ts.Check(err)
		}
		if strconv.Itoa(code) != args[0] {
			ts.Fatalf("exit %d, want %s", code, args[0])
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:  "../../testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv(answersVariable, os.Getenv(answersVariable))
			env.Setenv(recordedVariable, os.Getenv(recordedVariable))
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "real-helm" {
				return false, errors.New("unknown condition " + name)
			}
			return !lacksHelm([]string{"--helm"}), nil
		},
	})
}

type outcome struct {
	code           int
	stdout, stderr string
}

// invoke runs the command in this process.
func invoke(stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	code := newApp(strings.NewReader(stdin), &stdout, &stderr).run(args)
	return outcome{code, stdout.String(), stderr.String()}
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{stdin: stdin, stdout: stdout, console: &report.Console{Out: stderr}}
}

func configMap(name string) string {
	return "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}
