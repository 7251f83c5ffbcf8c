package rules

import (
	"encoding/xml"
	"fmt"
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

var catalogRules = map[Catalog]func(*judge){
	CKAN:       (*judge).checkForCKAN,
	Pycsw:      (*judge).checkForPycsw,
	GeoNetwork: (*judge).checkForGeoNetwork,
}

// ParseCatalog returns the catalog with that name, in any letter case.
func ParseCatalog(name string) (Catalog, error) {
	catalog := Catalog(strings.ToLower(strings.TrimSpace(name)))
	if catalogRules[catalog] == nil {
		return "", fmt.Errorf("unknown catalog %q: choose %s, %s or %s", name, CKAN, Pycsw, GeoNetwork)
	}
	return catalog, nil
}

var (
	gmdRoot = xml.Name{Space: iso.GMD, Local: "MD_Metadata"}
	gmiRoot = xml.Name{Space: iso.GMI, Local: "MI_Metadata"}
	mdbRoot = xml.Name{Space: "http://standards.iso.org/iso/19115/-3/mdb/2.0", Local: "MD_Metadata"}
)

const (
	convertRoot = "Harvest from GeoNetwork without --native, or convert with --modifier exec=COMMAND and a stylesheet."
	plainID     = "Harvest with --modifier identifier=TEMPLATE, which writes a plain one."
)

var (
	ckanRoot = Define("ckan-root", Error, "CKAN does not recognise the root",
		"It must be spelled gmd:MD_Metadata or gmi:MI_Metadata, with that prefix. "+convertRoot)
	ckanValidator = Define("ckan-validator", Warning, "CKAN's default validator refuses it",
		`Give the CKAN source the setting {"validator_profiles":["iso19139ngdc"]}. `+
			"For a gmi root alone, --modifier iso19139 also does.")
	ckanAnchor = Define("ckan-anchor-identifier", Warning, "CKAN ignores an identifier that is a gmx:Anchor",
		"It uses a hash of the file's URL instead. "+plainID)
	dataGovParts = Define("datagov-incomplete", Warning, "data.gov needs more",
		"Add what is missing at the source, or harvest with --modifier set. Other CKAN sites do without it.")
)

func (j *judge) checkForCKAN() {
	record := &j.Fields
	// CKAN looks for the text of the closing tag, not for its namespace.
	if record.RootName != "gmd:MD_Metadata" && record.RootName != "gmi:MI_Metadata" {
		j.add(ckanRoot, "<"+record.RootName+">")
	} else if refused := refusedByCKANValidator(record); len(refused) > 0 {
		j.add(ckanValidator, "it has "+strings.Join(refused, ", "))
	}
	if record.AnchoredID {
		j.add(ckanAnchor, "")
	}
	if missing := missingForDataGov(record); len(missing) > 0 {
		j.add(dataGovParts, "no "+strings.Join(missing, ", no "))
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
	pycswRoot    = Define("pycsw-root", Error, "pycsw does not support the root", convertRoot)
	pycswVersion = Define("pycsw-version", Warning, "pycsw reads ISO 19115-3 only from version 3",
		"Upgrade pycsw, or harvest from GeoNetwork without --native.")
	pycswAnchor         = Define("pycsw-anchor-identifier", Error, "pycsw refuses an identifier that is a gmx:Anchor", plainID)
	pycswIdentification = Define("pycsw-identification", Error, "pycsw refuses a record without identificationInfo",
		"Complete it at the source, or leave it out with --modifier drop=XPATH.")
	pycswComma = Define("pycsw-identifier-comma", Warning, "pycsw's GetRecordById splits the identifier at its comma",
		"Harvest with --modifier identifier=TEMPLATE or --modifier replace.")
)

func (j *judge) checkForPycsw() {
	record := &j.Fields
	switch record.Root {
	case gmdRoot, gmiRoot:
	case mdbRoot:
		j.add(pycswVersion, "")
	default:
		j.add(pycswRoot, "<"+record.RootName+"> in "+record.Root.Space)
	}
	if record.AnchoredID {
		j.add(pycswAnchor, "")
	}
	if !record.HasIdentification {
		j.add(pycswIdentification, "")
	}
	if strings.Contains(record.Identifier, ",") {
		j.add(pycswComma, "")
	}
}

var (
	geoNetworkGMI = Define("geonetwork-gmi", Error, "GeoNetwork refuses a gmi root",
		"Harvest with --modifier iso19139, or send the folder with harvest publish geonetwork, which converts on the way.")
	geoNetworkPlugin = Define("geonetwork-plugin", Warning, "GeoNetwork needs a schema plugin for the root",
		"Install one on the server, or harvest from GeoNetwork without --native.")
)

func (j *judge) checkForGeoNetwork() {
	record := &j.Fields
	switch record.Root {
	case gmdRoot, mdbRoot:
	case gmiRoot:
		j.add(geoNetworkGMI, "")
	default:
		j.add(geoNetworkPlugin, "<"+record.RootName+"> in "+record.Root.Space)
	}
}
