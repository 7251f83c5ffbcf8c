package check

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const soundRecord = `<gmd:MD_Metadata xmlns:gmd="http://www.isotc211.org/2005/gmd" xmlns:gco="http://www.isotc211.org/2005/gco"
  xmlns:gmi="http://www.isotc211.org/2005/gmi" xmlns:gmx="http://www.isotc211.org/2005/gmx" xmlns:gml="http://www.opengis.net/gml">
<gmd:fileIdentifier><gco:CharacterString>buoy-1</gco:CharacterString></gmd:fileIdentifier>
<gmd:contact><gmd:CI_ResponsibleParty/></gmd:contact>
<gmd:dateStamp><gco:Date>2024-03-04</gco:Date></gmd:dateStamp>
<gmd:identificationInfo><gmd:MD_DataIdentification>
  <gmd:citation><gmd:CI_Citation>
    <gmd:title><gco:CharacterString>Wave heights</gco:CharacterString></gmd:title>
    <gmd:date><gmd:CI_Date><gmd:date><gco:Date>2023-05-06</gco:Date></gmd:date></gmd:CI_Date></gmd:date>
  </gmd:CI_Citation></gmd:citation>
  <gmd:abstract><gco:CharacterString>Hourly readings.</gco:CharacterString></gmd:abstract>
  <gmd:descriptiveKeywords><gmd:MD_Keywords>
    <gmd:keyword><gco:CharacterString>swell</gco:CharacterString></gmd:keyword>
  </gmd:MD_Keywords></gmd:descriptiveKeywords>
  <gmd:extent><gmd:EX_Extent>%s%s</gmd:EX_Extent></gmd:extent>
</gmd:MD_DataIdentification></gmd:identificationInfo>
</gmd:MD_Metadata>`

// recordWith returns a record that is sound apart from the given extents.
func recordWith(boxes, periods string) string {
	return fmt.Sprintf(soundRecord, cmp.Or(boxes, box("-70", "40", "-60", "45")), periods)
}

// record returns a sound record after the given replacements, in pairs.
func record(oldNew ...string) string {
	return strings.NewReplacer(oldNew...).Replace(recordWith("", ""))
}

func box(west, south, east, north string) string {
	return fmt.Sprintf(`<gmd:geographicElement><gmd:EX_GeographicBoundingBox>
<gmd:westBoundLongitude><gco:Decimal>%s</gco:Decimal></gmd:westBoundLongitude>
<gmd:eastBoundLongitude><gco:Decimal>%s</gco:Decimal></gmd:eastBoundLongitude>
<gmd:southBoundLatitude><gco:Decimal>%s</gco:Decimal></gmd:southBoundLatitude>
<gmd:northBoundLatitude><gco:Decimal>%s</gco:Decimal></gmd:northBoundLatitude>
</gmd:EX_GeographicBoundingBox></gmd:geographicElement>`, west, east, south, north)
}

func period(begin, end string) string {
	return fmt.Sprintf(`<gmd:temporalElement><gmd:EX_TemporalExtent><gmd:extent><gml:TimePeriod>
<gml:beginPosition>%s</gml:beginPosition><gml:endPosition>%s</gml:endPosition>
</gml:TimePeriod></gmd:extent></gmd:EX_TemporalExtent></gmd:temporalElement>`, begin, end)
}

// contents maps paths to what the files hold.
type contents map[string]string

func (c contents) write(t testing.TB) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range c {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checked(t testing.TB, dir string, opts Options) *Report {
	t.Helper()
	report, err := Folder(t.Context(), dir, opts)
	must(t, err)
	return report
}

func brokenRules(f File) string {
	var names []string
	for _, problem := range f.Problems {
		names = append(names, problem.Rule)
	}
	return strings.Join(names, " ")
}

func rulesByPath(r *Report) map[string]string {
	byPath := map[string]string{}
	for _, f := range r.Files {
		byPath[f.Path] = brokenRules(f)
	}
	return byPath
}
