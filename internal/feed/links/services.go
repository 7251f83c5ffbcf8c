package links

import (
	"net/url"
	"regexp"
	"strings"
)

// A data service answers its bare address with an error, whether or not it has
// the dataset. Each kind is known by a segment of the path or by the record's
// protocol, and has a small document that describes the dataset.
var (
	ogcPath     = regexp.MustCompile(`(?i)/(?:nc)?(wms|wcs|wfs|wmts|wps|sos|csw)(?:server)?(?:/|$)`)
	ogcProtocol = regexp.MustCompile(`(?i)\b(wms|wcs|wfs|wmts|wps|sos|csw)\b`)

	dataServices = []struct {
		path, protocol *regexp.Regexp
		suffix, query  string
	}{
		{path: regexp.MustCompile(`/dap4/.`), protocol: regexp.MustCompile(`(?i)dap4`), suffix: ".dmr.xml"},
		{path: regexp.MustCompile(`/(dodsC|dods|opendap|griddap|tabledap)/.`), protocol: regexp.MustCompile(`(?i)\b(opendap|dap2?|dods)\b`), suffix: ".dds"},
		{path: regexp.MustCompile(`/ncss/.`), protocol: regexp.MustCompile(`(?i)\bncss\b`), suffix: "/dataset.xml"},
		{path: regexp.MustCompile(`/cdmremote/.`), protocol: regexp.MustCompile(`(?i)cdmremote`), query: "req=header"},
	}

	// notBare matches the path of a folder, a page, a plain download or a chosen reply.
	notBare = regexp.MustCompile(`/fileServer/|(/|\.(html?|xml|dds|das|ddx|dmr|dods|dap|info|ascii|graph))$`)
)

// description returns the URL to ask in place of a data service's bare address,
// or "" for any other link.
func description(link url.URL, protocol string) string {
	if link.RawQuery == "" && link.Path != "" && !notBare.MatchString(link.Path) {
		for _, service := range dataServices {
			if service.path.MatchString(link.Path) || service.protocol.MatchString(protocol) {
				link.RawPath, link.Path = link.EscapedPath()+service.suffix, link.Path+service.suffix
				link.RawQuery, link.ForceQuery = service.query, false
				return link.String()
			}
		}
	}
	return capabilities(link, protocol)
}

// capabilities completes the address of an OGC service, and keeps parameters such
// as MapServer's map.
func capabilities(link url.URL, protocol string) string {
	parameters, _ := url.ParseQuery(strings.ToLower(link.RawQuery)) // what parses is enough
	if parameters.Has("request") || strings.Contains(link.Path, "/fileServer/") {
		return ""
	}
	added := "request=GetCapabilities"
	if !ogcProtocol.MatchString(parameters.Get("service")) {
		match := ogcProtocol.FindStringSubmatch(protocol)
		if match == nil {
			match = ogcPath.FindStringSubmatch(link.Path)
		}
		if match == nil {
			return ""
		}
		added = "service=" + strings.ToUpper(match[1]) + "&" + added
	}
	link.RawQuery = strings.TrimPrefix(strings.TrimSuffix(link.RawQuery, "&")+"&"+added, "&")
	return link.String()
}

// isService reports whether a record's protocol names a data service.
func isService(protocol string) bool {
	return protocol != "" && description(url.URL{Path: "/dataset"}, protocol) != ""
}
