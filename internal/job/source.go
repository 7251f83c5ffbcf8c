// Package job describes sources and publishing targets, for flags and job files
// alike, and turns them into calls of the library.
package job

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
)

// Protocol says how a source is read or a target written. Its value is both the
// command's name and the key in a job file.
type Protocol string

// The protocols.
const (
	Thredds    Protocol = "thredds"
	GeoNetwork Protocol = "geonetwork"
	CSW        Protocol = "csw"
	WAF        Protocol = "waf"
	URLs       Protocol = "urls"
)

// Environment is what a source gets from the process or job file around it.
type Environment struct {
	// BaseDir is what relative paths start from.
	BaseDir string
	Tables  namers.Tables
	Stdin   io.Reader
	Show    io.Writer // for the show modifier
}

func (e Environment) resolve(path string) string {
	// No shell has expanded the ~ in a job file, or in --out=~/iso.
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Join(home, path[len("~/"):])
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.BaseDir, path)
}

// SourceConfig is one source with its settings, filled through [SourceOptions].
type SourceConfig struct {
	Environment
	Protocol Protocol
	// Locations are URLs, or for a list its file.
	Locations  []string
	Downloader downloader.XmlDownloader

	modifierSpecs       []string
	execTimeout         time.Duration
	selects, skips      []string
	after, before       time.Time
	query, outputSchema string
	service             string
	bbox                *collectors.BBox
	depth               *int
	maxCatalogDepth     int
	pageSize            int

	noDefaultSkips, noFill, sameHost, native bool
	build, buildAll, series                  bool
}

// addModifier checks a spec at once, so that an error can name its line or flag.
// Task builds the modifier again, as a later option such as exec-timeout affects it.
func (s *SourceConfig) addModifier(spec string) error {
	s.modifierSpecs = append(s.modifierSpecs, spec)
	_, err := s.modifier(spec)
	return err
}

func (s *SourceConfig) modifier(spec string) (downloader.Modifier, error) {
	exec := modifiers.ExecOptions{Dir: s.BaseDir, Timeout: s.execTimeout, MaxSize: s.Downloader.Network.MaxRecordSize}
	return modifiers.Parse(spec, modifiers.Options{Tables: s.Tables, Exec: exec, Show: s.Show})
}

// Task checks the source, without going online, and returns what runs it.
func (s *SourceConfig) Task() (downloader.Task, error) {
	d := s.Downloader
	d.Dir, d.Network.CACert = s.resolve(d.Dir), s.resolve(d.Network.CACert)
	for _, spec := range s.modifierSpecs {
		modifier, err := s.modifier(spec)
		if err != nil {
			return downloader.Task{}, err
		}
		d.Modifiers = append(d.Modifiers, modifier)
	}
	collector, err := s.collector()
	if err != nil {
		return downloader.Task{}, err
	}
	session, err := new(collectors.Pool).Open(collector, d.Network)
	if err != nil {
		return downloader.Task{}, err
	}
	defer session.Close()
	d.Name = cmp.Or(d.Name, session.Source().Name)
	return downloader.Task{Downloader: d, Source: collector}, nil
}

func (s *SourceConfig) collector() (collectors.Collector, error) {
	switch {
	case len(s.Locations) == 0 && s.Protocol == URLs:
		return nil, errors.New("give the list's file, or - for standard input")
	case len(s.Locations) == 0:
		return nil, errors.New("give the server's URL")
	case s.service != "" && s.Downloader.Dir != "":
		return nil, errors.New("--service lists the URLs of data, and downloads nothing; leave out --out, or use --build to get records")
	case len(s.Locations) > 1 && s.Protocol != Thredds:
		return nil, fmt.Errorf("%s takes one location, not %d; make the others sources of their own", s.Protocol, len(s.Locations))
	}
	switch at := s.Locations[0]; s.Protocol {
	case GeoNetwork:
		return collectors.GeoNetwork{
			URL: at, Query: s.query, BBox: s.bbox, After: s.after, Before: s.before, Selects: s.selects, Native: s.native,
		}, nil
	case CSW:
		return collectors.CSW{
			URL: at, Query: s.query, BBox: s.bbox, After: s.after, Before: s.before, Selects: s.selects,
			OutputSchema: s.outputSchema, PageSize: s.pageSize,
		}, nil
	case WAF:
		return collectors.WAF{URL: at, Selects: s.selects, Skips: s.skips, Depth: s.depth, MaxCatalogDepth: s.maxCatalogDepth}, nil
	case URLs:
		return s.readList(at)
	}
	skips := []string{}
	if !s.noDefaultSkips {
		skips = collectors.DefaultSkips()
	}
	return collectors.Thredds{
		URL: s.Locations[0], MoreURLs: s.Locations[1:], Selects: s.selects, Skips: append(skips, s.skips...),
		Build: s.build, BuildAll: s.buildAll, Series: s.series, Service: s.service,
		After: s.after, Before: s.before, Depth: s.depth, SameHost: s.sameHost, MaxCatalogDepth: s.maxCatalogDepth, NoFill: s.noFill,
	}, nil
}

func (s *SourceConfig) readList(path string) (collectors.Collector, error) {
	input, label, name := s.Stdin, "standard input", ""
	if path != "-" || input == nil {
		if strings.Contains(path, "://") {
			return nil, errors.New("give a file that lists URLs, or - for standard input, not a URL")
		}
		label = s.resolve(path)
		file, err := os.Open(label)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		// Lists with the same file name must be different sources, or they would
		// prune each other. A hash keeps the local path out of the output folder.
		absolute, _ := filepath.Abs(label)
		input, name = file, fmt.Sprintf("%s (%.6s)", filepath.Base(path), digest.Strings(absolute))
	}
	list, err := collectors.ReadURLList(input)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label, err)
	}
	list.Name, list.Selects = name, s.selects
	return list, nil
}

// Target is a catalog to publish a folder to, filled through [TargetOptions].
type Target = publish.Target
