package main

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A side is one timed command of a scenario.
type side struct {
	name    string
	program program
	prepare func(*stage, context.Context) error // not timed; may be nil
	args    func(*stage) []string
	count   func(*stage) (output, error)

	second   bool // it finds the folder as the side before left it
	persists bool // it is run until it has every record
	cliOnly  bool // the library role does not understand args
}

// download harvests the site into the folder.
func download(name string, p program, flags ...string) side {
	return side{name: name, program: p, count: (*stage).countFiles, args: func(st *stage) []string {
		return slices.Concat([]string{st.command}, st.flags("--out", st.out), flags, st.starts)
	}}
}

// downloadList harvests a list of the site's records into the folder.
func downloadList(name string, p program) side {
	return side{name: name, program: p, prepare: (*stage).writeURLList, count: (*stage).countFiles, args: func(st *stage) []string {
		return slices.Concat([]string{"urls"}, st.flags("--out", st.out, st.input))
	}}
}

func again(first side) side {
	first.name += " again"
	first.second, first.prepare = true, nil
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
	return side{name: name, program: p, cliOnly: true, prepare: (*stage).writeRecords, count: (*stage).countReported,
		args: func(st *stage) []string { return []string{"check", "--json", st.out} }}
}

func publish(flags ...string) side {
	return side{name: "harvest", cliOnly: true, prepare: (*stage).writeRecords, count: (*stage).countPublished,
		args: func(st *stage) []string {
			return slices.Concat([]string{"publish", st.command}, st.flags(flags...), []string{st.out}, st.starts)
		}}
}

func untilComplete(s side) side {
	s.persists, s.cliOnly, s.count = true, true, (*stage).countSoundFiles
	return s
}

var (
	viaCLI     = download("harvest", cli)
	viaLibrary = download("library", library)
	aiohttp    = download("aiohttp", python)

	parallelCurl = side{name: "curl", program: curl, prepare: (*stage).writeCurlConfig, count: (*stage).countFiles,
		args: func(st *stage) []string {
			return []string{"--no-progress-meter", "--fail", "--parallel", "--parallel-immediate",
				"--parallel-max", strconv.Itoa(st.workers), "--config", st.input}
		}}
	listing = side{name: "harvest", count: (*stage).countLines,
		args: func(st *stage) []string { return slices.Concat([]string{st.command}, st.flags(), st.starts) }}
	bareParse = side{name: "lxml", program: python, prepare: (*stage).saveCatalog, count: (*stage).countReported,
		args: func(st *stage) []string { return []string{"parse", st.input} }}
)
