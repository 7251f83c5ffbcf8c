// Package reply reads the small XML documents that servers answer with, and
// puts into words what arrived when it is not what was asked for.
package reply

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/harvest/harvest/internal/record/xmlscan"
)

// HeadSize is how many bytes of a body Describe reads.
const HeadSize = 32 << 10

// UnexpectedError reports a reply of the wrong kind.
type UnexpectedError struct {
	Wanted string // such as "an ISO record"
	Got    string // from Describe
	// Root names the reply's root element if it is an XML document in its own
	// right, and not a web page or the report of a fault.
	Root string
}

func (e *UnexpectedError) Error() string { return "got " + e.Got + " instead of " + e.Wanted }

// Unexpected reports that body is not the wanted kind of document.
func Unexpected(body []byte, wanted string) error {
	err := &UnexpectedError{Wanted: wanted, Got: Describe(body)}
	if text := head(body); bytes.HasPrefix(text, []byte("<")) && !isHTML(text) && !notADocument.MatchString(rootName(text)) {
		err.Root = rootName(text)
	}
	return err
}

// notADocument matches the roots of fault reports and of scraps of HTML.
var notADocument = regexp.MustCompile(`(?i)error|exception|fault|denied|(^|:)(\?|response|result|message|status|envelope|html|a|b|br|center|div|font|form|h\d|meta|p|pre|span|table)$`)

func head(body []byte) []byte {
	return bytes.TrimLeft(body[:min(len(body), HeadSize)], "\uFEFF \t\r\n")
}

// Explain replaces err, from scanning body as XML, with a description of body if
// that is no XML at all: "got an HTML page" helps more than "unclosed tag".
func Explain(body []byte, wanted string, err error) error {
	text := bytes.TrimLeft(body, "\uFEFF \t\r\n")
	switch {
	case !xmlscan.IsSyntax(err):
		return err
	case len(text) == 0:
		return fmt.Errorf("got an empty reply instead of %s: %w", wanted, err)
	case text[0] != '<' || isHTML(text):
		return Unexpected(body, wanted)
	}
	return err
}

// Parse checks body and returns its root element, which must have one of the
// given local names. wanted says in words what was asked for.
func Parse(body []byte, wanted string, roots ...string) (*xmlquery.Node, error) {
	root, err := parse(body)
	if err != nil {
		return nil, Explain(body, wanted, err)
	}
	if !slices.Contains(roots, root.Data) {
		return nil, Unexpected(body, wanted)
	}
	return root, nil
}

// maxNodes bounds the tree of a reply. Real ones have some thousands.
const maxNodes = 1_000_000

func parse(body []byte) (*xmlquery.Node, error) {
	text, err := xmlscan.ToUTF8(body)
	if err != nil {
		return nil, err
	}
	if bytes.Count(text, []byte("<"))+bytes.Count(text, []byte("=")) > maxNodes {
		return nil, errors.New("the reply has more than the limit of a million tags and attributes; check the URL")
	}
	if err := xmlscan.Check(text, 0); err != nil {
		return nil, err
	}
	doc, err := xmlquery.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	return xmlquery.FindOne(doc, "/*"), nil
}

// Text returns the text of the first descendant of n with that local name.
// Servers disagree on prefixes and on the version of the OWS namespace.
func Text(n *xmlquery.Node, local string) string {
	if found := xmlquery.FindOne(n, ".//*[local-name()='"+local+"']"); found != nil {
		return strings.TrimSpace(found.InnerText())
	}
	return ""
}

var (
	htmlStart   = regexp.MustCompile(`(?is)^(?:\s|<\?[^>]*>|<!--(?:-?[^-])*-->)*<(?:!doctype\s+html|html|head|body|title|h1|script)[\s>]`)
	htmlMessage = regexp.MustCompile(`(?is)<b>message</b>\s*(?:<u>)?([^<]+)`) // Tomcat's error page
	htmlTitle   = regexp.MustCompile(`(?is)<(?:title|h1)[^>]*>([^<]+)`)
)

func isHTML(text []byte) bool { return htmlStart.Match(text[:min(len(text), 1024)]) }

// Describe says in a phrase what body is, with the server's own words if it
// has any.
func Describe(body []byte) string {
	text := head(body)
	switch {
	case len(text) == 0:
		return "an empty reply"
	case isHTML(text):
		for _, words := range []*regexp.Regexp{htmlMessage, htmlTitle} {
			if match := words.FindSubmatch(text); match != nil {
				return saying("an HTML page", html.UnescapeString(string(match[1])))
			}
		}
		return "an HTML page"
	case text[0] == '<':
		return describeXML(text)
	}
	var fault struct{ Message, Description string }
	if json.Unmarshal(text, &fault) == nil && fault.Message+fault.Description != "" {
		return saying("an error", fault.Message+" "+fault.Description)
	}
	return saying("text", string(text))
}

func describeXML(text []byte) string {
	root, err := parse(text)
	if err != nil {
		return "XML with the root <" + rootName(text) + ">"
	}
	if strings.HasSuffix(root.Data, "ExceptionReport") {
		var code string
		if exception := xmlquery.FindOne(root, "*[@exceptionCode]"); exception != nil {
			code = exception.SelectAttr("exceptionCode") + " " + exception.SelectAttr("locator")
		}
		return saying("an exception report", cmp.Or(strings.TrimSpace(root.InnerText()), code))
	}
	kind := "XML with the root <" + rootName(text) + ">"
	if root.Data == "Error" { // of S3
		return saying("an error", Text(root, "Code")+" "+Text(root, "Message"))
	}
	if slices.Contains([]string{"error", "apiError", "response"}, root.Data) {
		return saying(kind, Text(root, "message")+" "+Text(root, "description")+" "+Text(root, "info"))
	}
	return kind
}

func rootName(text []byte) string {
	s := xmlscan.New(bytes.NewReader(text), 0)
	defer s.Close()
	for s.Scan() {
		if s.Kind() == xmlscan.Start {
			return string(s.Name())
		}
	}
	return "?"
}

func saying(kind, words string) string {
	if words = strings.Join(strings.Fields(words), " "); words == "" {
		return kind
	}
	return fmt.Sprintf("%s saying %.300q", kind, words)
}
