package sample

import (
	"net/http"
	"strings"
	"time"
)

// Demo returns a small site whose records all harvest, under distinct
// identifiers:
//
//	/thredds/     THREDDS 4: 25 datasets, and 6 more under "Individual Files"
//	/no-iso/      THREDDS 5 with OPeNDAP and no ISO: 60 daily files and 2 others
//	/geonetwork/  GeoNetwork 4.4: 11 ISO records, one in Dublin Core and a template;
//	              admin/admin may publish
//	/csw          pycsw with transactions: 14 records
//	/waf/         an Apache folder: 8 records
func Demo() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/thredds/", demoThredds())
	withoutISO := demoWithoutISO()
	mux.Handle("/no-iso/", http.StripPrefix("/no-iso", withoutISO))
	mux.Handle(dapRoot, withoutISO) // where its catalogs say that the data is
	mux.Handle("/geonetwork/", demoGeoNetwork())
	mux.Handle("/csw", demoPycsw())

	folder := NewFolder(FolderOptions{})
	folder.Put(Files("", 5)...)
	folder.Put(Files("archive", 3)...)
	mux.Handle(folderRoot, folder)

	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		sendPage(w, http.StatusOK, "Example Ocean Observatory", "This sample site serves /thredds/, /no-iso/thredds/catalog.xml, /geonetwork/, /csw and /waf/.")
	})
	return mux
}

func demoThredds() *Thredds {
	datasets := []Dataset{
		{Path: "satellite/sst_maine", ID: "sst-maine-Agg", Name: "Sea surface temperature"},
		{Path: "satellite/chlorophyll_maine", ID: "chlorophyll-maine-Agg", Name: "Chlorophyll-a"},
		{Path: "satellite/winds_bengal", ID: "winds-bengal-Agg", Name: "Ocean winds"},
		{Path: "gliders/glider_tasman", ID: "glider-tasman-Agg", Name: "Glider profiles"},
		{Path: "models/waves_hawaii/Best", ID: "waves-hawaii-best", Name: "Best"},
		{Path: "models/currents_agulhas/Best", ID: "currents-agulhas-best", Name: "Best"},
	}
	addMonths := func(prefix string, months int) {
		for month := range months {
			start := epoch.AddDate(0, month, 0)
			datasets = append(datasets, Dataset{
				Path:     prefix + start.Format("_2006-01") + ".nc",
				Title:    storyOf(prefix).title() + start.Format(", January 2006"),
				Modified: start.AddDate(0, 1, 0).Add(3 * time.Hour),
				Size:     int64(4_200_000 + 137_000*month),
			})
		}
	}
	addMonths("gliders/glider_tasman", 4)
	addMonths("moorings/oxygen_baltic", 9)
	addMonths("moorings/tides_biscay", 6)
	addMonths("satellite/Individual Files/sst_maine", 6)

	tds := NewThredds(ThreddsOptions{Version: 4})
	for _, d := range datasets {
		d.Identifier = "org.example.ocean:" + strings.NewReplacer("/", ".", " ", "_").Replace(strings.TrimSuffix(d.Path, ".nc"))
		if d.Title == "" {
			d.Title = storyOf(d.Path).title()
		}
		tds.Put(d)
	}
	return tds
}

func demoGeoNetwork() *GeoNetwork {
	entries := Entries(13)
	entries[3].Schema = ISO19115_3
	entries[7].Schema = DublinCore
	entries[12].Template, entries[12].Title = true, "Template for ocean datasets"

	catalog := NewGeoNetwork(GeoNetworkOptions{Username: "admin", Password: "admin"})
	catalog.Put(entries...)
	return catalog
}

func demoPycsw() *Pycsw {
	catalog := NewPycsw(PycswOptions{Transactions: true})
	for i, e := range Entries(14) {
		e = Entry{UUID: uuidOf(e.UUID), Changed: e.Changed} // apart from GeoNetwork's
		if i%3 == 0 {
			e.Schema = ISO19115_2
		}
		catalog.Put(e)
	}
	return catalog
}
