package rules

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/beevik/etree"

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

// catalogChecks ends with the change of root, which replaces the draft.
var catalogChecks = []struct {
	name   Catalog
	checks []func(*judge)
}{
	{CKAN, []func(*judge){(*judge).checkForCKAN}},
	{Pycsw, []func(*judge){(*judge).checkForPycsw, (*judge).checkPycswParser, (*judge).checkPycswBox, (*judge).checkPycswPeriod}},
	{GeoNetwork, []func(*judge){(*judge).checkForGeoNetwork}},
}

// ParseCatalog returns the catalog with that name, in any letter case.
func ParseCatalog(name string) (Catalog, error) {
	for _, catalog := range catalogChecks {
		if strings.EqualFold(strings.TrimSpace(name), string(catalog.name)) {
			return catalog.name, nil
		}
	}
	return "", fmt.Errorf("unknown catalog %q: choose %s, %s or %s", name, CKAN, Pycsw, GeoNetwork)
}

var mdbRoot = xml.Name{Space: "http://standards.iso.org/iso/19115/-3/mdb/2.0", Local: "MD_Metadata"}

func (j *judge) isISO19139() bool { return j.Root == iso.RootGMD || j.Root == iso.RootGMI }

// The remedies for a root that nothing here converts.
const (
	dropOtherRoots = "GeoNetwork converts such records if you harvest without --native. To leave them out, harvest with --modifier "
	onlyISO19139   = dropOtherRoots + `'drop=not(/gmd:MD_Metadata|/gmi:MI_Metadata)'`
	onlyKnownRoots = dropOtherRoots + `'drop=not(/gmd:MD_Metadata|/gmi:MI_Metadata|/*[contains(namespace-uri(), "/mdb/2.0")])'`
)

// checkAnchor applies a catalog's rule against an identifier that is a gmx:Anchor.
func (j *judge) checkAnchor(rule *Rule) {
	if !j.AnchoredID || j.Identifier == "" {
		return
	}
	j.addRepairable(rule, "")
	j.setIdentifier(j.Identifier)
}

func (j *judge) setIdentifier(identifier string) {
	if j.repair != nil {
		j.fail(j.draft.Edit(func(doc *etree.Document) (bool, error) { return iso.SetIdentifier(doc, identifier) }))
		j.stale = true
	}
}

const repairForGeoNetwork = useRepair + "=geonetwork"

var (
	geoNetworkGMI = Define("geonetwork-gmi", Error, "GeoNetwork refuses a gmi root",
		"harvest publish geonetwork converts it on the way. For other routes, harvest with --modifier repair=geonetwork")
	geoNetworkAnchor = Define("geonetwork-anchor-identifier", Error, "GeoNetwork replaces an identifier that is a gmx:Anchor", repairForGeoNetwork)
	geoNetworkPlugin = Define("geonetwork-plugin", Warning, "GeoNetwork needs a schema plugin for the root",
		"Install one on the server. "+onlyKnownRoots)
)

func (j *judge) checkForGeoNetwork() {
	j.checkAnchor(geoNetworkAnchor)
	switch j.Root {
	case iso.RootGMD, mdbRoot:
	case iso.RootGMI:
		j.addRepairable(geoNetworkGMI, "")
		if j.repair != nil {
			removed, err := j.repair.host.Rewrap("gmd:MD_Metadata")
			j.fail(err)
			for _, element := range removed {
				j.repair.host.Note("removed " + element)
			}
		}
	default:
		j.add(geoNetworkPlugin, "<"+j.RootName+"> in "+j.Root.Space)
	}
}
