package helm

import "os/exec"

// endWithChildren leaves a command as it is. Windows sends Ctrl-C to every process of a console.
func endWithChildren(*exec.Cmd) {}

func limitMemory(int) {}
