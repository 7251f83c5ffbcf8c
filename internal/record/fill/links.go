package fill

import (
	"net/url"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/listing"
)

// Link is how a record links to a service. The protocols are those by which
// CKAN and GeoNetwork recognise it.
type Link struct{ URL, Name, Protocol, Function string }

var opendap = Link{"", "OPeNDAP", "OPeNDAP:OPeNDAP", "download"}

// services is by lower-case serviceType. Each URL is what follows the service's own.
var services = map[string]Link{
	"opendap": opendap, "dods": opendap,
	"httpserver":   {"", "HTTP download", "WWW:DOWNLOAD-1.0-http--download", "download"},
	"wms":          {"?service=WMS&version=1.3.0&request=GetCapabilities", "Web Map Service", "OGC:WMS", "information"},
	"wcs":          {"?service=WCS&version=1.0.0&request=GetCapabilities", "Web Coverage Service", "OGC:WCS", "information"},
	"netcdfsubset": {"/dataset.html", "NetCDF Subset Service", "UNIDATA:NCSS", "download"},
}

// LinkTo returns the link to a service, if it is one that catalogs know.
func LinkTo(access listing.Access) (Link, bool) {
	link, known := services[strings.ToLower(access.Service)]
	if strings.Contains(access.URL, "?") {
		link.URL = ""
	}
	link.URL = access.URL + link.URL
	return link, known && strings.HasPrefix(access.URL, "http")
}

func linksTo(accesses []listing.Access) []Link {
	links := make([]Link, 0, len(accesses))
	for _, access := range accesses {
		if link, ok := LinkTo(access); ok && !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	return links
}

func (w *writer) missingLinks(links []Link) []Link {
	if len(links) == 0 {
		return nil
	}
	missing := slices.Clone(links)
	found := func(text string) {
		key := linkKey(text)
		missing = slices.DeleteFunc(missing, func(link Link) bool { return linkKey(link.URL) == key })
	}
	if w.mdb == "" {
		for text := range iso.Texts(w.main, "URL") {
			found(text)
		}
		return missing
	}
	for _, linkage := range iso.Find(w.main, "linkage") {
		for text := range iso.Texts(linkage, "CharacterString") {
			found(text)
		}
	}
	return missing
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

func (w *writer) addLinks(links []Link) {
	if len(links) == 0 {
		return
	}
	options := w.add(w.insert(w.distribution(), "mrd:transferOptions"), "mrd:MD_DigitalTransferOptions")
	if options == nil {
		return
	}
	for _, link := range links {
		online := w.addOnlineResource(options, "mrd:onLine", link.URL)
		w.addText(online, "cit:protocol", link.Protocol)
		w.addText(online, "cit:name", link.Name)
		w.addCode(online, "cit:function/cit:CI_OnLineFunctionCode", link.Function)
	}
}

func (w *writer) addOnlineResource(parent *etree.Element, property, url string) *etree.Element {
	online := w.add(parent, property+"/cit:CI_OnlineResource")
	if w.mdb == "" {
		w.add(online, "gmd:linkage/gmd:URL").SetText(url)
	} else {
		w.addText(online, "cit:linkage", url)
	}
	return online
}

func (w *writer) distribution() *etree.Element {
	return w.enter(w.main, "mdb:distributionInfo", "mrd:MD_Distribution")
}
