// Package build writes the ISO 19115-2 record of a dataset from its attributes,
// variables and extent, and from what its catalog says. A record is valid whatever
// those hold, and depends on nothing else: there is no clock here.
//
// For text the file comes first, then the catalog. Attribute names are those of
// ACDD and CF, followed by their common variants.
package build

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/record/cf"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/listing"
)

// Revision changes whenever the same input would give another record.
const Revision = "1"

// Entry is what a catalog says of a dataset.
type Entry struct {
	// Identifier is that of the record, and ID that of the dataset in its catalog.
	Identifier, ID string
	// Name is the title, unless the file has one.
	Name     string
	Modified time.Time
	Metadata *listing.Metadata // may be nil
	Links    []Link
}

// Content is what was read from a dataset itself. It is zero if nothing was.
type Content struct {
	cf.Dataset
	Extent cf.Extent
	// Origin completes "built from", for the lineage.
	Origin string
	// Unread says why some coordinates can never be had, if so.
	Unread string
}

// FromRecord returns the title, abstract and extent of a file that can be read
// only through its ISO record.
func FromRecord(record *iso.Record) Content {
	attributes := cf.Attributes{cf.Text("title", record.Title), cf.Text("summary", record.Abstract)}
	if len(record.Boxes) > 0 {
		box := record.Boxes[0]
		attributes = append(attributes, cf.Text("geospatial_lon_min", box.West), cf.Text("geospatial_lon_max", box.East),
			cf.Text("geospatial_lat_min", box.South), cf.Text("geospatial_lat_max", box.North))
	}
	if len(record.Periods) > 0 {
		attributes = append(attributes, cf.Text("time_coverage_start", record.Periods[0].Begin), cf.Text("time_coverage_end", record.Periods[0].End))
	}
	dataset := cf.Dataset{Attributes: attributes}
	return Content{Dataset: dataset, Extent: dataset.StatedExtent(), Origin: "its ISO service"}
}

// Dataset returns the record of one dataset.
func Dataset(entry Entry, content Content) []byte { return newRecord(entry, content).bytes() }

// Describes reports whether a catalog's metadata is enough for a record, which a
// format or an authority is not.
func Describes(m *listing.Metadata) bool {
	return m != nil && (m.Box != nil || m.Period != nil ||
		len(m.Documentation)+len(m.Keywords)+len(m.Projects)+len(m.Variables)+len(m.Creators)+len(m.Publishers)+len(m.Contributors) > 0)
}

// record is one record being written.
type record struct {
	writer
	Entry
	Content
	catalog *listing.Metadata // never nil
	series  *Series           // nil for a single dataset
}

func newRecord(entry Entry, content Content) *record {
	return &record{Entry: entry, Content: content, catalog: cmp.Or(entry.Metadata, &listing.Metadata{})}
}

func (r *record) attribute(names ...string) string { return r.Attributes.Text(names...) }

func (r *record) level() string {
	if r.series != nil {
		return "series"
	}
	return "dataset"
}

func (r *record) bytes() []byte {
	r.out = append(make([]byte, 0, 16<<10+1<<10*len(r.Variables)), `<?xml version="1.0" encoding="UTF-8"?>`...)
	// CKAN recognises a record by the text of this tag, with this prefix.
	r.in("gmi:MI_Metadata", func() {
		r.text("fileIdentifier", r.Identifier)
		r.text("language", "eng")
		r.code("characterSet", "MD_CharacterSetCode", "utf8")
		r.code("hierarchyLevel", "MD_ScopeCode", r.level())
		if r.series != nil {
			r.text("hierarchyLevelName", r.level())
		}
		r.contacts()
		r.dateTime("dateStamp", r.dateStamp())
		r.text("metadataStandardName", "ISO 19115-2 Geographic Information - Metadata Part 2 Extensions for imagery and gridded data")
		r.text("metadataStandardVersion", "ISO 19115-2:2009(E)")
		r.axes()
		r.referenceSystems()
		r.in("identificationInfo/MD_DataIdentification", r.identification)
		r.coverages()
		r.distribution()
		r.in("dataQualityInfo/DQ_DataQuality", r.lineage)
		r.acquisition()
	}, "xmlns:gmi", iso.GMI, "xmlns:gmd", iso.GMD, "xmlns:gco", iso.GCO, "xmlns:gml", iso.GML, "xmlns:xsi", iso.XSI,
		"xsi:schemaLocation", iso.GMI+" https://data.noaa.gov/resources/iso19139/schema.xsd")
	return append(r.out, '\n')
}

func (r *record) distribution() {
	links := slices.Clone(r.Links)
	for _, name := range []string{"metadata_link", "infoUrl", "further_info_url"} {
		links = append(links, PageLink("More information", r.attribute(name)))
	}
	for _, d := range r.catalog.Documentation {
		links = append(links, PageLink(cmp.Or(d.Title, "Documentation"), d.URL))
	}
	links = distinct(links, func(l Link) string { return validURL(l.URL) })

	r.in("distributionInfo/MD_Distribution", func() {
		if r.catalog.DataFormat != "" {
			r.in("distributionFormat/MD_Format", func() {
				r.text("name", r.catalog.DataFormat)
				r.nothing("version", "unknown")
			})
		}
		for _, publisher := range r.publishers() {
			r.party("distributor/MD_Distributor/distributorContact", publisher, "publisher")
		}
		if len(links) > 0 {
			r.in("transferOptions/MD_DigitalTransferOptions", func() {
				for _, link := range links {
					r.onlineResource("onLine", link)
				}
			})
		}
	})
}

func (r *record) lineage() {
	r.code("scope/DQ_Scope/level", "MD_ScopeCode", r.level())
	r.in("lineage/LI_Lineage", func() {
		r.text("statement", paragraphs(cmp.Or(withoutRequest(r.attribute("history")), r.catalog.Text("history")), r.howBuilt()))
		r.text("source/LI_Source/description", r.attribute("source"))
	})
}

func (r *record) howBuilt() string {
	text := "This record was built by harvest from the THREDDS catalog"
	if r.Origin != "" {
		text += " and " + r.Origin
	}
	if text += "."; r.series != nil {
		text += " " + r.series.summary()
	}
	if r.Unread != "" {
		text += " Not all coordinates were read, as " + r.Unread + "."
	}
	if box := r.Extent.Box; box != nil && box.Source != "" {
		text += fmt.Sprintf(" Its box is from %s.", box.Source)
	}
	if period := r.Extent.Period; period != nil && period.Source != "" {
		text += fmt.Sprintf(" Its period is from %s.", period.Source)
	}
	return text
}

// withoutRequest removes the lines that ERDDAP adds to a history for the request
// that reads it, as they bear the time of that request.
func withoutRequest(history string) string {
	lines := strings.Split(history, "\n")
	now, request, _ := strings.Cut(lines[len(lines)-1], " ")
	if !strings.HasPrefix(request, "http") || !strings.HasSuffix(request, ".das") {
		return history
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, now+" ") }), "\n")
}

// distinct keeps the first item with each key, and none whose key is zero.
func distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{*new(K): true}
	return slices.DeleteFunc(items, func(item T) bool {
		k := key(item)
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}

func itself[T any](item T) T { return item }

func paragraphs(texts ...string) string { return strings.Join(distinct(texts, itself), "\n\n") }

// split returns the items of a list. A space never separates them, as in "sea ice".
func split(list, separators string) []string {
	items := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(separators, r) })
	for i, item := range items {
		items[i] = oneLine(item)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
