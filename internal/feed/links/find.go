// Package links finds the links in ISO records, and tells which of them are dead
// without downloading what they lead to.
package links

import (
	"slices"
	"strings"

	"github.com/beevik/etree"
)

// Link is an address that a catalog shows for people or programs to follow.
type Link struct {
	URL      string // as written
	Protocol string // what the record says is spoken there, if anything
}

// Find returns the links at and below an element, in order: those of online
// resources and preview images. Attributes hold no links, but names that need not
// resolve: code lists, namespaces, schema locations and vocabulary terms.
func Find(e *etree.Element) []Link { return appendLinks(nil, e) }

func appendLinks(found []Link, e *etree.Element) []Link {
	// ISO 19139 wraps a link in URL, and ISO 19115-3 in CharacterString.
	switch e.Tag {
	case "linkage":
		protocol := strings.Join(values(e.Parent().SelectElement("protocol")), " ")
		for _, url := range values(e) {
			found = append(found, Link{url, protocol})
		}
	case "fileName": // often a bare name, which leads nowhere and is no fault
		for _, name := range values(e) {
			if strings.Contains(name, "://") {
				found = append(found, Link{URL: name})
			}
		}
	default:
		for child := range e.ChildElementsSeq() {
			found = appendLinks(found, child)
		}
	}
	return found
}

// values returns the texts in a property, which has one for each language.
func values(e *etree.Element) (texts []string) {
	if e == nil {
		return nil
	}
	for child := range e.ChildElementsSeq() {
		texts = append(texts, values(child)...)
	}
	return slices.DeleteFunc(append(texts, strings.TrimSpace(e.Text())), func(text string) bool { return text == "" })
}
