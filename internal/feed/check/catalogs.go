package check

import (
	"encoding/xml"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/record/iso"
)

// Catalog is catalog software that has rules of its own.
type Catalog string

// The catalogs. CKAN's rules include those of data.gov.
const (
	CKAN       Catalog = "ckan"
	Pycsw      Catalog = "pycsw"
	GeoNetwork Catalog = "geonetwork"
)

var catalogRules = map[Catalog]func(f *File, record *iso.Fields, isUTF8 bool){
	CKAN:       (*File).checkForCKAN,
	Pycsw:      (*File).checkForPycsw,
	GeoNetwork: (*File).checkForGeoNetwork,
}

// ParseCatalog returns the catalog with that name, in any letter case.
func ParseCatalog(name string) (Catalog, error) {
	catalog := Catalog(strings.ToLower(strings.TrimSpace(name)))
	if catalogRules[catalog] == nil {
		return "", fmt.Errorf("unknown catalog %q: choose %s, %s or %s", name, CKAN, Pycsw, GeoNetwork)
	}
	return catalog, nil
}

func distinctCatalogs(asked []Catalog) ([]Catalog, error) {
	var catalogs []Catalog
	for _, name := range asked {
		catalog, err := ParseCatalog(string(name))
		if err != nil {
			return nil, err
		}
		catalogs = append(catalogs, catalog)
	}
	slices.Sort(catalogs)
	return slices.Compact(catalogs), nil
}

var (
	gmdRoot = xml.Name{Space: iso.GMD, Local: "MD_Metadata"}
	gmiRoot = xml.Name{Space: iso.GMI, Local: "MI_Metadata"}
	mdbRoot = xml.Name{Space: "http://standards.iso.org/iso/19115/-3/mdb/2.0", Local: "MD_Metadata"}
)

const (
	convertRoot = "Harvest from GeoNetwork without --native, or convert with --modifier exec=COMMAND and a stylesheet."
	plainID     = "Harvest with --modifier identifier=TEMPLATE, which writes a plain one."
	reencode    = "Save it as UTF-8. harvest converts the records that it collects."
)

var (
	ckanRoot = define("ckan-root", Error, "CKAN does not recognise the root",
		"It must be spelled gmd:MD_Metadata or gmi:MI_Metadata, with that prefix. "+convertRoot)
	ckanValidator = define("ckan-validator", Warning, "CKAN's default validator refuses it",
		`Give the CKAN source the setting {"validator_profiles":["iso19139ngdc"]}. `+
			"For a gmi root alone, --modifier iso19139 also does.")
	ckanAnchor = define("ckan-anchor-identifier", Warning, "CKAN ignores an identifier that is a gmx:Anchor",
		"It uses a hash of the file's URL instead. "+plainID)
	ckanFileName = define("ckan-file-name", Error, "CKAN skips the file",
		"Rename it, or harvest with another --namer.")
	ckanEncoding = define("ckan-encoding", Error, "CKAN and data.gov need UTF-8", reencode)
	dataGovParts = define("datagov-incomplete", Warning, "data.gov needs more",
		"Add what is missing at the source, or harvest with --modifier set. Other CKAN sites do without it.")
)

func (f *File) checkForCKAN(record *iso.Fields, isUTF8 bool) {
	// CKAN looks for the text of the closing tag, not for its namespace.
	if record.RootName != "gmd:MD_Metadata" && record.RootName != "gmi:MI_Metadata" {
		f.add(ckanRoot, "<"+record.RootName+">")
	} else if refused := refusedByCKANValidator(record); len(refused) > 0 {
		f.add(ckanValidator, "it has "+strings.Join(refused, ", "))
	}
	if record.AnchoredID {
		f.add(ckanAnchor, "")
	}
	if reason := skippedName(f.Path, "_"); reason != "" {
		f.add(ckanFileName, reason)
	} else if strings.Contains("/"+f.Path, "/_") {
		f.add(ckanFileName, `the name of a folder above it starts with "_"`)
	}
	if !isUTF8 {
		f.add(ckanEncoding, "")
	}
	if missing := missingForDataGov(record); len(missing) > 0 {
		f.add(dataGovParts, "no "+strings.Join(missing, ", no "))
	}
}

