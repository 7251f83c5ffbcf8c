package collectors_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

func ExampleGeoNetwork() {
	server := httptest.NewServer(geoNetworkWith(sample.GeoNetworkOptions{},
		sample.Entry{UUID: "kelp-2024", Title: "Kelp cover"}, sample.Entry{UUID: "tides-2024", Title: "Tide gauges"}))
	defer server.Close()

	source := collectors.GeoNetwork{URL: server.URL + "/geonetwork/srv/eng/catalog.search#/home", Query: "kelp"}
	for ref, err := range collectors.Collect(context.Background(), source, collectors.Network{}) {
		if err != nil {
			log.Print(err) // the listing is incomplete, but goes on
			continue
		}
		fmt.Println(ref.FileName, ref.Name)
	}
	// Output: GeoNetwork-kelp-2024.xml Kelp cover
}

func ExampleCSW() {
	server := httptest.NewServer(pycswWith(sample.PycswOptions{},
		sample.Entry{UUID: "fiji", Box: sample.Box{West: 176, South: -20, East: 179, North: -15}},
		sample.Entry{UUID: "maine", Box: sample.Box{West: -71, South: 42, East: -67, North: 45}}))
	defer server.Close()

	acrossTheAntimeridian := &collectors.BBox{West: 170, South: -30, East: -170, North: 0}
	source := collectors.CSW{URL: server.URL + "/csw", BBox: acrossTheAntimeridian}
	for ref, err := range collectors.Collect(context.Background(), source, collectors.Network{}) {
		if err != nil {
			log.Print(err)
			continue
		}
		fmt.Printf("%s %.5s\n", ref.FileName, ref.Content)
	}
	// Output: fiji.xml <?xml
}
