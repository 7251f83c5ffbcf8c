// Package geonetwork speaks the native protocols of GeoNetwork 2.6 to 4: it
// finds a catalog from a pasted URL, tells its generation, signs in, searches
// and names the URLs of its records.
package geonetwork

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
)

const defaultPortal = "srv"

// Location is what a URL pasted from a GeoNetwork says.
type Location struct {
	// Base is the URL up to the portal, without credentials or a final slash.
	Base *url.URL
	// Portal filters every search. The whole catalog is "srv".
	Portal string
	// Language is the code in the URL, if there is one.
	Language string
	// VirtualCSW names a filtered CSW endpoint of 2.x or 3.x, such as "csw-inspire".
	VirtualCSW string
	// UUID is set if the URL is a record's, or ID if it has the numeric id instead.
	UUID, ID string
}

var (
	sessionID = regexp.MustCompile(`(?i);jsessionid=[^/]*`)
	// The forms of a path, each as base, portal and the rest. An explicit srv
	// comes first, as a context path may look like a portal and a language.
	pathForms = []*regexp.Regexp{
		regexp.MustCompile(`^(.*?)/(srv)(/.*)?$`),
		regexp.MustCompile(`^(.*?)/([\w-]+)(/api(?:/(?:0\.1/)?(?:records|search|site)\b.*|/?)|/metadata/.+)$`),
		regexp.MustCompile(`^(.*)/([\w-]+)(/[a-z]{2,3}/(?:\w+\.[\w.]+|q|csw(?:-[\w-]+)?|xml_\w+)/?)$`),
	}
	datahub      = regexp.MustCompile(`^(.*?)/datahub(?:/(?:dataset|service|reuse)/([^/]+)|/.*)?$`)
	landingPage  = regexp.MustCompile(`/(?:index\.(?:html?|jsp)|home|signin|login\.jsp)?/*$`)
	recordPath   = regexp.MustCompile(`^/(?:api/(?:0\.1/)?records|metadata)/(.+?)(?:/(?:formatters|attachments)(?:/.*)?|/)?$`)
	recordAnchor = regexp.MustCompile(`^/?(?:metadata|metadraf)/([^?]+?)(?:/(?:formatters|tab)/.*|/)?(?:\?.*)?$`)
	languageCode = regexp.MustCompile(`^/([a-z]{2,3})/`)
	virtualCSW   = regexp.MustCompile(`^/[a-z]{2,3}/(csw-[\w-]+)/?$`)
)

// ParseLocation reads any URL of a catalog, of its API or of one of its records.
func ParseLocation(text string) (Location, error) {
	u, err := fetch.ParseURL(text)
	if err != nil {
		return Location{}, err
	}
	path := sessionID.ReplaceAllString(u.EscapedPath(), "")
	base, portal, rest := splitPath(path)
	at := Location{Portal: portal}
	if at.Base, err = url.Parse(u.Scheme + "://" + u.Host + base); err != nil {
		return Location{}, fmt.Errorf("%q is not the URL of a GeoNetwork", fetch.Redact(text))
	}
	if code := submatch(languageCode, rest); code != "api" {
		at.Language = code
	}
	if name := submatch(virtualCSW, rest); name != "csw-publication" {
		at.VirtualCSW = name
	}
	escaped := cmp.Or(submatch(recordAnchor, u.EscapedFragment()), submatch(recordPath, rest))
	if at.UUID, err = url.PathUnescape(escaped); err != nil {
		return Location{}, fmt.Errorf("the record's identifier in %q: %w", fetch.Redact(text), err)
	}
	if at.UUID == "" {
		at.UUID, at.ID = recordInQuery(u.Query(), rest)
	}
	return at, nil
}

func splitPath(path string) (base, portal, rest string) {
	for _, form := range pathForms {
		if parts := form.FindStringSubmatch(path); parts != nil {
			return strings.TrimRight(parts[1], "/"), parts[2], parts[3]
		}
	}
	if parts := datahub.FindStringSubmatch(path); parts != nil {
		if parts[2] != "" {
			rest = "/metadata/" + parts[2]
		}
		return "/geonetwork", defaultPortal, rest
	}
	return landingPage.ReplaceAllString(path, ""), defaultPortal, ""
}

func recordInQuery(query url.Values, service string) (uuid, id string) {
	for name, values := range query {
		query[strings.ToLower(name)] = values
	}
	switch {
	case query.Has("uuid"):
		return query.Get("uuid"), ""
	case strings.Contains(service, "/csw"):
		return query.Get("id"), ""
	}
	return "", query.Get("id")
}

func submatch(form *regexp.Regexp, text string) string {
	if parts := form.FindStringSubmatch(text); parts != nil {
		return parts[1]
	}
	return ""
}

// IsRecord reports whether the URL was that of one record.
func (l Location) IsRecord() bool { return l.UUID != "" || l.ID != "" }

// IsPart reports whether the URL was that of a portal or a virtual CSW, which
// list only some of the catalog's records.
func (l Location) IsPart() bool { return l.Portal != defaultPortal || l.VirtualCSW != "" }

// Name is the same for every spelling of one catalog, portal or record.
func (l Location) Name() string {
	parts := []string{fetch.HostName(l.Base) + l.Base.Path, l.Portal, l.VirtualCSW}
	if l.IsRecord() {
		parts = append(parts, "records", cmp.Or(l.UUID, l.ID))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/")
}

// API returns the URL of a path of the REST API, which 3.2 introduced.
func (l Location) API(path string) string { return l.Base.String() + "/" + l.Portal + "/api/" + path }
