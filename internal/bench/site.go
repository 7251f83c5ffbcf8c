package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/sample"
)

// A site is what a scenario serves, and how many workers its sides may use.
type site struct {
	software
	hosts        int // zero means one
	groups, each int // catalogs or folders on each host, and records in each
	size         int // of a record in bytes; zero is the smallest, about 6 KB
	workers      int
	latency      time.Duration
	slowHost     time.Duration // added to the first host's latency
	faultRate    float64
	deep         bool // each catalog is inside the one before
	gzip, tls    bool
	noFill       bool // every side keeps the bytes of a THREDDS server
}

func (s site) hostCount() int { return cmp.Or(s.hosts, 1) }
func (s site) records() int   { return s.hostCount() * s.groups * s.each }

func (s site) tiny() site {
	s.groups, s.each, s.size = min(s.groups, 3), min(s.each, 8), min(s.size, 55*kB)
	s.latency /= 25
	s.slowHost /= 25
	return s
}

// dir names a group. A lone one is the root, which makes a flat catalog.
func (s site) dir(host, group int) string {
	switch {
	case s.deep:
		return "d" + strings.Repeat("/d", group)
	case s.hostCount()*s.groups == 1:
		return ""
	}
	return fmt.Sprintf("c%05d", host*s.groups+group)
}

// software is a kind of server.
type software struct {
	command string // by which harvest reads it
	path    string // of its start URL
	build   func(s site, host int) http.Handler
}

// catalog is a server that can be filled, and asked what it holds.
type catalog interface {
	http.Handler
	Put(...sample.Entry)
	Entries() []sample.Entry
}

// The account that may publish to GeoNetwork.
const username, password = "editor", "benchmark"

var (
	thredds = software{"thredds", "/thredds/catalog/catalog.xml", func(s site, host int) http.Handler {
		server := sample.NewThredds(sample.ThreddsOptions{RecordSize: s.size})
		for group := range s.groups {
			server.Put(sample.Scan(s.dir(host, group), s.each)...)
		}
		return server
	}}
	// version5 has the commonest faults of real TDS 5 records: no identifier or links,
	// longitudes from 0 to 360 and, in one of three, no title.
	version5 = software{thredds.command, thredds.path, func(s site, host int) http.Handler {
		server := sample.NewThredds(sample.ThreddsOptions{RecordSize: s.size, Box: sample.Box{West: 225, South: 15, East: 315, North: 60}})
		for group := range s.groups {
			for i, d := range sample.Scan(s.dir(host, group), s.each) {
				if d.Identifier = ""; i%3 == 0 {
					d.Title = ""
				}
				server.Put(d)
			}
		}
		return server
	}}
	waf = software{"waf", "/waf/", func(s site, host int) http.Handler {
		server := sample.NewFolder(sample.FolderOptions{})
		for i, entry := range sample.Entries(s.records()) {
			path := fmt.Sprintf("%s/%s.xml", s.dir(host, i/s.each), entry.UUID)
			server.Put(sample.File{Path: strings.TrimPrefix(path, "/"), Body: entry.Record(s.size), Modified: entry.Changed})
		}
		return server
	}}
	emptyPycsw = software{"csw", "/csw", func(s site, _ int) http.Handler {
		return sample.NewPycsw(sample.PycswOptions{PageCap: 100, RecordSize: s.size, Transactions: true})
	}}
)

func emptyGeoNetwork(version sample.GeoNetworkVersion) software {
	return software{"geonetwork", "/geonetwork", func(s site, _ int) http.Handler {
		return sample.NewGeoNetwork(sample.GeoNetworkOptions{Version: version, RecordSize: s.size, Username: username, Password: password})
	}}
}

// filled puts the site's records into an empty catalog.
func filled(empty software) software {
	return software{empty.command, empty.path, func(s site, host int) http.Handler {
		server := empty.build(s, host).(catalog)
		server.Put(sample.Entries(s.records())...)
		return server
	}}
}
