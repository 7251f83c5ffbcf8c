package downloader_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
)

// demo starts the sample server and makes an empty folder.
func demo() (site, dir string, cleanUp func()) {
	server := httptest.NewServer(sample.Demo())
	dir, err := os.MkdirTemp("", "iso")
	if err != nil {
		log.Fatal(err)
	}
	return server.URL, dir, func() {
		server.Close()
		os.RemoveAll(dir)
	}
}

func ExampleXmlDownloader_Run() {
	site, dir, cleanUp := demo()
	defer cleanUp()

	source := collectors.Thredds{URL: site + "/thredds/catalog.html", Selects: []string{".*-Agg"}}
	d := downloader.XmlDownloader{Dir: dir, Namer: namers.Basename, Modifiers: []downloader.Modifier{modifiers.Fill}}
	for range 2 {
		report, err := d.Run(context.Background(), source)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(report.Added, "added,", report.Unchanged, "unchanged")
	}
	// Output:
	// 4 added, 0 unchanged
	// 0 added, 4 unchanged
}

// Any function can be a modifier or a namer.
func ExampleModifier() {
	site, dir, cleanUp := demo()
	defer cleanUp()

	onlyTides := func(r *downloader.Record) error {
		if !strings.Contains(r.ID, "tides") {
			return downloader.Drop("not about tides")
		}
		return nil
	}
	byYear := func(r *downloader.Record) (string, error) {
		return r.Modified.Format("2006") + "/" + r.Name, nil
	}
	d := downloader.XmlDownloader{
		Dir: dir, Modifiers: []downloader.Modifier{onlyTides}, Namer: byYear,
		Revision: "1", // change it along with the functions
	}
	report, err := d.Run(context.Background(), collectors.Thredds{URL: site + "/thredds/"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Added, "added,", report.Drops[0].Records, report.Drops[0].Reason)
	// Output: 6 added, 19 not about tides
}

func ExampleRunAll() {
	site, dir, cleanUp := demo()
	defer cleanUp()

	into := func(name string) downloader.XmlDownloader { return downloader.XmlDownloader{Dir: dir, Name: name} }
	for _, report := range downloader.RunAll(context.Background(),
		downloader.Task{Downloader: into("portal"), Source: collectors.GeoNetwork{URL: site + "/geonetwork"}},
		downloader.Task{Downloader: into("archive"), Source: collectors.WAF{URL: site + "/waf/"}},
	) {
		fmt.Println(report.Source, report.Outcome, report.Files)
	}
	// Output:
	// portal complete 11
	// archive complete 8
}
