package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"strconv"

	"github.com/harvest/harvest/internal/sample"
)

// withoutISO is a THREDDS server whose daily files can be read only by OPeNDAP.
var withoutISO = software{thredds.command, thredds.path, func(s site, host int) http.Handler {
	server := sample.NewThredds(sample.ThreddsOptions{ISO: sample.ISOUnlisted})
	server.Put(sample.Days("sst", "/2006/sst_20060102.nc", s.groups*s.each)...)
	return server.WithData(nil)
}}

var (
	buildScenario = scenario{
		name:  "build",
		site:  site{software: withoutISO, groups: 1, each: 150, workers: 4, latency: latency},
		sides: firstAndSecond(download("harvest", cli, "--build"), download("library", library, "--build"), download("xarray", xarray)),
		targets: []target{
			timesAsFast(2, "harvest", "xarray").shownAs("`--build` at 50 ms"),
			timesAsFast(20, "harvest again", "xarray"), atMost(0, written, "harvest again"),
		},
	}
	seriesScenario = scenario{
		name:    "series",
		site:    site{software: withoutISO, groups: 1, each: 1000, workers: 4, latency: latency},
		sides:   []side{asSeries("harvest", cli), asSeries("library", library), asSeries("xarray", xarray)},
		targets: []target{timesAsFast(100, "harvest", "xarray")},
	}
)

func asSeries(name string, p program) side {
	s := download(name, p, "--series")
	s.count = (*testbed).countSeriesFiles
	return s
}

var filesOfSeries = regexp.MustCompile(`The series has (\d+) files`)

// countSeriesFiles wants one record, and counts the files that it stands for.
func (tb *testbed) countSeriesFiles() (output, error) {
	found, err := tb.countFiles()
	if err != nil {
		return found, err
	} else if found.records != 1 {
		return found, fmt.Errorf("there are %d records for one series", found.records)
	}
	err = tb.eachFile(func(path string, _ fs.FileInfo) error {
		data, err := os.ReadFile(path)
		if match := filesOfSeries.FindSubmatch(data); match != nil {
			found.records, err = strconv.Atoi(string(match[1]))
		}
		return err
	})
	return found, err
}
