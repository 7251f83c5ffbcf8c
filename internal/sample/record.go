package sample

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
)

// Schema is a metadata standard, named as GeoNetwork names it.
type Schema string

// The schemas in which records are generated, with their root elements.
const (
	ISO19139         Schema = "iso19139"        // gmd:MD_Metadata
	ISO19115_2       Schema = "iso19115-2"      // gmi:MI_Metadata
	ISO19115_3       Schema = "iso19115-3.2018" // mdb:MD_Metadata
	NationalProfile  Schema = "iso19139.che"    // che:CHE_MD_Metadata
	DublinCore       Schema = "dublin-core"     // simpledc
	FeatureCatalogue Schema = "iso19110"        // gfc:FC_FeatureCatalogue

	cswRecord Schema = "csw-record" // csw:Record, the Dublin Core output of a CSW
)

const (
	nsGMD = "http://www.isotc211.org/2005/gmd"
	nsGMI = "http://www.isotc211.org/2005/gmi"
	nsCSW = "http://www.opengis.net/cat/csw/2.0.2"

	xmlnsXSI   = ` xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"`
	xmlnsGMD   = ` xmlns:gmd="` + nsGMD + `"`
	xmlnsGMI   = ` xmlns:gmi="` + nsGMI + `"`
	xmlnsGCO   = ` xmlns:gco="http://www.isotc211.org/2005/gco"`
	xmlnsSRV   = ` xmlns:srv="http://www.isotc211.org/2005/srv"`
	xmlnsGML   = ` xmlns:gml="http://www.opengis.net/gml/3.2"`
	xmlnsXLink = ` xmlns:xlink="http://www.w3.org/1999/xlink"`
	xmlnsCSW   = ` xmlns:csw="` + nsCSW + `"`
	xmlnsOWS   = ` xmlns:ows="http://www.opengis.net/ows"`
	xmlnsDC    = ` xmlns:dc="http://purl.org/dc/elements/1.1/"`
	xmlnsDCT   = ` xmlns:dct="http://purl.org/dc/terms/"`
)

// A form is the structure of a record: everything but its facts.
type form struct {
	schema       Schema
	size         int // wanted, in bytes
	ncISO        bool
	noIdentifier bool
	noTitle      bool
	links        bool
	parent       bool
	brief        bool // only what identifies the dataset
}

var layouts sync.Map // form to layout

func (f form) write(buf *bytes.Buffer, facts *facts) {
	l, ok := layouts.Load(f)
	if !ok {
		l, _ = layouts.LoadOrStore(f, compile(f.grown()))
	}
	l.(layout).write(buf, facts)
}

// grown returns the markup with as many extra variables as reach the size.
func (f form) grown() string {
	const probe = 64
	core := f.markup(0)
	growth := len(f.markup(probe)) - len(core)
	if growth == 0 || f.size <= len(core) {
		return core
	}
	return f.markup((f.size - len(core)) * probe / growth)
}

func (f form) markup(extraVariables int) string {
	variables := []variable{{"${variable}", "${standardName}", "${units}"}}
	for i := range extraVariables {
		s, depth := subjects[i%len(subjects)], 5*(i/len(subjects))
		variables = append(variables, variable{fmt.Sprintf("%s_%05dm", s.variable, depth), s.standardName, s.units})
	}
	var root string
	switch f.schema {
	case ISO19115_3:
		root = mdbRecord(variables)
	case DublinCore:
		root = dublinCoreRecord("simpledc")
	case cswRecord:
		root = dublinCoreRecord("csw:Record" + xmlnsCSW)
	case FeatureCatalogue:
		root = featureCatalogueRecord()
	default:
		root = f.isoRecord(variables)
	}
	return xmlDeclaration + root + "\n"
}

type variable struct{ name, standardName, units string }

func eachVariable(variables []variable, markup func(variable) string) string {
	parts := make([]string, len(variables))
	for i, v := range variables {
		parts[i] = markup(v)
	}
	return strings.Join(parts, "\n")
}

func text(path, value string) string { return leaf(path+" > gco:CharacterString", value) }

