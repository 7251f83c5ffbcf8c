package modifiers_test

import (
	"fmt"
	"log"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/modifiers"
)

func exampleRecord() *downloader.Record {
	record, err := downloader.NewRecord(collectors.Ref{URL: "https://example.org/iso/sst.nc", ID: "sst"},
		[]byte(`<gmd:MD_Metadata xmlns:gmd="http://www.isotc211.org/2005/gmd"></gmd:MD_Metadata>`))
	if err != nil {
		log.Fatal(err)
	}
	return record
}

func Example() {
	record := exampleRecord()
	for _, modify := range []downloader.Modifier{modifiers.Fill, modifiers.ToISO19115_2} {
		if err := modify(record); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(record.Root().Local, record.FileIdentifier())
	// Output: MI_Metadata sst
}

func ExampleIdentifier() {
	identify, err := modifiers.Identifier("{{.Host}}:{{.ID}}", nil)
	if err != nil {
		log.Fatal(err)
	}
	record := exampleRecord()
	if err := identify(record); err != nil {
		log.Fatal(err)
	}
	fmt.Println(record.FileIdentifier())
	// Output: example.org:sst
}

func ExampleParse() {
	drop, err := modifiers.Parse("drop=not(//gmd:title)", modifiers.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(drop(exampleRecord()))
	// Output: dropped: the XPath matched
}

// Any function is a modifier. Named lets a harvest skip unchanged records.
func Example_custom() {
	needsTitle := downloader.Modifier(func(r *downloader.Record) error {
		if r.Title() == "" {
			return downloader.Drop("no title")
		}
		return nil
	}).Named("needs-title", "v1")
	fmt.Println(needsTitle(exampleRecord()))
	// Output: dropped: no title
}
