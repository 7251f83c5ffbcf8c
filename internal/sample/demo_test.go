package sample

import "testing"

func TestDemo(t *testing.T) {
	site := Demo()
	expect(t, get(site, "/thredds/catalog/gliders/catalog.xml"), 200, `name="Glider profiles"`)
	expect(t, get(site, "/thredds/catalog/satellite/catalog.xml"), 200, `title="Individual Files"`, `-Agg"`)
	expect(t, ask(site, "POST", search, `{"size":0}`), 200, `"value":13`)
	expect(t, get(site, "/csw"+getRecords), 200, `Matched="14"`)
	expect(t, get(site, "/waf/archive/"), 200, "record_00002.xml")

	identifiers := map[string]bool{}
	for _, d := range demoThredds().Datasets() {
		identifiers[d.Identifier] = true
	}
	for _, e := range append(demoGeoNetwork().Entries(), demoPycsw().Entries()...) {
		identifiers[e.UUID] = true
	}
	if want := 31 + 13 + 14; len(identifiers) != want {
		t.Errorf("%d distinct identifiers, want %d", len(identifiers), want)
	}
}
