//go:build unix

package helm

import (
	"os/exec"
	"syscall"
)

// endWithChildren has a cancelled command take its children with it. A version manager's "helm" is a script.
func endWithChildren(command *exec.Cmd) {
	command.SysProcAttr = ownGroup()
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
