package collectors_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

func TestThreddsListsTheFolderThatWasAskedFor(t *testing.T) {
	server := threddsServer(5, sample.Dataset{Path: "open/a"}, sample.Dataset{Path: "open/2020/b"}, sample.Dataset{Path: "open/v1.2/c"})
	host, _ := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/gone/") {
			http.Redirect(w, r, "/thredds/catalog.xml", http.StatusFound)
			return
		}
		server.ServeHTTP(w, r)
	}))
	list := func(folder string) catalogListing {
		return listCatalog(t, collectors.Thredds{URL: host + "/thredds/catalog/open/" + folder})
	}
	wantIDs(t, list("2020"), "open/2020/b")
	wantIDs(t, list("v1.2"), "open/v1.2/c")
	list("2021").wantError(t, "404")
	list("gone/catalog.xml").wantError(t, "redirects this to its top catalog")
}

func TestThreddsNarrowsToAnAwkwardID(t *testing.T) {
	names := []string{"a b.nc", "a[1].nc", "a|b.nc", "50%.nc", "rh50%10m.nc"}
	server := threddsServer(5)
	for _, name := range names {
		server.Put(sample.Dataset{Path: "open/" + name})
	}
	host, meter := serveMetered(t, server)
	for _, name := range names {
		meter.Reset()
		wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + "/thredds/catalog/open/catalog.html?dataset=open/" + name}), "open/"+name)
		wantRequests(t, meter, 1)
	}
}

func TestThreddsCatalogScan(t *testing.T) {
	ref := func(title, href string) string { return `<catalogRef x:title="` + title + `" x:href="` + href + `"/>` }
	names := []string{"a b.xml", "a%20b.xml", "c[1].xml", "d?.xml", "e#.xml", "f;.xml", "g:h.xml"}
	site := pages{
		"/cats/catalogScan.xml":      catalog(append(names, ref("x?", "x?/catalogScan.xml"))...),
		"/cats/x?/catalogScan.xml":   catalog(ref("y/x?", "y/x?/catalogScan.xml")),
		"/cats/x?/y/catalogScan.xml": catalog("deep.xml"),
		"/cats/x?/y/deep.xml":        catalog("deep"),
	}
	want := []string{"deep"}
	for i, name := range names {
		want = append(want, string(rune('0'+i)))
		site["/cats/"+name] = catalog(want[i+1])
	}
	host, _ := serveMetered(t, site)
	wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + "/cats/catalogScan.xml"}), want...)
}

func TestThreddsTakesWhatIsWrittenLoosely(t *testing.T) {
	host, _ := serveMetered(t, pages{
		"/c.xml": catalog(`<service name="s" serviceType="ISO19115-2" base="/s/"/><dataset urlPath="typed" serviceName="s"/>`,
			`<dataset xmlns="" urlPath="plain"/>`, `<catalogRef href="d.xml"/>`),
		"/d.xml": catalog("below"),
	})
	wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + "/c.xml"}), "typed", "plain", "below")
	wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + "/c.xml#plain"}), "plain")
}

func TestThreddsFollowsAnAliasOutOfASubset(t *testing.T) {
	host, _ := serveMetered(t, pages{"/c.xml": catalog("a", "b", `<dataset ID="set"><dataset alias="b"/></dataset>`)})
	wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + "/c.xml#set"}), "b")
}

func TestThreddsSaysWhatItPassesOver(t *testing.T) {
	for member, want := range map[string]string{
		`<dataset urlPath="a" serviceName="odap"/>`:                                                                       `the catalog does not define the service "odap"`,
		`<dataset><access urlPath="a" serviceName="odap"/><dataset urlPath="b"/></dataset>`:                               `the catalog does not define the service "odap"`,
		`<dataset alias="nothing"/>`:                                                                                      "an alias of a dataset that the catalog does not have",
		`<service name="dap" serviceType="OPeNDAP" base="/opendap/hyrax"/><dataset urlPath="a" serviceName="dap"/>`:       "the server is Hyrax, which lists none",
		`<service name="http" serviceType="http" base="/repository/entry/get"/><dataset urlPath="a" serviceName="http"/>`: "the server is RAMADDA, which lists none",
	} {
		host, _ := serveMetered(t, pages{"/c.xml": catalog(member)})
		if got := listCatalog(t, collectors.Thredds{URL: host + "/c.xml"}).reasons(collectors.NoService); !slices.Equal(got, []string{want}) {
			t.Errorf("%s is passed over because of %q, want %q", member, got, want)
		}
	}
	for _, member := range []string{`<catalogRef x:title="lost"/>`, `<datasetScan name="lost" path="p" location="/data"/>`} {
		host, _ := serveMetered(t, pages{"/c.xml": catalog(member)})
		listCatalog(t, collectors.Thredds{URL: host + "/c.xml"}).wantError(t, `"lost" is not followed`)
	}
}
