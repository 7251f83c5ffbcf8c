package sample

import (
	"cmp"
	"crypto/rand"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
)

// GeoNetworkVersion is a release of GeoNetwork, as the server reports it.
type GeoNetworkVersion string

// The releases that can be imitated.
const (
	GeoNetwork26  GeoNetworkVersion = "2.6.4"
	GeoNetwork210 GeoNetworkVersion = "2.10.4"
	GeoNetwork312 GeoNetworkVersion = "3.12.0"
	GeoNetwork42  GeoNetworkVersion = "4.2.0"
	GeoNetwork44  GeoNetworkVersion = "4.4.10"
)

func (v GeoNetworkVersion) hasAPI() bool    { return v == GeoNetwork312 || v.isElastic() }
func (v GeoNetworkVersion) isElastic() bool { return v == GeoNetwork42 || v == GeoNetwork44 }

// GeoNetworkOptions configures a [GeoNetwork]. The zero value is a working 4.4
// at /geonetwork.
type GeoNetworkOptions struct {
	Version     GeoNetworkVersion
	ContextPath string   // "/" for none
	Portals     []string // besides srv; from 3.12
	RecordSize  int      // grows each ISO record to about this many bytes

	// Username and Password make the one account. It sees private entries and
	// may publish.
	Username, Password string
	Token              string // signs in as that account when sent as a Bearer; any other is ignored

	Window      int  // of Elasticsearch on 4.4; the default is 15,000
	BlockSearch bool // a proxy answers the native search with 403
	EmptySearch bool // the native search answers 200 with no body
	OneLanguage bool // a search finds only the entries in the language of its URL; for 2.10 and 3.12
	DisableCSW  bool
	AlwaysInfo  bool // every download outside CSW carries geonet:info
	GuardPublic bool // deleting a public record takes a higher profile than the account's
}

// GeoNetwork is a GeoNetwork catalog with its native search, its downloads, its
// CSW and, from 3.12, its publishing API. It has the groups "sample" (2) and
// "ocean" (3).
type GeoNetwork struct {
	*store
	options    GeoNetworkOptions
	csw        csw
	session    string // the JSESSIONID of the account
	popularity atomic.Int64
	searches   atomic.Int64 // begun on the q service
}

// NewGeoNetwork returns an empty catalog.
func NewGeoNetwork(options GeoNetworkOptions) *GeoNetwork {
	options.Version = cmp.Or(options.Version, GeoNetwork44)
	options.ContextPath = strings.TrimSuffix(cmp.Or(options.ContextPath, "/geonetwork"), "/")
	options.Window = cmp.Or(options.Window, 15_000)

	g := &GeoNetwork{store: newStore(), options: options, session: rand.Text()}
	g.csw = csw{store: g.store, recordSize: options.RecordSize, nextRecord: zeroIfOnlyPage, modified: (*Entry).stamp, hoisted: []string{xmlnsXSI}}
	switch options.Version {
	case GeoNetwork42:
		g.csw.countCap = 10_000
		fallthrough
	case GeoNetwork44:
		g.csw.failPastEnd, g.csw.window, g.csw.modified = true, options.Window, (*Entry).changed
	case GeoNetwork312:
		g.csw.failPastEnd, g.csw.onPoison, g.csw.nextRecord = true, leaveComment, zeroAtEnd
	default:
		g.csw.onPoison = dropSilently
	}
	return g
}

// Popularity returns the number of downloads that were counted as a visit.
func (g *GeoNetwork) Popularity() int { return int(g.popularity.Load()) }

// A call is a request on its way through a [GeoNetwork].
type call struct {
	w http.ResponseWriter
	r *http.Request
	audience
}

func (c call) accepts(mediaType string) bool {
	return strings.Contains(c.r.Header.Get("Accept"), mediaType)
}

