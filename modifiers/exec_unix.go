//go:build unix

package modifiers

import (
	"os/exec"
	"syscall"
)

// killWithChildren makes a timeout end what a script has started, too.
func killWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
