package collectors_test

import (
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

func TestCSWFitsItsPagesToTheRecords(t *testing.T) {
	for name, test := range map[string]struct{ all, large, maxRequests int }{
		"all are large":      {all: 60, large: 60, maxRequests: 25},
		"the first is large": {all: 1000, large: 1, maxRequests: 40},
	} {
		t.Run(name, func(t *testing.T) {
			entries := tinyEntries(test.all)
			for i := range test.large {
				entries[i].UUID = "!" + entries[i].UUID // which sorts first
				entries[i].XML = sample.Entry{UUID: entries[i].UUID}.Record(max(20_000, 245_000/test.large))
			}
			url, meter := serveMetered(t, geoNetworkWith(sample.GeoNetworkOptions{}, entries...))
			source := collectors.CSW{URL: cswOfGeoNetwork(url, sample.GeoNetwork44)}
			listCatalogWith(t, source, collectors.Network{MaxCatalogSize: 250_000}).wantExactly(t, entries...)
			if meter.Total() > test.maxRequests {
				t.Errorf("%d requests, want at most %d", meter.Total(), test.maxRequests)
			}
		})
	}
}
