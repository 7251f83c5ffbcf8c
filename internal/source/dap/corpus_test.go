package dap

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/record/cf"
	"github.com/harvest/harvest/internal/sample/corpus"
)

func TestCorpusParses(t *testing.T) {
	var paths []string
	for _, folder := range []string{"corpus/opendap", "corpus/netcdf"} {
		found, _ := filepath.Glob(filepath.Join(corpus.Path(t, folder), "*.d*")) // the pattern is valid
		paths = append(paths, found...)
	}
	if len(paths) < 60 {
		t.Fatalf("found %d samples", len(paths))
	}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if parse := parsers[filepath.Ext(strings.TrimSuffix(path, ".xml"))]; err == nil && parse != nil {
			err = parse(body)
		}
		if err != nil && !refusesTypes(err) {
			t.Errorf("%s: %v", filepath.Base(path), err)
		}
	}
}

// valuesScript reads selections as they are stored.
const valuesScript = `
import json, netCDF4, numpy, sys
request = json.load(sys.stdin)
file = netCDF4.Dataset(request["Path"])
file.set_auto_maskandscale(False)
def read(name, slices):
    index = tuple(slice(s["Start"], s["Start"] + s["Count"]*s["Stride"], s["Stride"]) for s in slices or [])
    return numpy.nan_to_num(numpy.ravel(file[name][index]).astype(float), nan=1e36).tolist()
print(json.dumps([{"Numbers": read(*pair)} for pair in zip(request["Names"], request["Slices"])]))`

func TestCorpusExtents(t *testing.T) {
	for _, row := range corpus.Table(t, "netcdf/index.tsv") {
		h, err := parseDMR(corpus.Read(t, "netcdf/"+row["file"]+".dmr.xml"))
		if err != nil {
			t.Fatal(err)
		}
		e, _ := h.dataset.Extent(cf.MaxTotalValues, func(selections []cf.Selection) ([]cf.Values, error) {
			request := struct {
				Path   string
				Names  []string
				Slices [][]cf.Slice
			}{Path: corpus.Path(t, "corpus/netcdf/"+row["file"])}
			for _, s := range selections {
				request.Names, request.Slices = append(request.Names, s.Variable.Name), append(request.Slices, s.Slices)
			}
			return corpus.Python[[]cf.Values](t, "netCDF4", valuesScript, request), nil
		})
		const layout = "2006-01-02T15:04:05"
		if e.Period == nil || e.Period.Start.Format(layout) != row["start"] || e.Period.End.Format(layout) != row["end"] {
			t.Errorf("%s: got %v", row["file"], e.Period)
		}
		if (e.Box == nil) != (row["west"] == "-") {
			t.Errorf("%s: got %v", row["file"], e.Box)
		} else if e.Box != nil {
			for side, got := range map[string]float64{"west": e.Box.West, "east": e.Box.East, "south": e.Box.South, "north": e.Box.North} {
				if want, _ := strconv.ParseFloat(row[side], 64); math.Abs(got-want) > 1e-4 {
					t.Errorf("%s: %s is %v, want %v", row["file"], side, got, want)
				}
			}
		}
	}
}
