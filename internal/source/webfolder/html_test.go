package webfolder

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

var folder = &url.URL{Scheme: "http", Host: "h", Path: "/waf/"}

const link = `<a href="a.xml">a.xml</a>`

func TestPagesThatEndEarly(t *testing.T) {
	streamed, sized := http.Header{}, http.Header{"Content-Length": {"1"}}
	static := http.Header{"Content-Length": {"1"}, "Etag": {`"1"`}}
	for _, c := range []struct {
		header     http.Header
		page, want string
	}{
		{streamed, "<html><body>" + link + "</body>", ""},
		{streamed, "<!doctype html><pre>" + link + "</pre>", ""},
		{streamed, "<html><body><table>" + link + `</table>See <a href="https://h.test/">us</a>`, ""},
		{sized, "<html><body>" + link, ""},
		{static, "<html><body><ul><li>" + link + " and so on", ""},
		{sized, "<html>" + link + "Showing 1 to 25 of 25</html>", ""},
		{streamed, "<html><body>" + link, "breaks off"},
		{sized, "<html><title>Index of /waf</title>", "breaks off"},
		{streamed, "<html><body>Header</body></html><pre>" + link, "breaks off"},
		{sized, "<html><body>" + link + "Lost the database", "breaks off"},
		{sized, "<table><tr><td>" + link, "breaks off"},
		{static, "<html><title>Index of /waf</title>" + link, "breaks off"},
		{static, link + `<a href="b.x`, "breaks off"},
		{sized, link + "<pre>Traceback (most recent call last): OSError</pre></html>", "OSError"},
		{sized, "<html>Showing the first 1,000 files" + link + "</html>", "first 1,000"},
		{sized, "<html>" + link + "Page 1 of 3 <button>Next</button></html>", "page 1 of 3"},
	} {
		err := ReadHTML([]byte(c.page), folder, c.header).Incomplete
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.page, err, c.want)
		}
	}
}

func TestFurtherPages(t *testing.T) {
	for page, want := range map[string]string{
		`<link rel="next" href="/list/2">`:                        "/list/2",
		`<a href="index2.html">Next &raquo;</a>`:                  "/waf/index2.html",
		`<a href="index2.html">2</a>`:                             "/waf/index2.html",
		`<a href="page/2/"><img src="n.png" alt="next page"></a>`: "/waf/page/2/",
		`<a href="?offset=50">次へ</a>`:                             "/waf/?offset=50",
		`<a href="index.php?page=2">…</a>`:                        "/waf/index.php?page=2",
		`<a href="?s=x7">2</a>`:                                   "/waf/?s=x7",
		`<a href="?page=1&sort=size">Size</a> <a href="?C=N;O=D">Name</a> <a href="2020/">2020</a> <a href="next/">next</a>
		 <a href="/news/2024/">More</a> <a href="about.html">More</a> <link rel="next" href="chapter.html"> <a href="1.nc">Next</a>
		 <a href="#">Next</a> <a href="b.xml">&gt;</a>`: "",
	} {
		var got []string
		for _, next := range ReadHTML([]byte(page), folder, nil).Next {
			got = append(got, next.RequestURI())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", page, got, want)
		}
	}
	header := http.Header{"Link": {`</waf/?n=9>; rel="last", </waf/?n=2>; rel="next"`}}
	if got := fmt.Sprint(ReadHTML(nil, folder, header).Next); got != "[http://h/waf/?n=2]" {
		t.Errorf("from the header: %s", got)
	}
}

func TestAFileWithASizeIsNotAskedAbout(t *testing.T) {
	page := ReadHTML([]byte(`<h1>Index of /waf</h1><a href="grid.001">grid.001</a> 2024-01-31 12:00 1.2M
		<a href="sub">sub</a> 2024-01-31 12:00 - <a href="notes.html">notes.html</a>`), folder, nil)
	if len(page.Links) != 2 || page.Links[0].Kind != OtherFile || page.Links[1].Kind != Unknown {
		t.Errorf("got %+v", page.Links)
	}
}

func BenchmarkReadHTML(b *testing.B) {
	page := []byte("<html><title>Index of /waf</title><table>")
	for i := range 3000 {
		page = fmt.Appendf(page, `<tr><td><a href="record_%[1]d.xml">record_%[1]d.xml</a></td><td align="right">2024-01-31 12:00</td><td>55K</td></tr>`, i)
	}
	for b.Loop() {
		ReadHTML(page, folder, nil)
	}
}