func textOrMissing(name, value string, missing bool) string {
	if missing {
		return "<" + name + ` gco:nilReason="missing"/>`
	}
	return text(name, value)
}

// code writes a value of the code list that ends the path.
func code(path, value string) string {
	list := path[strings.LastIndexByte(path, ':')+1:]
	return leaf(path+` codeList="https://example.org/codelists.xml#`+list+`" codeListValue="`+value+`"`, value)
}

// boundingBox is the same in ISO 19139 and 19115-3 but for its prefix.
func boundingBox(prefix string) string {
	return nest(prefix+":geographicElement > "+prefix+":EX_GeographicBoundingBox",
		leaf(prefix+":westBoundLongitude > gco:Decimal", "${west}"),
		leaf(prefix+":eastBoundLongitude > gco:Decimal", "${east}"),
		leaf(prefix+":southBoundLatitude > gco:Decimal", "${south}"),
		leaf(prefix+":northBoundLatitude > gco:Decimal", "${north}"))
}

func timePeriod(prefix, id string) string {
	return nest(prefix+":temporalElement > "+prefix+":EX_TemporalExtent > "+prefix+`:extent > gml:TimePeriod gml:id="`+id+`"`,
		leaf("gml:beginPosition", "${begin}"),
		leaf("gml:endPosition", "${end}"))
}

func mdbRecord(variables []variable) string {
	root := "mdb:MD_Metadata" + xmlnsGML
	for _, module := range []string{"mdb/2.0", "cit/2.0", "mcc/1.0", "mri/1.0", "gex/1.0", "gco/1.0"} {
		root += ` xmlns:` + module[:3] + `="http://standards.iso.org/iso/19115/-3/` + module + `"`
	}
	date := func(path, value string) string {
		return nest(path+" > cit:CI_Date", leaf("cit:date > gco:DateTime", value), code("cit:dateType > cit:CI_DateTypeCode", "revision"))
	}
	return nest(root,
		text("mdb:metadataIdentifier > mcc:MD_Identifier > mcc:code", "${identifier}"),
		nest("mdb:contact > cit:CI_Responsibility",
			code("cit:role > cit:CI_RoleCode", "pointOfContact"),
			text("cit:party > cit:CI_Organisation > cit:name", "${owner}")),
		date("mdb:dateInfo", "${stamp}"),
		nest("mdb:identificationInfo > mri:MD_DataIdentification",
			nest("mri:citation > cit:CI_Citation", text("cit:title", "${title}"), date("cit:date", "${end}")),
			text("mri:abstract", "${abstract}"),
			nest("mri:extent > gex:EX_Extent", boundingBox("gex"), timePeriod("gex", "period")),
			nest("mri:descriptiveKeywords > mri:MD_Keywords",
				eachVariable(variables, func(v variable) string { return text("mri:keyword", v.standardName) }))))
}

func dublinCoreRecord(root string) string {
	return nest(root+xmlnsDC+xmlnsDCT,
		leaf("dc:identifier", "${identifier}"),
		leaf("dc:title", "${title}"),
		leaf("dc:type", "dataset"),
		leaf("dc:subject", "${keyword}"),
		leaf("dc:publisher", "${owner}"),
		leaf("dct:modified", "${stamp}"),
		leaf("dct:abstract", "${abstract}"))
}

func featureCatalogueRecord() string {
	return nest(`gfc:FC_FeatureCatalogue xmlns:gfc="http://www.isotc211.org/2005/gfc" xmlns:gmx="http://www.isotc211.org/2005/gmx"`+
		xmlnsGCO+xmlnsGMD+` uuid="${identifier}"`,
		text("gmx:name", "${title}"),
		text("gmx:scope", "${abstract}"),
		text("gmx:versionNumber", "1.0"),
		leaf("gmx:versionDate > gco:DateTime", "${stamp}"),
		contact("gfc:producer"),
		leaf("gfc:featureType > gfc:FC_FeatureType > gfc:typeName > gco:LocalName", "${variable}"))
}
