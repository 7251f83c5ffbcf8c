package modifiers

import (
	"net/url"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/iso"
)

// service is how a link to a THREDDS service is written. The protocols are
// those by which CKAN and GeoNetwork recognise it.
type service struct{ name, protocol, suffix, function string }

var opendap = service{"OPeNDAP", "OPeNDAP:OPeNDAP", "", "download"}

// services is by lower-case serviceType.
var services = map[string]service{
	"opendap": opendap, "dods": opendap,
	"httpserver":   {"HTTP download", "WWW:DOWNLOAD-1.0-http--download", "", "download"},
	"wms":          {"Web Map Service", "OGC:WMS", "?service=WMS&version=1.3.0&request=GetCapabilities", "information"},
	"wcs":          {"Web Coverage Service", "OGC:WCS", "?service=WCS&version=1.0.0&request=GetCapabilities", "information"},
	"netcdfsubset": {"NetCDF Subset Service", "UNIDATA:NCSS", "/dataset.html", "download"},
}

func fill(r *downloader.Record) error {
	needsID, needsTitle := r.ID != "" && r.FileIdentifier() == "", r.Name != "" && r.Title() == ""
	links := slices.DeleteFunc(slices.Clone(r.Access), func(a collectors.Access) bool {
		return services[strings.ToLower(a.Service)] == service{} || !strings.HasPrefix(a.URL, "http")
	})
	if !needsID && !needsTitle && len(links) == 0 {
		return nil
	}
	return r.Edit(func(doc *etree.Document) (changed bool, err error) {
		main := iso.Main(doc)
		if main == nil {
			return false, nil
		}
		if needsID {
			changed, err = iso.SetIdentifier(doc, r.ID)
		}
		changed = needsTitle && fillTitle(main, r.Name) || changed
		return addLinks(main, links) || changed, err
	})
}

// isReference reports whether a property is empty because it links to its value.
func isReference(property *etree.Element) bool {
	return len(property.ChildElements()) == 0 && (property.SelectAttr("href") != nil || property.SelectAttr("uuidref") != nil)
}

func fillTitle(main *etree.Element, title string) bool {
	citation := main.FindElement("identificationInfo[1]/*/citation")
	if citation == nil || isReference(citation) {
		return false
	}
	if len(citation.ChildElements()) == 0 && citation.NamespaceURI() == iso.GMD {
		class := iso.Class(citation, iso.GMD, "CI_Citation")
		iso.Add(class, iso.GMD, "title")
		date := iso.Add(class, iso.GMD, "date") // a citation must have one
		iso.SetAttr(date, iso.GCO, "nilReason", "missing")
	}
	property := citation.FindElement("*/title")
	if property != nil {
		iso.SetText(iso.CharacterString(property), title)
	}
	return property != nil
}

func addLinks(main *etree.Element, links []collectors.Access) bool {
	if len(links) == 0 || iso.MDBNamespace(main) != "" {
		return false
	}
	known := map[string]bool{}
	iso.Walk(main, func(e *etree.Element) bool {
		if e.Tag == "URL" {
			known[linkKey(e.Text())] = true
		}
		return true
	})
	var options *etree.Element
	for _, link := range links {
		if known[linkKey(link.URL)] {
			continue
		}
		if options == nil {
			info := iso.Property(main, iso.GMD, "distributionInfo")
			if isReference(info) {
				return false
			}
			transfer := iso.AddProperty(iso.Class(info, iso.GMD, "MD_Distribution"), iso.GMD, "transferOptions")
			options = iso.Add(transfer, iso.GMD, "MD_DigitalTransferOptions")
		}
		addLink(options, link.URL, services[strings.ToLower(link.Service)])
		known[linkKey(link.URL)] = true
	}
	return options != nil
}

// linkKey is equal for two links to the same service, however they are spelt.
// The host is left out, as a server behind a proxy writes its own name.
func linkKey(link string) string {
	link, _, _ = strings.Cut(strings.TrimSpace(link), "?")
	_, link, _ = strings.Cut(link, "://")
	_, link, _ = strings.Cut(link, "/")
	if unescaped, err := url.PathUnescape(link); err == nil {
		link = unescaped
	}
	return strings.TrimSuffix(strings.TrimSuffix(link, "/dataset.html"), ".html")
}

func addLink(options *etree.Element, link string, s service) {
	online := iso.Add(iso.Add(options, iso.GMD, "onLine"), iso.GMD, "CI_OnlineResource")
	add := func(property, space, class string) *etree.Element {
		return iso.Add(iso.Add(online, iso.GMD, property), space, class)
	}
	if !strings.Contains(link, "?") {
		link += s.suffix
	}
	add("linkage", iso.GMD, "URL").SetText(link)
	add("protocol", iso.GCO, "CharacterString").SetText(s.protocol)
	add("name", iso.GCO, "CharacterString").SetText(s.name)
	code := add("function", iso.GMD, "CI_OnLineFunctionCode")
	code.CreateAttr("codeList", "http://www.isotc211.org/2005/resources/Codelist/gmxCodelists.xml#CI_OnLineFunctionCode")
	code.CreateAttr("codeListValue", s.function)
	code.SetText(s.function)
}
