package collectors_test

import (
	"fmt"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

func TestWAFStyles(t *testing.T) {
	const odd = "a b&c#d;e+ø:50%_with_a_name_that_is_too_long_for_nginx.XML"
	var files []sample.File
	for _, path := range []string{"top.xml", "v1.2/" + odd, "v1.2/notes.txt", "v1.2/old/b.xml", "v1.20/c.xml"} {
		files = append(files, sample.File{Path: path})
	}
	for _, style := range []sample.ListingStyle{sample.Apache, sample.Nginx, sample.IIS, sample.ERDDAP} {
		t.Run(fmt.Sprint(style), func(t *testing.T) {
			host, meter := serveMetered(t, folderServer(style, files...))
			wantIDs(t, listCatalog(t, collectors.WAF{URL: host + "/waf/v1.2"}), odd, "old/b.xml")
			wantRequests(t, meter, 2)

			top := host + "/waf/"
			wantIDs(t, listCatalog(t, collectors.WAF{URL: top, Skips: []string{"old", "top"}}), "v1.2/"+odd, "v1.20/c.xml")
			wantIDs(t, listCatalog(t, collectors.WAF{URL: top, Selects: []string{".*/old/"}}), "v1.2/old/b.xml")
			wantIDs(t, listCatalog(t, collectors.WAF{URL: top, Depth: new(0)}), "top.xml")

			empty, _ := serveMetered(t, folderServer(style))
			wantIDs(t, listCatalog(t, collectors.WAF{URL: empty + "/waf/"}))
		})
	}
}

func TestWAFStaysBelowTheStart(t *testing.T) {
	host, meter := serveMetered(t, pages{
		"/old/": "-> /waf/index.html",
		"/waf/index.html": `<h1>Index of /waf</h1><a href="a.xml"><img></a><a href="./a.xml#top">a</a> <a href="../b.xml"></a>
			<a href="%2e%2e/c/"></a> <a href="/waffle/d.xml"></a> <a href="http://other.test/waf/e.xml"></a> <a href="?C=M"></a>`,
	})
	wantIDs(t, listCatalog(t, collectors.WAF{URL: host + "/old/"}), "a.xml")
	wantRequests(t, meter, 2)
}

func TestWAFTakesNoOtherPageForAFolder(t *testing.T) {
	for _, page := range []string{
		"",
		`<html><title>Sign in</title>Use your Active Directory account. <a href="../">Back</a></html>`,
		`<html><title>Maintenance</title>See the index of services.</html>`,
		`<html><form><input type="password"></form><a href="help/">Help</a></html>`,
		"-> /",
		"-> /waf/",
	} {
		host, _ := serveMetered(t, pages{
			"/": `<html><a href="news/">News</a></html>`, "/news/": `<a href="feed.xml"></a>`,
			"/waf/": `<a href="sub/">sub</a>`, "/waf/sub/": page, "/waf/sub/help/": "<h1>Index of /help</h1>",
		})
		for _, start := range []string{"/waf/", "/waf/sub/"} {
			listCatalog(t, collectors.WAF{URL: host + start}).wantError(t, "/waf/sub/: ", "folder")
		}
	}
}

func TestWAFNamesItsFolder(t *testing.T) {
	for url, want := range map[string]string{
		"http://ann:pw@h/waf": "waf h/waf/", "https://h/waf/index.html": "waf h/waf/", "http://h/waf/v1.2": "waf h/waf/v1.2/", "http://h": "waf h/",
	} {
		if source, err := (collectors.WAF{URL: url}).Describe(); err != nil || source.Name != want {
			t.Errorf("%s is called %q, %v; want %q", url, source.Name, err, want)
		}
	}
}