func (g *GeoNetwork) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	base, version := g.options.ContextPath, g.options.Version
	path, inside := strings.CutPrefix(r.URL.EscapedPath(), base)
	if !inside || path != "" && path[0] != '/' {
		sendErrorPage(w, http.StatusNotFound, "The requested resource is not available.")
		return
	}
	portal, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	segment, service, _ := strings.Cut(rest, "/")

	c := call{w: w, r: r}
	if !g.authenticate(&c) {
		w.Header().Set("WWW-Authenticate", `Basic realm="GeoNetwork"`)
		sendErrorPage(w, http.StatusUnauthorized, "Bad credentials")
		return
	}
	if version.hasAPI() && slices.Contains(g.options.Portals, portal) {
		c.portal = portal
	}
	if g.options.OneLanguage {
		c.language = segment
	}
	switch {
	case portal == "":
		sendPage(w, http.StatusOK, "Example Ocean Catalog", "Search the catalog.")
	case portal == "signin" || portal == "login.jsp":
		sendLoginPage(w)
	case portal != "srv" && c.portal == "" && version == GeoNetwork44 && service != "":
		redirectKeepingQuery(c, base+"/srv/"+rest, http.StatusFound)
	case portal != "srv" && c.portal == "" && (!version.hasAPI() || service == ""): // else it goes unfiltered
		g.deny(c)
	case version.hasAPI() && !passesXSRF(r, service):
		g.issueXSRFToken(w)
		sendErrorPage(w, http.StatusForbidden, "Invalid CSRF token")
	case segment == "api" && version.hasAPI():
		g.serveAPI(c, service)
	case segment == "en" && version == GeoNetwork210:
		redirectKeepingQuery(c, base+"/srv/eng/"+service, http.StatusMovedPermanently)
	case segment != "api" && len(segment) == g.languageLength():
		g.serveService(c, service)
	default:
		g.deny(c)
	}
}

func (g *GeoNetwork) languageLength() int {
	if g.options.Version == GeoNetwork26 {
		return len("en")
	}
	return len("eng")
}

func redirectKeepingQuery(c call, path string, status int) {
	http.Redirect(c.w, c.r, path+when(c.r.URL.RawQuery != "", "?"+c.r.URL.RawQuery), status)
}

// deny answers a path that does not exist. From 2.10 on, a client that follows
// redirects ends up with status 200.
func (g *GeoNetwork) deny(c call) {
	switch g.options.Version {
	case GeoNetwork26:
		sendServiceError(c, http.StatusNotFound, "service-not-found", "Service not found")
	case GeoNetwork210:
		http.Redirect(c.w, c.r, g.options.ContextPath+"/login.jsp", http.StatusFound)
	default:
		http.Redirect(c.w, c.r, g.options.ContextPath+"/signin?node=srv", http.StatusFound)
	}
}

// authenticate fails only for wrong credentials. 2.6 ignores Basic.
func (g *GeoNetwork) authenticate(c *call) bool {
	if cookie, err := c.r.Cookie("JSESSIONID"); err == nil && cookie.Value == g.session {
		c.signedIn = true
	}
	if g.options.Token != "" && c.r.Header.Get("Authorization") == "Bearer "+g.options.Token {
		c.signedIn = true
	}
	if username, password, sent := c.r.BasicAuth(); sent && g.options.Version != GeoNetwork26 {
		c.signedIn = g.signIn(c.w, username, password)
		return c.signedIn
	}
	return true
}

func (g *GeoNetwork) signIn(w http.ResponseWriter, username, password string) bool {
	if username == "" || username != g.options.Username || password != g.options.Password {
		return false
	}
	g.setCookie(w, "JSESSIONID", g.session)
	return true
}

func (g *GeoNetwork) setCookie(w http.ResponseWriter, name, value string) {
	http.SetCookie(w, &http.Cookie{Name: name, Value: value, Path: cmp.Or(g.options.ContextPath, "/")})
}

// serveLogin takes the credentials of 2.6 as parameters or as an XML body.
func (g *GeoNetwork) serveLogin(c call) {
	username, password := c.r.FormValue("username"), c.r.FormValue("password")
	if body, err := io.ReadAll(c.r.Body); err == nil {
		if request, err := parseXML(body); err == nil {
			username, password = textAt(request, "username"), textAt(request, "password")
		}
	}
	if !g.signIn(c.w, username, password) {
		sendServiceError(c, http.StatusBadRequest, "user-login", "User login failed")
		return
	}
	sendXML(c.w, http.StatusOK, "<ok/>")
}

func (g *GeoNetwork) issueXSRFToken(w http.ResponseWriter) {
	g.setCookie(w, "XSRF-TOKEN", uuidOf("xsrf"+g.session))
}

func passesXSRF(r *http.Request, service string) bool {
	if r.Method == http.MethodGet || r.Method == http.MethodHead ||
		service == "csw" || service == "xml.search" || service == "site" || strings.HasPrefix(service, "search/") {
		return true
	}
	cookie, err := r.Cookie("XSRF-TOKEN")
	return err == nil && cookie.Value != "" && cookie.Value == r.Header.Get("X-XSRF-TOKEN")
}

// serveSearch runs a native search, unless the options break it.
func (g *GeoNetwork) serveSearch(c call, search func(call)) {
	switch {
	case g.options.BlockSearch:
		sendPage(c.w, http.StatusForbidden, "403 Forbidden", "Access to this resource is restricted.")
	case g.options.EmptySearch:
		c.w.WriteHeader(http.StatusOK)
	default:
		search(c)
	}
}
