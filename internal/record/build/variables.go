package build

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/harvest/harvest/internal/record/cf"
)

// band is a variable as ISO describes it.
type band struct{ name, dataType, longName, standardName, units, contentType string }

// typeNames are those of CDL, which ncISO and netCDF's users know.
var typeNames = map[cf.Type]string{
	cf.Int8: "byte", cf.Uint8: "ubyte", cf.Int16: "short", cf.Uint16: "ushort", cf.Int32: "int", cf.Uint32: "uint",
	cf.Float32: "float", cf.Float64: "double",
}

const (
	measurement = "physicalMeasurement"
	coordinate  = "coordinate"
)

// contentTypes are the values of ACDD's coverage_content_type.
var contentTypes = []string{
	measurement, "modelResult", "image", "thematicClassification",
	"qualityInformation", "auxiliaryInformation", "referenceInformation", coordinate,
}

// bands returns the file's variables, or else the catalog's.
func (r *record) bands() (bands []band) {
	coordinates := map[string]bool{}
	for _, v := range r.Variables {
		for name := range strings.FieldsSeq(v.Attributes.Text("coordinates") + " " + v.Attributes.Text("bounds", "climatology") + " " + v.Attributes.Text("grid_mapping")) {
			coordinates[name] = true
		}
		for _, dimension := range v.Dimensions {
			coordinates[path.Base(dimension.Name)] = true
		}
	}
	for _, v := range r.Variables {
		b := band{
			v.Name, cmp.Or(typeNames[v.Type], string(v.Type)),
			v.Attributes.Text("long_name"), v.Attributes.Text("standard_name"), v.Attributes.Text("units"), v.Attributes.Text("coverage_content_type"),
		}
		switch {
		case slices.Contains(contentTypes, b.contentType):
		case coordinates[path.Base(v.Name)], slices.Contains([]string{"latitude", "longitude", "time"}, b.standardName):
			b.contentType = coordinate
		default:
			b.contentType = measurement
		}
		bands = append(bands, b)
	}
	if len(bands) == 0 {
		for _, v := range r.catalog.Variables {
			bands = append(bands, band{cmp.Or(v.Name, v.VocabularyName), "", v.Description, v.VocabularyName, v.Units, measurement})
		}
	}
	return distinct(bands, func(b band) string { return b.name })
}

// quantities names what the dataset holds, apart from its coordinates.
func (r *record) quantities() (names []string) {
	for _, b := range r.bands() {
		if b.contentType != coordinate {
			names = append(names, oneLine(cmp.Or(b.longName, strings.ReplaceAll(b.standardName, "_", " "), b.name)))
		}
	}
	return distinct(names, strings.ToLower)
}

func (r *record) coverages() {
	bands := r.bands()
	for _, contentType := range contentTypes {
		if !slices.ContainsFunc(bands, func(b band) bool { return b.contentType == contentType }) {
			continue
		}
		r.in("contentInfo/gmi:MI_CoverageDescription", func() {
			r.nothing("attributeDescription", "unknown")
			r.code("contentType", "MD_CoverageContentTypeCode", contentType)
			for i, b := range bands {
				if b.contentType == contentType {
					r.in("dimension/MD_Band", func() { r.band(b, i) })
				}
			}
		})
	}
}

func (w *writer) band(b band, index int) {
	w.in("sequenceIdentifier/gco:MemberName", func() {
		w.text("gco:aName", b.name)
		w.text("gco:attributeType/gco:TypeName/gco:aName", cmp.Or(b.dataType, "unknown"))
	})
	if b.longName != "" && b.standardName != "" {
		b.longName += " (" + b.standardName + ")"
	}
	w.text("descriptor", cmp.Or(b.longName, b.standardName))
	if b.units != "" {
		w.in("units/gml:UnitDefinition", func() {
			w.value("gml:identifier", b.units, "codeSpace", "https://www.unidata.ucar.edu/software/udunits/")
		}, "gml:id", "unit"+strconv.Itoa(index+1))
	}
}
