package main

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
)

const (
	demoDir = "harvest-demo"
	// demoPort is fixed so that a second demo finds the same records.
	demoPort = "8642"
)

func demoCommand(console *console) *cli.Command {
	const group = "Demo"
	return &cli.Command{
		Name: "demo", Usage: "harvest a built-in sample server, to see how it all works",
		Description: "The server listens on 127.0.0.1 only.\n\nExamples:\n  harvest demo\n  harvest demo --serve",
		Flags: flagsOf("",
			plainFlag{Name: "out", Alias: "o", Arg: "DIR", Default: demoDir, Group: group, Usage: "harvest into this folder"},
			plainFlag{Name: "serve", Group: group, Usage: "keep the server running, for trying the other commands"},
			plainFlag{Name: "port", Arg: "N", Default: demoPort + " if it is free", Group: group, Usage: "listen on this port"},
			quietFlag, debugFlag,
		),
		Action: func(c *cli.Context) error { return demo(c, console) },
	}
}

func demo(c *cli.Context, console *console) error {
	if _, err := arguments(c); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+cmp.Or(c.String("port"), demoPort))
	if err != nil && !c.IsSet("port") {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return fmt.Errorf("starting the sample server: %w", err)
	}
	server := &http.Server{Handler: sample.Demo(), ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) // it ends with Close
	defer server.Close()

	site, dir := "http://"+listener.Addr().String(), cmp.Or(c.String("out"), demoDir)
	task := func(name string, source collectors.Collector) downloader.Task {
		// Pruning clears the files of a demo that ran on another port.
		return downloader.Task{Source: source, Downloader: downloader.XmlDownloader{Dir: dir, Name: name, ForcePrune: true}}
	}
	out := newOutput(c, console)
	var outcomes []downloader.Outcome
	for _, report := range out.harvest(c.Context, []downloader.Task{
		task("demo THREDDS", collectors.Thredds{URL: site + "/thredds/catalog.html"}),
		task("demo THREDDS without ISO (--series)", collectors.Thredds{URL: site + "/no-iso/thredds/catalog.html", Series: true}),
		task("demo GeoNetwork", collectors.GeoNetwork{URL: site + "/geonetwork"}),
	}) {
		out.summarise(report)
		outcomes = append(outcomes, report.Outcome)
	}
	if outcome := overall(outcomes); outcome != downloader.Complete {
		return exitCodes[outcome]
	}

	advice := afterDemo
	if c.Bool("serve") {
		advice = whileServing
		_ = console.print(site) // reported when the console closes
	}
	for line := range strings.Lines(strings.NewReplacer("SITE", site, "DIR", dir).Replace(advice)) {
		if !out.quiet {
			console.sayf("%s", strings.TrimSuffix(line, "\n"))
		}
	}
	if c.Bool("serve") {
		<-c.Context.Done()
	}
	return nil
}

const afterDemo = `
The records are in DIR. Next, try:
  harvest demo                 again: almost nothing is fetched, and nothing rewritten
  harvest check DIR --for pycsw
  harvest demo --serve         keep the sample server up for the other commands
  harvest thredds https://your.server/thredds/catalog.html -o iso
`

const whileServing = `
The sample server runs until Ctrl-C. In another terminal, try:
  harvest thredds SITE/thredds/catalog.html --debug
  harvest thredds SITE/thredds/catalog.html -o iso --select '.*-Agg'
  harvest thredds SITE/no-iso/thredds/catalog.html -o built --build
  harvest thredds SITE/no-iso/thredds/catalog.html --service opendap
  harvest geonetwork SITE/geonetwork -o iso --modifier iso19115-2
  harvest csw SITE/csw -o iso
  harvest waf SITE/waf/ -o iso --index
  harvest publish csw iso SITE/csw
  harvest publish geonetwork iso SITE/geonetwork --user admin:admin --group ocean
`
