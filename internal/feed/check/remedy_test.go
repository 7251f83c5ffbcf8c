package check

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/shlex"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/rules"
	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
	"github.com/harvest/harvest/testdata/records"
)

var everyCatalog = Options{For: []rules.Catalog{rules.CKAN, rules.Pycsw, rules.GeoNetwork}}

// breaking has a record that breaks each rule.
func breaking() map[string]string {
	withBox := func(west, south, east, north string) string { return recordWith(box(west, south, east, north), "") }
	withSection := func(section string) string {
		return record("<gmd:identificationInfo>", section+"<gmd:identificationInfo>")
	}
	mdb := func(version string) string {
		return record("xmlns:gmi", `xmlns:mdb="http://standards.iso.org/iso/19115/-3/mdb/`+version+`" xmlns:gmi`, "gmd:MD_Metadata", "mdb:MD_Metadata")
	}
	profile := record("gmd:MD_Metadata xmlns", `p:P xmlns:p="urn:p" gco:isoType="gmd:MD_Metadata" xmlns`, "/gmd:MD_Metadata", "/p:P")
	anchor := record("gco:CharacterString>buoy-1</gco:CharacterString", "gmx:Anchor>buoy-1</gmx:Anchor")
	return map[string]string{
		"identifier-missing":   record("buoy-1", ""),
		"identifier-shared":    record("buoy-1", "other"),
		"title-missing":        record("Wave heights", ""),
		"abstract-missing":     record("Hourly readings.", ""),
		"datestamp-unreadable": record("2024-03-04", "last May"),
		"keywords-empty":       record("<gmd:extent>", "<gmd:descriptiveKeywords><gmd:MD_Keywords/></gmd:descriptiveKeywords><gmd:extent>"),
		"box-missing":          recordWith(" ", ""),
		"box-unreadable":       withBox("12°E", "1", "13°E", "2"),
		"box-0-360":            withBox("200", "1", "210", "2"),
		"box-out-of-range":     withBox("450000", "5400000", "460000", "5500000"),
		"box-upside-down":      withBox("1", "2", "2", "1"),
		"box-sides-swapped":    withBox("1.91", "45", "0.63", "46"),
		"box-at-origin":        withBox("0", "0", "0", "0"),
		"period-backwards":     recordWith("", period("2021", "2020")),
		"period-unreadable":    recordWith("", period("spring", "2020")),
		"date-spelling":        record("2023-05-06", "2023/5/6"),
		"number-spelling":      withBox("1E-5", "1", "2", "2"),
		"value-empty":          record("2023-05-06", ""),
		"value-unreadable":     record("2023-05-06", "05/06/2023"),

		"ckan-root":              record("gmd:", "iso:", "xmlns:gmd", "xmlns:iso"),
		"ckan-root/profile":      profile,
		"ckan-anchor-identifier": anchor,
		"datagov-incomplete":     record("swell", "", "2023-05-06", "", "<gmd:CI_ResponsibleParty/>", ""),

		"pycsw-root":              profile,
		"pycsw-root/mdb":          mdb("1.0"),
		"pycsw-version":           mdb("2.0"),
		"pycsw-anchor-identifier": anchor,
		"pycsw-identification":    record("identificationInfo", "contentInfo"),
		"pycsw-identifier-comma":  record("buoy-1", "a,b"),
		"pycsw-comment":           record("<gmd:identificationInfo>", "<gmd:identificationInfo><!-- a --><!-- b -->"),
		"pycsw-reference-system":  withSection("<gmd:referenceSystemInfo><gmd:MD_ReferenceSystem/></gmd:referenceSystemInfo>"),
		"pycsw-section":           withSection("<gmd:contentInfo><gmd:MD_ImageDescription/></gmd:contentInfo>"),
		"pycsw-section/platform":  withSection("<gmi:acquisitionInformation><gmi:MI_AcquisitionInformation/></gmi:acquisitionInformation>"),
		"pycsw-antimeridian":      withBox("140", "0", "-120", "30"),
		"pycsw-first-box":         recordWith("<gmd:geographicElement><gmd:EX_BoundingPolygon/></gmd:geographicElement>"+box("1", "1", "2", "2"), ""),
		"pycsw-open-period":       recordWith("", period("2020", "")),
		"pycsw-time-instant": strings.NewReplacer("<gml:beginPosition>", "<gml:begin><gml:TimeInstant><gml:timePosition>",
			"</gml:beginPosition>", "</gml:timePosition></gml:TimeInstant></gml:begin>").Replace(recordWith("", period("2020", "2021"))),

		"geonetwork-gmi":               record("gmd:MD_Metadata", "gmi:MI_Metadata"),
		"geonetwork-anchor-identifier": anchor,
		"geonetwork-plugin":            profile,
		"geonetwork-plugin/mdb":        mdb("1.0"),
	}
}

