package links

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/beevik/etree"
	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/internal/fetch"
)

func TestFind(t *testing.T) {
	doc := etree.NewDocument()
	err := doc.ReadFromString(`<MD_Metadata xmlns="http://names.test/gmd" schemaLocation="http://names.test/gmd.xsd">
<role><CI_RoleCode codeList="http://names.test/codes.xml">owner</CI_RoleCode></role>
<keyword><Anchor href="http://names.test/swell">swell</Anchor></keyword>
<CI_OnlineResource>
  <linkage><URL> http://a.test/wms?a=1&amp;b=2
  </URL></linkage><protocol><CharacterString>OGC:WMS</CharacterString></protocol>
</CI_OnlineResource>
<CI_OnlineResource><linkage><CharacterString>http://a.test/en</CharacterString>
  <PT_FreeText><textGroup><LocalisedCharacterString>http://a.test/fr</LocalisedCharacterString></textGroup></PT_FreeText>
</linkage></CI_OnlineResource>
<CI_OnlineResource><linkage><URL/></linkage></CI_OnlineResource>
<fileName><CharacterString>http://a.test/preview.png</CharacterString></fileName>
<fileName><CharacterString>preview.png</CharacterString></fileName>
</MD_Metadata>`)
	want := []Link{{"http://a.test/wms?a=1&b=2", "OGC:WMS"}, {URL: "http://a.test/en"}, {URL: "http://a.test/fr"}, {URL: "http://a.test/preview.png"}}
	if diff := cmp.Diff(want, Find(doc.Root())); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestDescription(t *testing.T) {
	for _, test := range []struct{ link, protocol, want string }{
		{"/thredds/dodsC/a%2Fb%20c.nc", "", "/thredds/dodsC/a%2Fb%20c.nc.dds"},
		{"/data/a.nc", "OPeNDAP:OPeNDAP", "/data/a.nc.dds"},
		{"/thredds/dap4/a.nc", "OPeNDAP:OPeNDAP", "/thredds/dap4/a.nc.dmr.xml"},
		{"/thredds/ncss/grid/a.nc", "", "/thredds/ncss/grid/a.nc/dataset.xml"},
		{"/thredds/cdmremote/a.nc", "", "/thredds/cdmremote/a.nc?req=header"},
		{"/thredds/wcs/a.nc", "", "/thredds/wcs/a.nc?service=WCS&request=GetCapabilities"},
		{"/geoserver/wms?SERVICE=WMS&", "", "/geoserver/wms?SERVICE=WMS&request=GetCapabilities"},
		{"/mapserv?map=a.map", "OGC:WFS-2.0.0", "/mapserv?map=a.map&service=WFS&request=GetCapabilities"},
		{"/wms?REQUEST=GetCapabilities", "OGC:WMS", ""},
		{"/thredds/dodsC/a.nc.html", "", ""},
		{"/thredds/dodsC/a.nc.dods?time", "", ""},
		{"/opendap/folder/", "DAP", ""},
		{"/thredds/fileServer/wms/opendap/a.nc", "", ""},
		{"/viewer?file=/dodsC/a.nc", "", ""},
	} {
		link, _ := url.Parse(test.link)
		if got := description(*link, test.protocol); got != test.want {
			t.Errorf("for %s (%s) it asks %q, want %q", test.link, test.protocol, got, test.want)
		}
	}
}

// site serves the kinds of link that records have, and logs the requests.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

func newSite(t *testing.T) *site {
	s := new(site)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+r.Header.Get("Authorization")))
		s.mu.Unlock()
		var status int
		fmt.Sscanf(r.URL.Path[strings.LastIndex(r.URL.Path, "/"):], "/%d", &status)
		switch path := r.URL.Path; {
		case strings.HasPrefix(path, "/status/"), strings.HasPrefix(path, "/no-head/") && r.Method == http.MethodHead:
			w.WriteHeader(status)
		case strings.HasPrefix(path, "/no-head/"): // endless, and deaf to Range
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 4096))
			}
		case path == "/moved":
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		case strings.HasPrefix(path, "/dap4/"):
			fmt.Fprintf(w, `<Error httpcode="%d"><Message/></Error>`, status)
		case path == "/stalls":
			<-r.Context().Done()
		case path == "/page", path == "/opendap/about", path == "/dodsC/a.nc.dds", path == "/wms" && r.URL.Query().Has("request"):
		case path == "/wms", strings.HasPrefix(path, "/dodsC/") && !strings.HasSuffix(path, ".dds"):
			w.WriteHeader(http.StatusBadRequest)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// verdicts asks for the links together.
