package main

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A side is one of the commands that a scenario times and compares.
type side struct {
	name    string
	program program
	prepare func(*testbed, context.Context) error // not timed; may be nil
	args    func(*testbed) []string
	count   func(*testbed) (output, error)

	nights  int  // it is run so many times, a day apart
	second  bool // it finds the folder as the side before left it
	reruns  bool // it is run until it has every record
	partial bool // it may end with a partial outcome
	cliOnly bool // the library role does not understand args
}

// download harvests the site into the folder.
func download(name string, p program, flags ...string) side {
	return side{name: name, program: p, count: (*testbed).countFiles, args: func(tb *testbed) []string {
		return slices.Concat([]string{tb.command}, tb.flags("--out", tb.out), flags, tb.starts)
	}}
}

// downloadList harvests a list of the site's records into the folder.
func downloadList(name string, p program) side {
	return side{name: name, program: p, prepare: (*testbed).writeURLList, count: (*testbed).countFiles, args: func(tb *testbed) []string {
		return slices.Concat([]string{"urls"}, tb.flags("--out", tb.out, tb.input))
	}}
}

func again(first side) side {
	first.name += " again"
	first.second, first.prepare = true, nil
	return first
}

// withoutFlags harvests the site as a newcomer would.
func withoutFlags(name string, p program) side {
	return side{name: name, program: p, count: (*testbed).countFiles, args: func(tb *testbed) []string {
		return slices.Concat([]string{tb.command, "--out", tb.out}, tb.starts)
	}}
}

// weekAfter runs a side on the seven nights that follow its first.
func weekAfter(first side) side {
	first.name += " week"
	first.second, first.nights = true, 7
	return first
}

// firstAndSecond gives both runs through both the command line and the library.
func firstAndSecond(command, packages side, more ...side) []side {
	return append([]side{command, again(command), packages, again(packages)}, more...)
}

func namer(name, spec string) side { return download(name, cli, "--namer", spec) }

func modifier(spec string) side {
	name, _, _ := strings.Cut(spec, "=")
	return download(name, cli, "--modifier", spec)
}

func check(name string, p program) side {
	return side{name: name, program: p, cliOnly: true, prepare: (*testbed).writeRecords, count: (*testbed).countReported,
		args: func(tb *testbed) []string { return []string{"check", "--json", tb.out} }}
}

func publish(flags ...string) side {
	return side{name: "harvest", cliOnly: true, prepare: (*testbed).writeRecords, count: (*testbed).countPublished,
		args: func(tb *testbed) []string {
			return slices.Concat([]string{"publish", tb.command}, tb.flags(flags...), []string{tb.out}, tb.starts)
		}}
}

func untilComplete(s side) side {
	s.reruns, s.cliOnly, s.count = true, true, (*testbed).countValidFiles
	return s
}

var (
	viaCLI     = download("harvest", cli)
	viaLibrary = download("library", library)
	aiohttp    = download("aiohttp", python)

	parallelCurl = side{name: "curl", program: curl, prepare: (*testbed).writeCurlConfig, count: (*testbed).countFiles,
		args: func(tb *testbed) []string {
			return []string{"--no-progress-meter", "--fail", "--parallel", "--parallel-immediate",
				"--parallel-max", strconv.Itoa(tb.workers), "--config", tb.input}
		}}
	listing = side{name: "harvest", count: (*testbed).countLines,
		args: func(tb *testbed) []string { return slices.Concat([]string{tb.command}, tb.flags(), tb.starts) }}
	bareParse = side{name: "lxml", program: python, prepare: (*testbed).saveCatalog, count: (*testbed).countReported,
		args: func(tb *testbed) []string { return []string{"parse", tb.input} }}
)
