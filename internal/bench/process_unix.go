//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakRSS(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" { // the others count in KiB
		return peak
	}
	return peak << 10
}

func flushDisks() { syscall.Sync() }
