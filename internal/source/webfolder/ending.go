package webfolder

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// ending follows the tags that show whether a page was written to its end. HTTP
// cannot: a script that dies ends its reply as properly as one that is done.
type ending struct {
	opened    bool // <html> or <body>
	openLists int
	// These say what has been closed since the last link.
	pageClosed, listClosed bool
	inTag                  bool
}

func isList(tag atom.Atom) bool {
	return tag == atom.Table || tag == atom.Pre || tag == atom.Ul || tag == atom.Ol
}

func (e *ending) open(tag atom.Atom) {
	if e.opened = e.opened || tag == atom.Html || tag == atom.Body; isList(tag) {
		e.openLists++
	}
}

func (e *ending) close(tag atom.Atom) {
	if e.pageClosed = e.pageClosed || tag == atom.Html || tag == atom.Body; isList(tag) {
		e.openLists, e.listClosed = max(e.openLists-1, 0), true
	}
}

func (e *ending) sawLink(href string) {
	if isXML(href) || !strings.Contains(href, ":") { // not a footer's link to elsewhere
		e.pageClosed, e.listClosed = false, false
	}
}

// breaksOff allows for the end tags that people leave out.
func (doc *document) breaksOff(header http.Header) bool {
	sized := header.Get("Content-Length") != ""
	handWritten := !doc.marked && (header.Get("Last-Modified") != "" || header.Get("ETag") != "")
	switch {
	case doc.pageClosed:
		return false
	case doc.inTag:
		return true
	case handWritten && (sized || header.Get("Content-Encoding") != ""):
		return false
	case doc.openLists > 0:
		return true
	}
	endsInText := len(doc.anchors) == 0 || len(doc.anchors[len(doc.anchors)-1].after) > 0
	return doc.opened && !doc.listClosed && (doc.marked || !sized || endsInText)
}

var (
	// What PHP, Python, Perl, Java, ASP and Apache write in place of the rest of a page.
	scriptErrors = []string{
		"Fatal error:", "Fatal error :", "Traceback (most recent call last)", "A problem occurred in a Python script", "Software error:",
		"java.lang.", "java.io.", "java.sql.", "runtime error '", "Server Error in '", "Internal Server Error", "[an error occurred while processing",
	}
	// Each match of the two patterns holds one of these, which are much quicker to find.
	capWords = []string{"truncated", "showing", "displaying", "first ", "page "}
	capped   = regexp.MustCompile(`(listing|list|results?|output) (is |are |was |has been )?truncated|(showing|displaying) (only )?(the )?first [\d,]*\d|only the first [\d,]*\d`)
	shownOf  = regexp.MustCompile(`(?:page|(?:showing|displaying) (?:[a-z]+ )?[\d,]+ ?(?:-|–|to)) ?([\d,]*\d) of ([\d,]*\d)`)
)

func (doc *document) whyIncomplete(header http.Header, hasNext bool) error {
	// Such words stand above or below the list, and searching a long one is slow.
	const margin, quoted = 2 << 10, 160
	text := string(doc.prose)
	if len(text) > 2*margin {
		text = text[:margin] + " " + text[len(text)-margin:]
	}
	for _, words := range scriptErrors {
		if at := strings.Index(text, words); at >= 0 {
			return fmt.Errorf("the listing stops at an error of the server, %.*q (%w)", quoted, strings.TrimSpace(text[at:]), io.ErrUnexpectedEOF)
		}
	}
	if doc.breaksOff(header) {
		return fmt.Errorf("the listing breaks off before the end of its page (%w)", io.ErrUnexpectedEOF)
	}
	text = strings.ToLower(text)
	if hasNext || !slices.ContainsFunc(capWords, func(word string) bool { return strings.Contains(text, word) }) {
		return nil
	}
	words := capped.FindString(text)
	if parts := shownOf.FindStringSubmatch(text); parts != nil && parts[1] != parts[2] {
		words = parts[0]
	} else if parts != nil || words == "" {
		return nil
	}
	return fmt.Errorf("the listing says %q, and links to no further page; ask the server's administrator for a whole one", words)
}
