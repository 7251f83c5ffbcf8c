package main

import (
	"slices"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/sample"
)

// A scenario runs its sides against one site.
type scenario struct {
	name    string
	site    site
	sides   []side
	targets []target
}

// key returns the name under which a side's results are kept.
func (s scenario) key(side string) string {
	if strings.Contains(side, "/") {
		return side
	}
	return s.name + "/" + side
}

// hasRatio reports whether the table of ratios needs the scenario.
func (s scenario) hasRatio() bool {
	return slices.ContainsFunc(s.targets, func(t target) bool { return t.work != "" })
}

// withBaseline also gives each side of the command line to another build.
func (s scenario) withBaseline() scenario {
	own := s.sides
	s.sides, s.targets = slices.Clone(own), slices.Clone(s.targets)
	for _, other := range own {
		if name := other.name; other.program == cli {
			other.name, other.program = "baseline of "+name, baseline
			s.sides, s.targets = append(s.sides, other), append(s.targets, ratioAtMost(1.05, wall, name, other.name))
		}
	}
	return s
}

const (
	kB      = 1000
	mB      = 1000 * kB
	latency = 50 * time.Millisecond
)

func twiceThePeer(work string) []target {
	return []target{timesAsFast(2, "harvest", "aiohttp").shownAs(work)}
}

