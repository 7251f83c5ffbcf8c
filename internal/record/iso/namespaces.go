package iso

import (
	"maps"
	"strings"
)

// The namespaces of ISO 19139 and its neighbours.
const (
	GMD        = "http://www.isotc211.org/2005/gmd"
	GMI        = "http://www.isotc211.org/2005/gmi"
	GCO        = "http://www.isotc211.org/2005/gco"
	GMX        = "http://www.isotc211.org/2005/gmx"
	SRV        = "http://www.isotc211.org/2005/srv"
	GML        = "http://www.opengis.net/gml/3.2"
	OldGML     = "http://www.opengis.net/gml"
	XLink      = "http://www.w3.org/1999/xlink"
	XSI        = "http://www.w3.org/2001/XMLSchema-instance"
	XML        = "http://www.w3.org/XML/1998/namespace"
	GeoNetwork = "http://www.fao.org/geonetwork"
)

// A namespace under one of these roots has the form ROOT/prefix[/version].
const (
	root19139  = "http://www.isotc211.org/2005/"
	root191153 = "http://standards.iso.org/iso/19115/-3/"
)

var familyRoots = []string{
	root19139, root191153, "https://schemas.isotc211.org/19115/-1/", "https://schemas.isotc211.org/19115/-2/",
	"https://schemas.isotc211.org/19115/-3/", "http://standards.iso.org/iso/19115/-2/",
	"http://standards.iso.org/iso/19157/-2/",
}

var otherPrefixes = map[string]string{
	GML: "gml", OldGML: "gml", XLink: "xlink", XSI: "xsi", GeoNetwork: "geonet",
	XML: "xml", "http://www.geocat.ch/2008/che": "che",
}

// UsualPrefix returns the prefix that people know a namespace by, or "". All
// versions of a namespace share one.
func UsualPrefix(space string) string {
	for _, root := range familyRoots {
		if rest, ok := strings.CutPrefix(space, root); ok {
			prefix, _, _ := strings.Cut(rest, "/")
			return prefix
		}
	}
	return otherPrefixes[space]
}

// UsualPrefixes lists what UsualPrefix returns for the published namespaces.
func UsualPrefixes() []string {
	prefixes := strings.Fields(`gco gfc gmd gmi gmx gsr gss gts srv
		cat cit dqm gcx gex gmw lan mac mas mcc mco md1 md2 mda mdb mdq mds mdt mex mmi mpc mrc mrd mri mrl mrs msr`)
	for prefix := range maps.Values(otherPrefixes) {
		prefixes = append(prefixes, prefix)
	}
	return prefixes
}
