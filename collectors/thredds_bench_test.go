package collectors_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

func BenchmarkThreddsLargeCatalog(b *testing.B) {
	const url, datasets = "http://tds.test/thredds/catalog/sst/catalog.xml", 100_000
	document := httptest.NewRecorder()
	threddsServer(4, sample.Scan("sst", datasets)...).ServeHTTP(document, httptest.NewRequest(http.MethodGet, url, nil))
	network := collectors.Network{Transport: offline(func(w http.ResponseWriter, _ *http.Request) { w.Write(document.Body.Bytes()) })}
	b.SetBytes(int64(document.Body.Len()))
	for b.Loop() {
		listed := 0
		for _, err := range collectors.Collect(b.Context(), collectors.Thredds{URL: url}, network) {
			if listed++; err != nil {
				b.Fatal(err)
			}
		}
		if listed != datasets {
			b.Fatalf("listed %d", listed)
		}
	}
}
