package modifiers_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/rules"
	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/testdata/records"
)

// requireAllValid validates records in one run of xmllint, as the schema is slow to compile.
func requireAllValid(t *testing.T, texts map[string]string) {
	t.Helper()
	dir, args := t.TempDir(), []string{"--noout", "--schema", corpus.Path(t, "schemas/schema.xsd")}
	for name, text := range texts {
		args = append(args, filepath.Join(dir, name))
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if output, ok := corpus.Xmllint(t, nil, args...); !ok {
		t.Error(regexp.MustCompile(`.* validates\n`).ReplaceAllString(output, ""))
	}
}

func TestRepairAndDefaultsMendTheCorpus(t *testing.T) {
	t.Parallel()
	texts, wasValid := map[string]string{}, map[string]bool{}
	for _, row := range corpus.Table(t, "iso/index.tsv") {
		if data := corpus.Read(t, "iso/"+row["file"]); !strings.HasPrefix(row["file"], "noniso") && row["file"] != "invalid-not-well-formed.xml" {
			texts[row["file"]], wasValid[row["file"]] = string(data), row["xsd_valid"] == "true"
		}
	}
	fromNcISO, _ := filepath.Glob(filepath.Join(corpus.Path(t, "corpus/netcdf"), "*.iso.xml"))
	for _, path := range fromNcISO {
		name := filepath.Base(path)
		texts[name], wasValid[name] = string(corpus.Read(t, "netcdf/"+name)), true
	}
	valid := map[string]string{}
	for name, text := range texts {
		for _, catalog := range allCatalogs {
			text := apply(t, repaired(t, text, catalog), everyDefault...)
			if wasValid[name] {
				valid[string(catalog)+"-"+name] = text
			}
			record := parsed(t, text)
			if record.Root != iso.RootGMD && record.Root != iso.RootGMI {
				continue
			}
			for _, found := range rules.Judge(record, catalog) {
				if found.Name != "ckan-validator" && (found.Name != "box-sides-swapped" || name != "gmd-geoide.xml") {
					t.Errorf("%s for %s still has %s", name, catalog, found.Name)
				}
			}
		}
	}
	requireAllValid(t, valid)
}

// pycsw 2.6.2 or 3.0-dev refused these, and both took every other ISO record of the corpus.
func TestRulesAgreeWithPycsw(t *testing.T) {
	refused := strings.Fields(`derived-anchor-file-id-utf8-bom.xml derived-utf16-bom.xml ds-series-filename-id.xml ds-series-smap.xml
		gmi-census-declared-latin1.xml gmi-census-no-id.xml gmi-nciso-empty-id.xml invalid-unknown-element.xml
		mdb-usgs.xml mdb2-auscope.xml mdb2-service-metawal.xml profile-che-geonet-info.xml srv-alkis.xml`)
	for _, row := range corpus.Table(t, "iso/index.tsv") {
		record, err := iso.Parse(corpus.Read(t, "iso/"+row["file"]), 0)
		if err != nil {
			continue
		}
		foretold := slices.ContainsFunc(rules.Judge(record, rules.Pycsw), func(f rules.Finding) bool {
			return f.Severity == rules.Error && f.Name != "datestamp-unreadable" || f.Name == "pycsw-version"
		})
		if foretold != slices.Contains(refused, row["file"]) {
			t.Errorf("%s: the rules say that it is refused: %t", row["file"], foretold)
		}
	}
}

func TestGeneratedDamageIsMended(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(13, 15))
	chance := func() bool { return random.IntN(3) == 0 }
	number := func(hundredths int) string { return fmt.Sprint(float64(hundredths) / 100) }
	layouts := []string{time.DateOnly, "20060102", "2006/1/2", "2 January 2006", "Jan 2, 2006", "02-Jan-2006"}
	mended := map[string]string{"bare.xml": repaired(t, records.Bare, allCatalogs...)}
	for i := range 300 {
		west, south := random.IntN(35_998)-17_999, random.IntN(9_000)-9_000
		east, north := west+1+random.IntN(25_000), south+1+random.IntN(9_000)
		want := strings.Join([]string{number(west), number(south), number(int(math.Remainder(float64(east), 36_000))), number(north)}, " ")
		if west < 0 && chance() {
			west, east = west+36_000, east+36_000
		}
		if chance() {
			south, north = north, south
		}
		sides := strings.Join([]string{number(west), number(south), number(east), number(north)}, " ")
		if chance() {
			sides = strings.ReplaceAll(sides, ".", ",")
		}

		begin := time.Date(1900, 1, 1+random.IntN(40_000), 0, 0, 0, 0, time.UTC)
		end := begin.AddDate(0, 0, 1+random.IntN(999))
		wantPeriod := iso.Period{Begin: begin.Format(time.DateOnly), End: end.Format(time.DateOnly)}
		if chance() {
			begin, end = end, begin
		}
		spelt := func(date time.Time) string { return date.Format(layouts[random.IntN(len(layouts))]) }
		text := strings.Replace(withSides(withPeriod(spelt(begin), spelt(end)), sides), "2023-05-06", spelt(begin), 1)
		if chance() {
			text = strings.NewReplacer("buoy/7", "", "<gmd:purpose/>", "<gmd:descriptiveKeywords><gmd:MD_Keywords/></gmd:descriptiveKeywords>").Replace(text)
		}

		got := repaired(t, text)
		if period := parsed(t, got).Periods[0]; boxesOf(t, got) != want || period != wantPeriod {
			t.Fatalf("%s gave %s and %v, want %s and %v", sides, boxesOf(t, got), period, want, wantPeriod)
		}
		mended[fmt.Sprint(i, ".xml")] = repaired(t, text, allCatalogs...)
	}
	t.Run("valid", func(t *testing.T) { requireAllValid(t, mended) })
}
