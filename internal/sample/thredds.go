package sample

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
)

// ISOService is the state of a THREDDS server's ISO service.
type ISOService int

// A server can list the service without providing it.
const (
	ISOEnabled   ISOService = iota
	ISONotFound             // listed, but the plugin is missing: 404
	ISOForbidden            // listed, but switched off: 403
	ISOUnlisted             // absent from the catalogs
)

// ThreddsOptions configures a [Thredds]. The zero value is a working version 5.
type ThreddsOptions struct {
	Version int // 4 or 5
	ISO     ISOService
	Gzip    bool // compress catalogs for clients that accept it

	// Namer titles each folder and file "Named" and its name, as a scan's <namer> may.
	Namer bool
	// Metadata is XML for the inherited metadata of every catalog.
	Metadata string
	// User and Password open the restricted datasets.
	User, Password string

	// RecordSize grows each record to about this many bytes. Ungrown, one has
	// about 6 KB, or 9 KB with the access links of version 4.
	RecordSize int
	// Box, if set, is that of every record.
	Box Box

	// Now is the clock that stamps records. The default is [time.Now].
	Now func() time.Time
}

// Thredds is a THREDDS Data Server under /thredds/. It serves catalogs and ISO
// records; the other services are only listed.
type Thredds struct {
	tree
	options   ThreddsOptions
	logins    logins
	documents atomic.Int64 // translated so far, which shows in each gml:id
}

// NewThredds returns a server with an empty root catalog.
func NewThredds(options ThreddsOptions) *Thredds {
	options.Version = cmp.Or(options.Version, 5)
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Thredds{tree: tree{directories: map[string]*directory{"": {}}}, options: options, logins: logins{sessions: map[string]*login{}}}
}

func (t *Thredds) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, inside := strings.CutPrefix(r.URL.Path, "/thredds/")
	isRootCatalog := path == "catalog.xml" || path == "catalog.html"
	switch v4 := t.options.Version == 4; {
	case r.URL.Path == "/thredds":
		http.Redirect(w, r, "/thredds/", http.StatusFound)
	case !inside, strings.Contains(r.URL.EscapedPath(), ";"): // a servlet container cuts the path there
		sendErrorPage(w, http.StatusNotFound, "The requested resource is not available.")
	case !passesQueryFilter(r.URL.RawQuery):
		sendErrorPage(w, http.StatusBadRequest, "Invalid query string ")
	case path == signInPath:
		t.serveSignIn(w, r)
	case path == "" && v4:
		http.Redirect(w, r, "/thredds/catalog.html", http.StatusFound)
	case path == "":
		http.Redirect(w, r, "/thredds/catalog/catalog.html", http.StatusFound)
	case isRootCatalog && v4:
		t.serveCatalog(w, r, path)
	case isRootCatalog:
		w.Header().Set("Location", "catalog/"+path+when(r.URL.RawQuery != "", "?"+r.URL.RawQuery))
		w.WriteHeader(http.StatusFound)
	case strings.HasPrefix(path, "catalog/"):
		t.serveCatalog(w, r, strings.TrimPrefix(path, "catalog/"))
	case strings.HasPrefix(path, "iso/"):
		t.serveISO(w, r, strings.TrimPrefix(path, "iso/"))
	default:
		t.notFound(w)
	}
}

// passesQueryFilter decodes a query until it no longer changes, as TDS does.
func passesQueryFilter(query string) bool {
	for strings.Contains(query, "%") {
		var err error
		if query, err = url.QueryUnescape(query); err != nil {
			return false
		}
	}
	return !strings.ContainsFunc(query, func(r rune) bool { return r == '<' || r == '>' || unicode.In(r, unicode.C, unicode.Zl, unicode.Zp) })
}

func (t *Thredds) notFound(w http.ResponseWriter) {
	if t.options.Version == 4 {
		sendErrorPage(w, http.StatusNotFound, "The requested resource is not available.")
		return
	}
	send(w, http.StatusNotFound, typeText, []byte("FileNotFound: No such file or directory"))
}

func (t *Thredds) serveISO(w http.ResponseWriter, r *http.Request, path string) {
	d, found := t.Dataset(path)
	switch {
	case t.options.ISO == ISOForbidden:
		sendErrorPage(w, http.StatusForbidden, "ISO service not supported")
	case t.options.ISO != ISOEnabled:
		sendErrorPage(w, http.StatusNotFound, "The requested resource is not available.")
	case !found || d.NoISO:
		sendErrorPage(w, http.StatusNotFound, "ThreddsIso Extension: Requested resource not found.")
	case d.Unreadable, d.Restricted && !t.logins.authorize(w, r):
		sendErrorPage(w, http.StatusInternalServerError, "ISO service failed. Error in ISO: "+r.URL.RawQuery)
	default:
		t.sendRecord(w, r, d)
	}
}

func (t *Thredds) sendRecord(w http.ResponseWriter, r *http.Request, d Dataset) {
	now, story := t.options.Now(), storyOf(d.Path)
	f := facts{
		story:      story,
		identifier: d.Identifier,
		title:      d.Title,
		box:        cmp.Or(t.options.Box, story.region.box),
		revision:   d.Revision,
		stamp:      now.Format(time.DateOnly),
		translated: now.Format("2006-01-02T15:04:05.000-07:00"),
		documentID: "d" + strconv.FormatInt(t.documents.Add(1), 10),
	}
	links := t.options.Version == 4 && namesCatalogEntry(r.URL.Query(), d)
	if links {
		f.identifier, f.title = cmp.Or(f.identifier, d.ID), cmp.Or(f.title, d.Name)
		f.host, f.path = origin(r), escapePath(d.Path)
	}
	buf := borrowBuffer()
	defer buffers.Put(buf)
	form{
		schema:       ISO19115_2,
		size:         t.options.RecordSize,
		ncISO:        true,
		noIdentifier: f.identifier == "",
		noTitle:      f.title == "",
		links:        links,
	}.write(buf, &f)
	send(w, http.StatusOK, typeXML, buf.Bytes())
}

// namesCatalogEntry reports whether version 4 would find the dataset by the
// request's parameters. When it does not, it sends a poorer record in silence.
func namesCatalogEntry(query url.Values, d Dataset) bool {
	_, catalog, found := strings.Cut(query.Get("catalog"), "thredds/")
	catalog, err := url.PathUnescape(strings.TrimPrefix(catalog, "catalog/"))
	catalogDir, name := splitPath(catalog)
	dir, _ := splitPath(d.Path)
	return found && err == nil && catalogDir == dir && (name == "catalog.xml" || name == "catalog.html") && query.Get("dataset") == d.ID
}

func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }
