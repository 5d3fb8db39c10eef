package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"yamlsplit/internal/testkit"
)

// Where there is no Helm, this program stands in for "helm template", and repeats the answers in testdata/helm.
// An answer is found by all that Helm is given: the flags, the values and the chart's files.

const (
	answersVariable  = "HELM_ANSWERS"   // the folder of the answers
	recordedVariable = "HELM_TO_RECORD" // a real Helm, whose answers are to be written there

	howToRecord = "with no helm on the PATH, remove testdata/helm and run " +
		recordedVariable + "=$PWD/.tools/e2e/bin/helm go test -count 1 ./cmd/yamlsplit"
)

// replaysHelm is set if the helm on the PATH is replayHelm.
var replaysHelm bool

// standInForHelm adds replayHelm to the commands, unless there is a real Helm.
func standInForHelm(commands map[string]func()) {
	switch filepath.Base(os.Args[0]) {
	case "yamlsplit":
		return
	case "helm":
	default:
		if _, err := exec.LookPath("helm"); err == nil || runtime.GOOS == "windows" {
			return
		}
		replaysHelm = os.Setenv(answersVariable, filepath.Join(testkit.Root(), "testdata", "helm")) == nil
	}
	commands["helm"] = func() {
		if err := replayHelm(os.Args[1:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

// lacksHelm reports whether a command needs a real Helm, and there is none. TestCharts in e2e runs such tests with one.
func lacksHelm(args []string) bool {
	return lacksAnswers(args) || replaysHelm && slices.Contains(args, "--helm")
}

// lacksAnswers is like lacksHelm, for a command whose answers are recorded.
func lacksAnswers(args []string) bool {
	_, err := exec.LookPath("helm")
	return err != nil && slices.Contains(args, "--helm")
}

func replayHelm(args []string) error {
	folder := filepath.Dir(args[len(args)-1]) // which has the chart and the values
	digest := sha256.New()
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(folder, name))
		fmt.Fprintf(digest, "%q %q\n", name, text)
		return err
	})
	if err != nil {
		return err
	}
	// The built-in APIs are many, and change with each release of Kubernetes.
	command := strings.Join(slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return strings.Contains(arg, ",apps/v1/ControllerRevision,")
	}), " ")
	command = "helm " + strings.ReplaceAll(command, folder+"/", "") + "\n"
	fmt.Fprint(digest, command)
	path := filepath.Join(os.Getenv(answersVariable), fmt.Sprintf("%.6x.txtar", digest.Sum(nil)))
	if helm := os.Getenv(recordedVariable); helm != "" {
		if err := recordAnswer(exec.Command(helm, args...), command, folder, path); err != nil {
			return err
		}
	}
	answer, err := txtar.ParseFile(path)
	if err != nil {
		return errors.New("no answer is recorded; " + howToRecord)
	}
	if _, err := os.Stdout.Write(answer.Files[0].Data); err != nil || len(answer.Files) == 1 {
		return err
	}
	return errors.New(strings.ReplaceAll(string(answer.Files[1].Data), "$FOLDER", folder))
}

// recordAnswer keeps stderr only if Helm fails.
func recordAnswer(helm *exec.Cmd, command, folder, path string) error {
	stdout, err := helm.Output()
	answer := &txtar.Archive{Comment: []byte(command), Files: []txtar.File{{Name: "stdout", Data: stdout}}}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		_, message, _ := bytes.Cut(exit.Stderr, []byte("Error: ")) // the lines before it have times
		message = bytes.ReplaceAll(message, []byte(folder), []byte("$FOLDER"))
		answer.Files = append(answer.Files, txtar.File{Name: "stderr", Data: append([]byte("Error: "), message...)})
	} else if err != nil {
		return err
	}
	staged := fmt.Sprint(path, os.Getpid()) // another test may be reading the same answer
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(staged, txtar.Format(answer), 0o666),
		os.Rename(staged, path))
}