func refusedByCKANValidator(record *iso.Fields) (parts []string) {
	if record.Root == gmiRoot {
		parts = append(parts, "a gmi root")
	}
	if record.Uses(iso.GML) {
		parts = append(parts, "GML 3.2")
	}
	if record.Uses(iso.SRV) {
		parts = append(parts, "service metadata")
	}
	return parts
}

func missingForDataGov(record *iso.Fields) (parts []string) {
	if record.CitationDate == "" {
		parts = append(parts, "citation date")
	}
	if !record.HasContact {
		parts = append(parts, "contact")
	}
	if record.Keyword == "" {
		parts = append(parts, "keyword")
	}
	return parts
}

var (
	pycswRoot    = define("pycsw-root", Error, "pycsw does not support the root", convertRoot)
	pycswVersion = define("pycsw-version", Warning, "pycsw reads ISO 19115-3 only from version 3",
		"Upgrade pycsw, or harvest from GeoNetwork without --native.")
	pycswAnchor         = define("pycsw-anchor-identifier", Error, "pycsw refuses an identifier that is a gmx:Anchor", plainID)
	pycswIdentification = define("pycsw-identification", Error, "pycsw refuses a record without identificationInfo",
		"Complete it at the source, or leave it out with --modifier drop=XPATH.")
	pycswComma = define("pycsw-identifier-comma", Warning, "pycsw's GetRecordById splits the identifier at its comma",
		"Harvest with --modifier identifier=TEMPLATE or --modifier replace.")
	pycswFileName = define("pycsw-file-name", Warning, "pycsw's load-records skips the file",
		"Rename it, or send the folder with harvest publish csw.")
	pycswEncoding = define("pycsw-encoding", Warning, "pycsw 3's load-records needs UTF-8", reencode)
)

func (f *File) checkForPycsw(record *iso.Fields, isUTF8 bool) {
	switch record.Root {
	case gmdRoot, gmiRoot:
	case mdbRoot:
		f.add(pycswVersion, "")
	default:
		f.add(pycswRoot, "<"+record.RootName+"> in "+record.Root.Space)
	}
	if record.AnchoredID {
		f.add(pycswAnchor, "")
	}
	if !record.HasIdentification {
		f.add(pycswIdentification, "")
	}
	if strings.Contains(record.Identifier, ",") {
		f.add(pycswComma, "")
	}
	if reason := skippedName(f.Path, "."); reason != "" {
		f.add(pycswFileName, reason)
	}
	if !isUTF8 {
		f.add(pycswEncoding, "")
	}
}

var (
	geoNetworkGMI = define("geonetwork-gmi", Error, "GeoNetwork refuses a gmi root",
		"Harvest with --modifier iso19139, or send the folder with harvest publish geonetwork, which converts on the way.")
	geoNetworkPlugin = define("geonetwork-plugin", Warning, "GeoNetwork needs a schema plugin for the root",
		"Install one on the server, or harvest from GeoNetwork without --native.")
)

func (f *File) checkForGeoNetwork(record *iso.Fields, _ bool) {
	switch record.Root {
	case gmdRoot, mdbRoot:
	case gmiRoot:
		f.add(geoNetworkGMI, "")
	default:
		f.add(geoNetworkPlugin, "<"+record.RootName+"> in "+record.Root.Space)
	}
}

// skippedName says why a loader that wants ".xml" and passes over names with
// the given prefix would not see a file, or returns "".
func skippedName(file, prefix string) string {
	switch name := path.Base(file); {
	case !strings.HasSuffix(name, ".xml"):
		return "its name does not end in lower-case .xml"
	case strings.HasPrefix(name, prefix):
		return fmt.Sprintf("its name starts with %q", prefix)
	}
	return ""
}
