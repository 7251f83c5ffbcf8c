package main

import (
	"context"
	"embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed *.py
var scripts embed.FS

// A program is what a side runs.
type program int

const (
	cli program = iota
	library
	python
	xarray
	curl
	baseline // another build of harvest
)

// programs holds the first words of each command that this machine can run.
type programs map[program][]string

// findPrograms builds harvest in dir and looks for the peers.
func findPrograms(ctx context.Context, dir, interpreter string, notices io.Writer) (programs, error) {
	binary := filepath.Join(dir, "harvest.exe") // Windows needs the ending, and the others ignore it
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/harvest/harvest/cmd/harvest")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building harvest: %w\n%s", err, output)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	found := programs{cli: {binary}, library: {self, libraryRole}}

	if exec.CommandContext(ctx, "curl", "--parallel", "--version").Run() == nil {
		found[curl] = []string{"curl"}
	}
	if err := os.CopyFS(dir, scripts); err != nil {
		return nil, err
	}
	if exec.CommandContext(ctx, interpreter, "-c", "import xarray, netCDF4, lxml.etree").Run() == nil {
		found[xarray] = []string{interpreter, filepath.Join(dir, "xarray_peer.py")}
	}
	if err := exec.CommandContext(ctx, interpreter, "-c", "import aiohttp, lxml.etree, owslib.csw").Run(); err != nil {
		fmt.Fprintf(notices, "Running without the Python peers: %q cannot import aiohttp, lxml and owslib (%v). To get them, run\n"+
			"  micromamba create -p DIR -c conda-forge python=3.11 aiohttp lxml owslib xarray netcdf4\n"+
			"and pass -python DIR/bin/python.\n", interpreter, err)
		return found, nil
	}
	found[python] = []string{interpreter, filepath.Join(dir, "peers.py")}
	return found, nil
}