func verdicts(t *testing.T, settings fetch.Settings, urls ...string) (got []string) {
	t.Helper()
	settings.RetryWait = time.Millisecond
	client, err := fetch.New(fetch.Config{Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	var set Set
	var results []*Result
	for _, url := range urls {
		results = append(results, set.Add(Link{URL: url}))
	}
	if _, err := set.Ask(t.Context(), client); err != nil {
		t.Fatal(err)
	}
	for _, result := range results {
		got = append(got, strings.TrimSpace(fmt.Sprint(result.Status, " ", result.Reason)))
	}
	return got
}

func TestVerdicts(t *testing.T) {
	s := newSite(t)
	for link, want := range map[string]string{
		"/page": "alive", "/moved?/page": "alive", "/status/416": "alive",
		"/no-head/403": "alive", "/no-head/404": "alive", "/no-head/405": "alive", "/no-head/500": "alive",
		"/dodsC/a.nc": "alive", "/wms": "alive", "/opendap/about": "alive",

		"/gone": "dead HTTP 404", "/status/410": "dead HTTP 410", "/moved?/gone": "dead HTTP 404", "/dodsC/gone.nc": "dead HTTP 404",
		"/dap4/404": "dead the service has no", "/dap4/500": "unverified the service answers",
		"www.example.test/data": "dead not a whole URL", "example.test:8080/data": "dead not a whole URL", "http:/a": "dead not a whole URL",

		"/status/400": "unverified HTTP 400", "/status/401": "unverified HTTP 401", "/status/403": "unverified HTTP 403",
		"/status/429": "unverified HTTP 429", "/status/500": "unverified HTTP 500", "/status/503": "unverified HTTP 503",
		"/stalls": "unverified timed out", "ftp://example.test/a": "unverified only http",
	} {
		settings := fetch.Settings{AllowPrivate: true}
		if link == "/stalls" {
			settings.Timeout = 50 * time.Millisecond
		}
		if link[0] == '/' {
			link = s.URL + link
		}
		if got := verdicts(t, settings, link)[0]; !strings.HasPrefix(got, want) {
			t.Errorf("%s is %q, want %q", link, got, want)
		}
	}
}

func TestEachLinkIsAskedOnceWithoutALogin(t *testing.T) {
	s := newSite(t)
	withLogin := strings.Replace(s.URL, "//", "//ann:secret@", 1)
	verdicts(t, fetch.Settings{AllowPrivate: true, Workers: 1}, withLogin+"/page", s.URL+"/page", s.URL+"/page#top", s.URL+"/dodsC/a.nc")
	if diff := cmp.Diff([]string{"HEAD /page", "GET /dodsC/a.nc.dds"}, s.requests); diff != "" {
		t.Error(diff)
	}
}

func TestPrivateAddressIsNotAsked(t *testing.T) {
	s := newSite(t)
	got := verdicts(t, fetch.Settings{}, s.URL+"/gone")[0]
	if !strings.HasPrefix(got, "unverified") || !strings.Contains(got, "--allow-private") || len(s.requests) > 0 {
		t.Errorf("the link is %q, after the requests %q", got, s.requests)
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestHostsThatDoNotAnswer(t *testing.T) {
	failing := transportFunc(func(r *http.Request) (*http.Response, error) {
		if r.Host == "down.test" {
			return nil, errors.New("connection refused")
		}
		return nil, &net.DNSError{Name: r.Host, IsNotFound: r.Host == "gone.test"}
	})
	got := verdicts(t, fetch.Settings{Transport: failing}, "http://gone.test/", "http://down.test/", "http://no-resolver.test/")
	for i, want := range []string{"dead no such host", "unverified", "unverified"} {
		if !strings.HasPrefix(got[i], want) {
			t.Errorf("link %d is %q, want %q", i, got[i], want)
		}
	}
}

func TestSlowHostHoldsUpOnlyItself(t *testing.T) {
	const each = 20
	var waiting, answered atomic.Int32
	fastIsDone, done := context.WithCancel(t.Context())
	defer done()
	transport := transportFunc(func(r *http.Request) (*http.Response, error) {
		if r.Host == "slow.test" {
			if waiting.Add(1) > 2 {
				t.Error("more requests in flight than workers")
			}
			<-fastIsDone.Done()
			waiting.Add(-1)
		} else if answered.Add(1) == each {
			done()
		}
		return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
	})
	var urls []string
	for i := range 2 * each {
		urls = append(urls, fmt.Sprintf("http://%s.test/%d", []string{"slow", "fast"}[i/each], i))
	}
	verdicts(t, fetch.Settings{Transport: transport, Workers: 2}, urls...)
}
