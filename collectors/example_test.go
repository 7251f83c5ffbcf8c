package collectors_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

func ExampleCollect() {
	source := collectors.URLs{"https://example.org/a.xml", "ftp://example.org/b.xml", "https://example.org/c.xml"}
	for ref, err := range collectors.Collect(context.Background(), source, collectors.Network{}) {
		if err != nil {
			fmt.Println("incomplete:", err) // the listing goes on
			continue
		}
		fmt.Println(ref.URL)
	}
	// Output:
	// https://example.org/a.xml
	// incomplete: line 2: "ftp://example.org/b.xml" does not start with http:// or https://
	// https://example.org/c.xml
}

func ExampleThredds() {
	server := httptest.NewServer(threddsServer(5,
		sample.Dataset{Path: "sst/daily", ID: "SST-Agg"},
		sample.Dataset{Path: "sst/2024-03-01.nc"},
		sample.Dataset{Path: "Testing/daily", ID: "Test-Agg"}))
	defer server.Close()

	source := collectors.Thredds{
		URL:     server.URL + "/thredds/catalog.html",
		Selects: []string{".*-Agg"},
		Skips:   append(collectors.DefaultSkips(), "Testing"),
	}
	for ref, err := range collectors.Collect(context.Background(), source, collectors.Network{Workers: 2}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(ref.ID, ref.FileName)
	}
	// Output: SST-Agg sst_daily.xml
}

func ExampleWAF() {
	server := httptest.NewServer(folderServer(sample.Nginx, sample.File{Path: "2024/kelp.xml"}, sample.File{Path: "drafts/tides.xml"}))
	defer server.Close()

	source := collectors.WAF{URL: server.URL + "/waf/", Skips: []string{"drafts"}}
	for ref, err := range collectors.Collect(context.Background(), source, collectors.Network{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(ref.ID, ref.FileName)
	}
	// Output: 2024/kelp.xml 2024_kelp.xml
}

func ExampleURLs() {
	source := collectors.URLs{
		"https://example.org/waf/kelp.xml",
		"https://example.org/waf/kelp.xml#again",
		"https://example.org/thredds/iso/sst/daily?dataset=SST-Agg",
	}
	for ref, err := range collectors.Collect(context.Background(), source, collectors.Network{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(ref.FileName)
	}
	// Output:
	// kelp.xml
	// sst_daily.xml
}
