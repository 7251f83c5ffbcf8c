package namers_test

import (
	"fmt"
	"log"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/namers"
)

func Example() {
	ref := collectors.Ref{URL: "https://example.org/thredds/iso/gom/sst.nc", ID: "gom/sst"}
	record, err := downloader.NewRecord(ref, []byte(`<MD_Metadata xmlns="http://www.isotc211.org/2005/gmd"/>`))
	if err != nil {
		log.Fatal(err)
	}
	byRegion, err := namers.Template(`{{.Segment 2 | lookup "region"}}/{{.ID}}`, namers.Tables{"region": {"gom": "maine"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, namer := range []downloader.Namer{namers.Basename, namers.ID, byRegion} {
		fmt.Println(namer(record))
	}
	// Output:
	// sst.nc <nil>
	// gom_sst.iso.xml <nil>
	// maine/gom_sst <nil>
}
