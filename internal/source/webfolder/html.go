package webfolder

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/harvest/harvest/internal/fetch"
)

// anchor is a link as the page has it.
type anchor struct {
	href, rel string
	inHead    bool   // a <link>, which at most names another page
	label     string // its text, or else its title or image's alt
	after     []byte // the text up to the next link
}

// document is what one pass over a page's HTML finds.
type document struct {
	anchors     []anchor
	base, title string
	prose       []byte // the text outside links
	marked      bool
	hasPassword bool
	ending
}

// listingTitle matches that of Apache and nginx, of Python and Tomcat, and of IIS.
var listingTitle = regexp.MustCompile(`(?i)^\s*(index of /|directory listing for |[\w.-]+ - /)`)

// SizeOnceRead estimates the most memory that reading a page takes. Every link
// has an equals sign, or in a bucket a Key.
func SizeOnceRead(body []byte) int64 {
	const perLink, perKey = 512, 4096
	return int64(2*len(body) + perLink*bytes.Count(body, []byte("=")) + perKey*bytes.Count(body, []byte("<Key>")))
}

// maxLinks keeps a page of tiny links from filling the memory. Real ones have over 100 bytes for each.
func maxLinks(pageSize int) int { return max(500_000, pageSize/100) }

// ReadHTML reads a page that was served from at, with that header.
func ReadHTML(body []byte, at *url.URL, header http.Header) *Page {
	doc := scan(body)
	page := &Page{URL: at, Title: doc.title, Marked: doc.marked, AsksForPassword: doc.hasPassword, Closed: doc.pageClosed}
	if limit := maxLinks(len(body)); len(doc.anchors) > limit {
		page.Incomplete = fmt.Errorf("the page has more than the limit of %d links for its size", limit)
		return page
	}
	page.FromBucket = header.Get("X-Amz-Request-Id") != ""
	base, err := fetch.Resolve(at, doc.base)
	if err != nil {
		base = at
	}
	pager := pager{at: at}
	pager.readHeader(header)
	rendered := map[string]bool{} // a.html beside a.xml shows that record
	for _, a := range doc.anchors {
		if isXML(a.href) {
			rendered[stem(a.href)] = true
		}
	}
	for _, a := range doc.anchors {
		link, err := fetch.Resolve(base, a.href)
		switch {
		case link == nil:
		case err != nil:
			if isXML(link.Path) {
				page.Links = append(page.Links, Link{URL: link, Kind: OtherScheme})
			}
		case pager.takes(link, a), a.inHead, pageName.MatchString(link.Path) && rendered[stem(a.href)]:
		default:
			if kind := page.kindOf(link, a); kind != 0 {
				page.Links = append(page.Links, Link{URL: link, Kind: kind})
			}
		}
	}
	page.Next, page.Previous = pager.further(), pager.previous
	page.Incomplete = doc.whyIncomplete(header, len(page.Next) > 0)
	return page
}

func stem(href string) string { return strings.TrimSuffix(href, path.Ext(href)) }

// sizeColumn matches the time and size that follow a file's name in a server's listing.
var sizeColumn = regexp.MustCompile(`\d:\d\d(:\d\d)?[\s\pZ]+\d`)

// kindOf returns zero for a link that leads to no record.
func (p *Page) kindOf(link *url.URL, a anchor) Kind {
	switch {
	case link.Path == p.URL.Path && link.RawQuery == p.URL.RawQuery:
		return 0
	case isXML(link.Path):
		return XMLFile
	case isXML(link.RawQuery), isXML(a.label) && !strings.HasSuffix(link.Path, "/"), recordLike.MatchString(link.Path):
		return OtherFile
	case link.RawQuery != "" && folderPath(link) == folderPath(p.URL):
		return p.kindOfQuery(link)
	case strings.HasSuffix(link.Path, "/"), strings.HasSuffix(a.label, "/"):
		return Folder
	case IsIndex(link):
		return Unknown
	case pageName.MatchString(link.Path) && !p.Marked: // in a server's listing it is just a file
		return Unknown
	case hasExtension(link.Path):
		return 0
	case p.Marked && sizeColumn.Match(a.after):
		return OtherFile
	}
	return Unknown
}

