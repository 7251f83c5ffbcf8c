package sample

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/harvest/harvest/internal/record/cf"
)

const dapRoot = "/thredds/dodsC/"

// WithData returns the server with its OPeNDAP service working. content gives
// what a dataset holds; nil means [DailyGrid].
func (t *Thredds) WithData(content func(Dataset) *DAPDataset) http.Handler {
	if content == nil {
		content = DailyGrid
	}
	mux := http.NewServeMux()
	mux.Handle("/", t)
	mux.Handle(dapRoot, http.StripPrefix(dapRoot, DAP{Dataset: func(path string) *DAPDataset {
		if d, found := t.Dataset(path); found {
			return content(d)
		}
		return nil
	}}))
	return mux
}

// DailyGrid holds temperatures in the Gulf of Maine on the day before the dataset was modified.
func DailyGrid(d Dataset) *DAPDataset {
	return DAPGrid(cf.Attributes{
		cf.Text("title", cmp.Or(d.Title, "Daily sea surface temperature, Gulf of Maine")),
		cf.Text("summary", "Made-up temperatures on a half-degree grid."),
		cf.Text("keywords", "Oceans > Ocean Temperature > Sea Surface Temperature, Gulf of Maine"),
		cf.Text("institution", "Example Ocean Observatory"), cf.Text("creator_email", "data@example.org"),
		cf.Text("license", "CC0-1.0"), cf.Text("Conventions", "CF-1.8, ACDD-1.3"), cf.Text("product_version", fmt.Sprint(1+d.Revision)),
	}, cf.Box{West: -71, East: -65, South: 41, North: 46}, cmp.Or(d.Modified, epoch).Truncate(24*time.Hour).AddDate(0, 0, -1), 1)
}

// Days returns one file for each of n days from 2024 on. Its path is dir and the
// day in layout, such as "/2006/sst_20060102.nc".
func Days(dir, layout string, n int) []Dataset {
	datasets := make([]Dataset, n)
	for i := range datasets {
		day := epoch.AddDate(0, 0, i)
		datasets[i] = Dataset{Path: dir + day.Format(layout), Modified: day.Add(27 * time.Hour), Size: 4200}.withDefaults()
	}
	return datasets
}

// demoWithoutISO has one series of 60 days, and two files that are in none.
func demoWithoutISO() http.Handler {
	tds := NewThredds(ThreddsOptions{ISO: ISOUnlisted})
	tds.Put(Days("daily", "/2006/01/sst_20060102.nc", 60)...)
	for _, station := range []string{"44005", "44007"} {
		tds.Put(Dataset{Path: "buoys/buoy_" + station + ".nc", Title: "Temperatures around buoy " + station, Modified: epoch, Size: 4200})
	}
	return tds.WithData(nil)
}
