package main

import (
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

const (
	titles   = "/*/gmd:identificationInfo/*/gmd:citation/*/gmd:title"
	setTitle = "set=" + titles + "=Edited"
)

var (
	recipe = []string{"--modifier", "fill", "--modifier", "repair=pycsw", "--modifier", "stamp"}

	editedScenario = scenario{
		name: "edited",
		site: site{software: version5, groups: 8, each: 500, size: 55 * kB, workers: 8},
		sides: mustEdit(editedRecord.hasRecipe,
			download("harvest", cli, recipe...), download("library", library, recipe...), download("aiohttp", python, recipe...)),
		targets: []target{timesAsFast(2.5, "harvest", "aiohttp").shownAs("55 KB records with `fill`, `repair=pycsw` and `stamp`")},
	}
	defaultScenario = scenario{
		name:    "default",
		site:    site{software: version5, groups: 8, each: 500, size: 55 * kB, workers: 4},
		sides:   mustEdit(editedRecord.isFilled, withoutFlags("harvest", cli), withoutFlags("aiohttp", python)),
		targets: []target{timesAsFast(2, "harvest", "aiohttp").shownAs("55 KB records, no flags: completed from the catalog")},
	}
	xpathScenario = scenario{
		name: "xpath-edit",
		site: asServed(site{groups: 8, each: 500, size: 55 * kB}),
		sides: mustEdit(func(r editedRecord) bool { return r.Title == "Edited" },
			download("harvest", cli, "--modifier", setTitle), download("aiohttp", python, "--modifier", setTitle)),
		targets: []target{timesAsFast(2, "harvest", "aiohttp").shownAs("55 KB records with one XPath `set`")},
	}
	weekScenario = scenario{
		name:  "week",
		site:  site{software: version5, groups: 10, each: 100, workers: 4},
		sides: []side{withoutFlags("harvest", cli), weekAfter(withoutFlags("harvest", cli)), weekAfter(withoutFlags("aiohttp", python))},
		targets: []target{
			timesFewer(5, requests, "harvest week", "aiohttp week").shownAs("Requests in the seven nights after the first"),
			atMost(0, written, "harvest week"),
		},
	}
)

// editedRecord is what the edits touch, as a parser other than harvest's reads it.
type editedRecord struct {
	Identifier string   `xml:"fileIdentifier>CharacterString"`
	Stamp      string   `xml:"dateStamp>DateTime"`
	Title      string   `xml:"identificationInfo>MD_DataIdentification>citation>CI_Citation>title>CharacterString"`
	West       string   `xml:"identificationInfo>MD_DataIdentification>extent>EX_Extent>geographicElement>EX_GeographicBoundingBox>westBoundLongitude>Decimal"`
	East       string   `xml:"identificationInfo>MD_DataIdentification>extent>EX_Extent>geographicElement>EX_GeographicBoundingBox>eastBoundLongitude>Decimal"`
	Links      []string `xml:"distributionInfo>MD_Distribution>transferOptions>MD_DigitalTransferOptions>onLine>CI_OnlineResource>linkage>URL"`
}

func (r editedRecord) isFilled() bool {
	const services = 5
	return r.Identifier != "" && r.Title != "" && len(r.Links) == services &&
		!slices.ContainsFunc(r.Links, func(link string) bool { return !strings.Contains(link, r.Identifier) })
}

func (r editedRecord) hasRecipe() bool {
	return r.isFilled() && r.West == "-135" && r.East == "-45" && r.Stamp != ""
}

// mustEdit fails the sides whose files lack the edits. It reads one file in
// ten, as encoding/xml would take longer than the sides.
func mustEdit(isEdited func(editedRecord) bool, sides ...side) []side {
	for i := range sides {
		sides[i].count = func(tb *testbed) (output, error) {
			seen := 0
			err := tb.eachFile(func(path string, info fs.FileInfo) error {
				if seen++; seen%10 != 1 {
					return nil
				}
				data, err := os.ReadFile(path)
				if err != nil {
					return err
				}
				var record editedRecord
				if err := xml.Unmarshal(data, &record); err != nil {
					return fmt.Errorf("%s: %w", info.Name(), err)
				} else if !isEdited(record) {
					return fmt.Errorf("%s lacks an edit: %+v", info.Name(), record)
				}
				return nil
			})
			if err != nil {
				return output{}, err
			}
			return tb.countFiles()
		}
	}
	return sides
}