var scenarios = []scenario{
	editedScenario, defaultScenario, xpathScenario,
	{
		name:  "thredds",
		site:  asServed(site{groups: 20, each: 500, size: 55 * kB}),
		sides: firstAndSecond(viaCLI, viaLibrary, aiohttp, parallelCurl),
		targets: []target{
			timesAsFast(2.5, "harvest", "aiohttp").shownAs("55 KB records, unedited"), atMost(150, memory, "harvest"),
			timesAsFast(20, "harvest again", "aiohttp").shownAs("The same, second run"), atMost(0, written, "harvest again"),
		},
	},
	shape("gzip", "55 KB records, compressed", site{groups: 10, each: 300, size: 55 * kB, gzip: true}),
	shape("tls", "55 KB records over TLS", site{groups: 10, each: 300, size: 55 * kB, tls: true}),
	shape("large", "5 MB records", site{groups: 1, each: 50, size: 5 * mB}),
	shape("small", "6 KB records, 500 to a catalog", site{groups: 20, each: 500}),
	shape("flat", "6 KB records, one catalog", site{groups: 1, each: 20_000}),
	shape("deep", "6 KB records, a chain of 60 catalogs", site{groups: 60, each: 50, deep: true}),
	shape("tiny-catalogs", "6 KB records, a catalog for each", site{groups: 10_000, each: 1}),
	weekScenario,
	{
		name:    "latency",
		site:    asServed(site{groups: 10, each: 200, size: 55 * kB, latency: latency}),
		sides:   []side{viaCLI, aiohttp},
		targets: []target{atMost(1.05, overFloor, "harvest")},
	},
	{
		name:  "second-run",
		site:  asServed(site{groups: 10, each: 50, size: 55 * kB, latency: latency}),
		sides: []side{viaCLI, again(viaCLI), aiohttp},
		targets: []target{
			timesAsFast(1, "harvest", "aiohttp").shownAs("THREDDS at 50 ms, first run"),
			timesAsFast(12, "harvest again", "aiohttp").shownAs("The same, second run"),
			atMost(25, requests, "harvest again"), atMost(0, written, "harvest again"),
		},
	},
	{
		name:    "catalog",
		site:    site{software: thredds, groups: 1, each: 510_000, workers: 8}, // 100 MB
		sides:   []side{listing, bareParse},
		targets: []target{ratioAtMost(3, wall, "harvest", "lxml"), atMost(300, memory, "harvest")},
	},

	buildScenario, seriesScenario,

	geoNetworkScenario("geonetwork-3", "", sample.GeoNetwork312),
	geoNetworkScenario("geonetwork-4", "GeoNetwork 4 at 50 ms", sample.GeoNetwork44),
	{
		name:    "csw",
		site:    site{software: filled(emptyPycsw), groups: 1, each: 2000, size: 20 * kB, workers: 4, latency: latency},
		sides:   firstAndSecond(viaCLI, viaLibrary, download("owslib", python)),
		targets: []target{timesAsFast(2, "harvest", "owslib").shownAs("CSW at 50 ms")},
	},
	{
		name:    "waf",
		site:    site{software: waf, groups: 10, each: 300, size: 55 * kB, workers: 8},
		sides:   firstAndSecond(viaCLI, viaLibrary, aiohttp),
		targets: twiceThePeer("A web folder"),
	},
	{
		name:    "urls",
		site:    site{software: thredds, groups: 10, each: 300, size: 55 * kB, workers: 8},
		sides:   firstAndSecond(downloadList("harvest", cli), downloadList("library", library), downloadList("aiohttp", python)),
		targets: twiceThePeer(""),
	},

	{
		name:    "rewrap",
		site:    site{software: waf, groups: 10, each: 500, size: 55 * kB, workers: 8},
		sides:   []side{viaCLI, modifier("iso19115-2")},
		targets: []target{ratioAtMost(1.2, cpu, "iso19115-2", "harvest")},
	},
	{
		name: "namers",
		site: asServed(site{groups: 1, each: 1000, size: 55 * kB}),
		sides: []side{
			viaCLI, namer("basename", "basename"), namer("id", "id"), namer("file-identifier", "file-identifier"),
			namer("template", "{{.Host}}/{{.FileIdentifier}}"), namer("xpath template", `{{.XPath "/*/gmd:fileIdentifier/*"}}`),
		},
	},
	{
		name: "modifiers",
		site: asServed(site{groups: 1, each: 1000, size: 55 * kB}),
		sides: []side{
			viaCLI, modifier("iso19139"), modifier("fill"), modifier("identifier={{.ID}}"), modifier("stamp"),
			modifier(setTitle), modifier("replace=" + titles + "=/[aeiou]/_/"), modifier("remove=//gmd:topicCategory"),
			modifier("drop=//gmd:title[* = 'withdrawn']"), modifier("require=" + titles),
			modifier("unique"), modifier("show"), modifier("exec=cat"),
		},
	},

	{
		name:    "check",
		site:    site{groups: 1, each: 10_000, size: 55 * kB},
		sides:   []side{check("harvest", cli), check("lxml", python)},
		targets: []target{timesAsFast(2, "harvest", "lxml").shownAs("`check`")},
	},
	publishScenario(emptyPycsw, publish()), batchesScenario, pycswScenario, publish200kScenario, publish1mScenario,
	publishScenario(emptyGeoNetwork(sample.GeoNetwork44), publish("--user", username+":"+password, "--group", "ocean")),

	{
		name:  "hosts",
		site:  site{software: thredds, hosts: 8, groups: 1, each: 300, workers: 8, latency: latency},
		sides: []side{viaCLI},
	},
	{
		name:    "hosts-one-slow",
		site:    site{software: thredds, hosts: 8, groups: 1, each: 300, workers: 8, latency: latency, slowHost: 9 * latency},
		sides:   []side{viaCLI},
		targets: []target{ratioAtMost(1.1, lastReply, "harvest", "hosts/harvest")},
	},
	{
		name:    "faults",
		site:    asServed(site{groups: 20, each: 1000, faultRate: 0.2}),
		sides:   []side{untilComplete(download("harvest", cli, "--timeout", "20ms", "--retry-wait", "1ms"))},
		targets: []target{atMost(maxRuns, runs, "harvest")},
	},

	{
		name:  "scale-100k",
		site:  asServed(site{groups: 100, each: 1000}),
		sides: []side{viaCLI, again(viaCLI)},
	},
	{
		name:  "scale-1m",
		site:  asServed(site{groups: 1000, each: 1000}),
		sides: []side{viaCLI, again(viaCLI)},
		targets: []target{
			ratioAtMost(12, wall, "harvest", "scale-100k/harvest"), atMost(512, memory, "harvest"),
			ratioAtMost(12, wall, "harvest again", "scale-100k/harvest again"), atMost(512, memory, "harvest again"),
		},
	},
}

func geoNetworkScenario(name, work string, version sample.GeoNetworkVersion) scenario {
	return scenario{
		name: name,
		site: site{software: filled(emptyGeoNetwork(version)), groups: 1, each: 1200, size: 20 * kB, workers: 4, latency: latency},
		sides: firstAndSecond(viaCLI, viaLibrary, namer("geonetwork-id", "geonetwork-id"),
			download("aiohttp", python, "--server-version", string(version))),
		targets: []target{timesAsFast(10, "harvest", "aiohttp").shownAs(work), atMost(48, requests, "harvest")},
	}
}

func publishScenario(empty software, first side) scenario {
	return scenario{
		name:  "publish-" + empty.command,
		site:  site{software: empty, groups: 1, each: 1000, size: 55 * kB, workers: 4},
		sides: []side{first, again(first)},
	}
}

// asServed makes s a THREDDS server whose records are not completed, with 8 workers.
func asServed(s site) site {
	s.software, s.noFill, s.workers = thredds, true, 8
	return s
}

// shape is a THREDDS harvest with no latency.
func shape(name, work string, s site) scenario {
	return scenario{name: "shape-" + name, site: asServed(s), sides: []side{viaCLI, aiohttp}, targets: twiceThePeer(work)}
}