// harvester returns a function that harvests the files into one folder, with
// options as a shell would read them.
func harvester(t *testing.T, files contents) (dir string, harvest func(options string) *downloader.Report) {
	site := fstest.MapFS{}
	for name, text := range files {
		site[name] = &fstest.MapFile{Data: []byte(text)}
	}
	server := httptest.NewServer(http.FileServerFS(site))
	t.Cleanup(server.Close)
	dir = t.TempDir()
	return dir, func(options string) *downloader.Report {
		t.Helper()
		d := downloader.XmlDownloader{Dir: dir, Namer: namers.Basename}
		words, err := shlex.Split(options)
		must(t, err)
		for i := 0; i < len(words); i += 2 {
			if words[i] != "--modifier" {
				t.Fatalf("%q cannot be pasted", options)
			}
			modifier, err := modifiers.Parse(words[i+1], modifiers.Options{})
			must(t, err)
			d.Modifiers = append(d.Modifiers, modifier)
		}
		report, err := d.Run(t.Context(), collectors.WAF{URL: server.URL + "/"})
		must(t, err)
		return report
	}
}

func TestEachRemedyWorksAndSparesOtherRecords(t *testing.T) {
	cases, other := breaking(), record("buoy-1", "other")
	for _, rule := range rules.All() {
		if strings.Contains(rule.Remedy, "--modifier") && cases[rule.Name] == "" && rule != schemaInvalid && !strings.HasPrefix(rule.Name, "link-") {
			t.Errorf("no record breaks %s", rule.Name)
		}
	}
	for name, text := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rule, _, _ := strings.Cut(name, "/")
			remedyIn := func(dir string) string {
				for _, kind := range checked(t, dir, everyCatalog).Kinds {
					if kind.Name == rule {
						return kind.Remedy
					}
				}
				return ""
			}
			files := contents{"faulty.xml": text, "other.xml": other}
			remedy := remedyIn(files.write(t))
			if remedy == "" {
				t.Fatal("the record does not break the rule")
			}
			dir, harvest := harvester(t, files)
			harvest(remedy[strings.Index(remedy, "--modifier"):])
			if remedyIn(dir) != "" {
				t.Error("the finding stays")
			}
			if rule == "datestamp-unreadable" || rule == "identifier-shared" {
				return // stamp dates every record, and unique may keep either
			}
			if got, err := os.ReadFile(filepath.Join(dir, "other.xml")); string(got) != other {
				t.Errorf("another record changed: %v", err)
			}
		})
	}
}

func TestRepairMendsAsManyAsTheReportSays(t *testing.T) {
	files := contents{"undated.xml": record("buoy-1", "undated", "2024-03-04", "", "2023-05-06", "")}
	for name, text := range breaking() {
		name = strings.ReplaceAll(name, "/", "-")
		files[name+".xml"] = strings.ReplaceAll(text, "buoy-1", name)
	}
	before := checked(t, files.write(t), everyCatalog)
	dir, harvest := harvester(t, files)
	report := harvest(before.RepairFlags())
	after := checked(t, dir, everyCatalog)
	if before.RecordsRepairable < 10 || after.RecordsRepairable != 0 || after.RecordsWithErrors != before.RecordsWithErrors-before.RecordsRepairable {
		t.Errorf("of %d records with errors %d were to be mended, but %d are left", before.RecordsWithErrors, before.RecordsRepairable, after.RecordsWithErrors)
	}
	if !slices.ContainsFunc(report.Notes, func(n downloader.StepCount) bool {
		return n.Reason == "mended ckan-anchor-identifier" && n.Records == 3
	}) {
		t.Errorf("the notes are %v", report.Notes)
	}

	// Another spelling of the chain fetches and repairs every record again, as a later night may.
	if report := harvest("--modifier repair=pycsw,geonetwork,ckan"); report.Unchanged != len(files) {
		t.Errorf("only %d of %d records were unchanged", report.Unchanged, len(files))
	}
}

func TestInvalidRecordIsRepairableOnlyIfItBecomesValid(t *testing.T) {
	requireXmllint(t)
	comma := strings.Replace(records.Buoy, "-70.5", "-70,5", 1)
	dir := contents{"a.xml": comma, "b.xml": strings.NewReplacer("buoy/7", "b", "gmd:purpose", "gmd:whim").Replace(comma)}.write(t)
	report := checked(t, dir, Options{Schema: corpus.Path(t, "schemas/schema.xsd")})
	if a, b := report.Files[0], report.Files[1]; !a.problem(schemaInvalid).Repairable || !a.Repairable || b.Repairable {
		t.Errorf("got %+v and %+v", a, b)
	}
}
