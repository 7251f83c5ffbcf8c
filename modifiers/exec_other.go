//go:build !unix

package modifiers

import "os/exec"

func killWithChildren(*exec.Cmd) {}
