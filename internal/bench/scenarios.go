package main

import (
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
	long    bool // it runs only when asked for
}

// key returns the name under which a side's results are kept.
func (s scenario) key(side string) string {
	if strings.Contains(side, "/") {
		return side
	}
	return s.name + "/" + side
}

const (
	kB      = 1000
	mB      = 1000 * kB
	latency = 50 * time.Millisecond

	titles   = "/*/gmd:identificationInfo/*/gmd:citation/*/gmd:title"
	setTitle = "set=" + titles + "=Edited"
)

var twiceThePeer = []target{timesAsFast(2, "harvest", "aiohttp")}

var scenarios = []scenario{
	{
		name:  "thredds",
		site:  site{software: thredds, groups: 20, each: 500, size: 55 * kB, workers: 8},
		sides: firstAndSecond(viaCLI, viaLibrary, aiohttp, parallelCurl),
		targets: []target{
			timesAsFast(2, "harvest", "aiohttp"), atMost(150, memory, "harvest"),
			timesAsFast(20, "harvest again", "aiohttp"), atMost(0, written, "harvest again"),
		},
	},
	{
		name:    "latency",
		site:    site{software: thredds, groups: 10, each: 200, size: 55 * kB, workers: 8, latency: latency},
		sides:   []side{viaCLI, aiohttp},
		targets: []target{atMost(1.05, overFloor, "harvest")},
	},
	{
		name:  "second-run",
		site:  site{software: thredds, groups: 10, each: 50, size: 55 * kB, workers: 8, latency: latency},
		sides: []side{viaCLI, again(viaCLI), aiohttp},
		targets: []target{
			timesAsFast(12, "harvest again", "aiohttp"), atMost(25, requests, "harvest again"), atMost(0, written, "harvest again"),
		},
	},
	{
		name:    "catalog",
		site:    site{software: thredds, groups: 1, each: 510_000, workers: 8}, // 100 MB
		sides:   []side{listing, bareParse},
		targets: []target{ratioAtMost(3, wall, "harvest", "lxml"), atMost(300, memory, "harvest")},
	},

	buildScenario, seriesScenario,

	geoNetworkScenario("geonetwork-3", sample.GeoNetwork312),
	geoNetworkScenario("geonetwork-4", sample.GeoNetwork44),
	{
		name:    "csw",
		site:    site{software: filled(emptyPycsw), groups: 1, each: 2000, size: 20 * kB, workers: 4, latency: latency},
		sides:   firstAndSecond(viaCLI, viaLibrary, download("owslib", python)),
		targets: []target{timesAsFast(2, "harvest", "owslib")},
	},
	{
		name:    "waf",
		site:    site{software: waf, groups: 10, each: 300, size: 55 * kB, workers: 8},
		sides:   firstAndSecond(viaCLI, viaLibrary, aiohttp),
		targets: twiceThePeer,
	},
	{
		name:    "urls",
		site:    site{software: thredds, groups: 10, each: 300, size: 55 * kB, workers: 8},
		sides:   firstAndSecond(downloadList("harvest", cli), downloadList("library", library), downloadList("aiohttp", python)),
		targets: twiceThePeer,
	},

	{
		name:    "rewrap",
		site:    site{software: waf, groups: 10, each: 500, size: 55 * kB, workers: 8},
		sides:   []side{viaCLI, modifier("iso19115-2")},
		targets: []target{ratioAtMost(1.2, cpu, "iso19115-2", "harvest")},
	},
	{
		name: "namers",
		site: site{software: thredds, groups: 1, each: 1000, size: 55 * kB, workers: 8},
		sides: []side{
			viaCLI, namer("basename", "basename"), namer("id", "id"), namer("file-identifier", "file-identifier"),
			namer("template", "{{.Host}}/{{.FileIdentifier}}"), namer("xpath template", `{{.XPath "/*/gmd:fileIdentifier/*"}}`),
		},
	},
	{
		name: "modifiers",
		site: site{software: thredds, groups: 1, each: 1000, size: 55 * kB, workers: 8},
		sides: []side{
			viaCLI, modifier("iso19139"), modifier("fill"), modifier("identifier={{.ID}}"), modifier("stamp"),
			modifier(setTitle), modifier("replace=" + titles + "=/[aeiou]/_/"), modifier("remove=//gmd:topicCategory"),
			modifier("drop=//gmd:title[* = 'withdrawn']"), modifier("require=" + titles),
			modifier("unique"), modifier("show"), modifier("exec=cat"),
		},
	},
	{
		name:    "xpath-edit",
		site:    site{software: thredds, groups: 10, each: 300, size: 55 * kB, workers: 8},
		sides:   []side{modifier(setTitle), download("aiohttp", python, "--modifier", setTitle)},
		targets: []target{timesAsFast(1, "set", "aiohttp")},
	},

	{
		name:    "check",
		site:    site{groups: 1, each: 10_000, size: 55 * kB},
		sides:   []side{check("harvest", cli), check("lxml", python)},
		targets: []target{timesAsFast(2, "harvest", "lxml")},
	},
	publishScenario(emptyPycsw, publish()), batchesScenario, pycswScenario, publish200kScenario, publish1mScenario,
	publishScenario(emptyGeoNetwork(sample.GeoNetwork44), publish("--user", username+":"+password, "--group", "ocean")),

	shape("small", site{groups: 20, each: 500}),
	shape("large", site{groups: 1, each: 100, size: 5 * mB}),
	shape("flat", site{groups: 1, each: 200_000}),
	shape("deep", site{groups: 60, each: 50, deep: true}),
	shape("tiny-catalogs", site{groups: 10_000, each: 1}),
	shape("gzip", site{groups: 10, each: 300, size: 55 * kB, gzip: true}),
	shape("tls", site{groups: 10, each: 300, size: 55 * kB, tls: true}),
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
		site:    site{software: thredds, groups: 20, each: 1000, workers: 8, faultRate: 0.2},
		sides:   []side{untilComplete(download("harvest", cli, "--timeout", "20ms", "--retry-wait", "1ms"))},
		targets: []target{atMost(maxRuns, runs, "harvest")},
	},

	{
		name:  "scale-100k",
		long:  true,
		site:  site{software: thredds, groups: 100, each: 1000, workers: 8},
		sides: []side{viaCLI, again(viaCLI)},
	},
	{
		name:  "scale-1m",
		long:  true,
		site:  site{software: thredds, groups: 1000, each: 1000, workers: 8},
		sides: []side{viaCLI, again(viaCLI)},
		targets: []target{
			ratioAtMost(12, wall, "harvest", "scale-100k/harvest"), atMost(512, memory, "harvest"),
			ratioAtMost(12, wall, "harvest again", "scale-100k/harvest again"), atMost(512, memory, "harvest again"),
		},
	},
}

func geoNetworkScenario(name string, version sample.GeoNetworkVersion) scenario {
	return scenario{
		name: name,
		site: site{software: filled(emptyGeoNetwork(version)), groups: 1, each: 1200, size: 20 * kB, workers: 4, latency: latency},
		sides: firstAndSecond(viaCLI, viaLibrary, namer("geonetwork-id", "geonetwork-id"),
			download("aiohttp", python, "--server-version", string(version))),
		targets: []target{timesAsFast(10, "harvest", "aiohttp"), atMost(48, requests, "harvest")},
	}
}

func publishScenario(empty software, first side) scenario {
	return scenario{
		name:  "publish-" + empty.command,
		site:  site{software: empty, groups: 1, each: 1000, size: 55 * kB, workers: 4},
		sides: []side{first, again(first)},
	}
}

// shape is a THREDDS harvest with no latency.
func shape(name string, s site) scenario {
	s.software, s.workers = thredds, 8
	return scenario{name: "shape-" + name, site: s, sides: []side{viaCLI, aiohttp}, targets: twiceThePeer}
}
