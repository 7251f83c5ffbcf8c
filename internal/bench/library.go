package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"os"
	"runtime/pprof"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
)

// harvestWithLibrary does with the public packages what the command line does
// with the same arguments.
func harvestWithLibrary(command string, args []string) error {
	var d downloader.XmlDownloader
	flags := flag.NewFlagSet(command, flag.ExitOnError)
	profile := flags.String("cpuprofile", "", "")
	build, series := flags.Bool("build", false, ""), flags.Bool("series", false, "")
	noFill := flags.Bool("no-fill", false, "")
	flags.StringVar(&d.Dir, "out", "", "")
	flags.IntVar(&d.Network.Workers, "workers", 0, "")
	flags.StringVar(&d.Network.CACert, "ca-cert", "", "")
	flags.Func("namer", "", func(spec string) (err error) {
		d.Namer, err = namers.Parse(spec, nil)
		return err
	})
	flags.Func("modifier", "", func(spec string) error {
		modifier, err := modifiers.Parse(spec, modifiers.Options{})
		d.Modifiers = append(d.Modifiers, modifier)
		return err
	})
	if err := flags.Parse(args); err != nil {
		return err
	}

	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	source, err := collectorFor(command, flags.Args())
	if err != nil {
		return err
	}
	if tds, ok := source.(collectors.Thredds); ok {
		tds.Build, tds.Series, tds.NoFill = *build, *series, *noFill
		source = tds
	}
	if d.Dir == "" {
		return printURLs(source, d.Network)
	}
	_, err = d.Run(context.Background(), source)
	return err
}

func collectorFor(command string, starts []string) (collectors.Collector, error) {
	switch command {
	case "thredds":
		return collectors.Thredds{URL: starts[0], MoreURLs: starts[1:]}, nil
	case "geonetwork":
		return collectors.GeoNetwork{URL: starts[0]}, nil
	case "csw":
		return collectors.CSW{URL: starts[0]}, nil
	case "waf":
		return collectors.WAF{URL: starts[0]}, nil
	case "urls":
		file, err := os.Open(starts[0])
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return collectors.ReadURLList(file)
	}
	return nil, fmt.Errorf("the library has no source %q", command)
}

func printURLs(source collectors.Collector, network collectors.Network) error {
	out := bufio.NewWriter(os.Stdout)
	for ref, err := range collectors.Collect(context.Background(), source, network) {
		if err != nil {
			return err
		}
		fmt.Fprintln(out, ref.URL)
	}
	return out.Flush()
}
