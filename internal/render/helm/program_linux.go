package helm

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// ownGroup also has the process end with this one, even if this one is killed.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// limitMemory is for a download without end, which Helm would keep in memory.
func limitMemory(pid int) {
	const most = 4 << 30
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_DATA, &limit) == nil && limit.Cur > most {
		limit.Cur = most
		_ = unix.Prlimit(pid, unix.RLIMIT_DATA, &limit, nil) // the process may have ended
	}
}