// kindOfQuery judges a link to the same page with another query.
func (p *Page) kindOfQuery(link *url.URL) Kind {
	switch {
	case sortParameter.MatchString(link.RawQuery) && scriptFolder(link) == scriptFolder(p.URL):
		return 0
	case folderParameter.MatchString(link.RawQuery) && strings.HasPrefix(scriptFolder(link), scriptFolder(p.URL)):
		return Unknown
	case viewParameter.MatchString(link.RawQuery), fetch.Bare(link).RawQuery == "":
		return 0
	}
	return OtherPage
}

var lineBreaks = strings.NewReplacer("\n", "", "\r", "", "\t", "")

func scan(body []byte) *document {
	doc, tokens := new(document), html.NewTokenizer(bytes.NewReader(body))
	var inside atom.Atom // the element whose text is being read
	afterFrom := 0       // where in prose the last link ended
	endAnchor := func() {
		if n := len(doc.anchors); n > 0 {
			doc.anchors[n-1].after = doc.prose[afterFrom:]
		}
		afterFrom = len(doc.prose)
	}
	for len(doc.anchors) <= maxLinks(len(body)) {
		switch token := tokens.Next(); token {
		case html.ErrorToken:
			endAnchor()
			doc.inTag = len(tokens.Raw()) > 0
			return doc
		case html.TextToken:
			doc.readText(inside, bytes.TrimSpace(tokens.Text()))
		case html.EndTagToken:
			name, _ := tokens.TagName()
			tag := atom.Lookup(name)
			if doc.close(tag); tag == inside {
				inside = 0
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			name, more := tokens.TagName()
			tag := atom.Lookup(name)
			var attr attributes
			for more {
				var key, value []byte
				key, value, more = tokens.TagAttr()
				attr.set(key, value)
			}
			switch doc.open(tag); tag {
			case atom.Title, atom.H1, atom.Script, atom.Style:
				inside = tag
			case atom.Base:
				doc.base = cmp.Or(doc.base, attr.href)
			case atom.Meta:
				doc.marked = doc.marked || attr.content == "harvest"
			case atom.Input:
				doc.hasPassword = doc.hasPassword || strings.EqualFold(attr.kind, "password")
			case atom.Img:
				if inside == atom.A {
					last := &doc.anchors[len(doc.anchors)-1]
					last.label = cmp.Or(last.label, attr.label)
				}
			case atom.Link:
				if attr.href != "" && attr.rel != "" {
					endAnchor()
					doc.anchors = append(doc.anchors, anchor{href: attr.href, rel: attr.rel, inHead: true})
				}
			case atom.A, atom.Area, atom.Frame, atom.Iframe:
				if attr.href == "" {
					break
				}
				endAnchor()
				doc.anchors = append(doc.anchors, anchor{href: lineBreaks.Replace(attr.href), rel: attr.rel, label: attr.label})
				if doc.sawLink(attr.href); tag == atom.A {
					inside = tag
				}
			}
		}
	}
	return doc
}

func (doc *document) readText(inside atom.Atom, text []byte) {
	switch {
	case len(text) == 0, inside == atom.Script, inside == atom.Style:
	case inside == atom.A:
		doc.anchors[len(doc.anchors)-1].label = string(text)
		doc.marked = doc.marked || bytes.EqualFold(text, []byte("parent directory")) // of ERDDAP
	case inside == atom.Title:
		doc.title = string(text)
		fallthrough
	case inside == atom.H1:
		doc.marked = doc.marked || listingTitle.Match(text)
		fallthrough
	default:
		doc.prose = append(append(doc.prose, text...), ' ')
	}
}

type attributes struct{ href, rel, label, kind, content string }

func (a *attributes) set(key, value []byte) {
	switch string(key) {
	case "href", "src":
		a.href = string(value)
	case "rel":
		a.rel = strings.ToLower(string(value))
	case "title", "alt", "aria-label":
		a.label = string(value)
	case "type":
		a.kind = string(value)
	case "content":
		a.content = string(value)
	}
}
