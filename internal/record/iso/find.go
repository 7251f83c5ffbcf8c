package iso

import (
	"iter"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/xmlscan"
)

// Children returns the child elements of e, which may be closed.
func Children(e *etree.Element) []*etree.Element { return xmlscan.Open(e).ChildElements() }

// Whole opens everything below e, so that etree's own methods see it.
func Whole(e *etree.Element) *etree.Element { return xmlscan.OpenAll(e) }

// Select returns, whole, the elements at a path of local names below e, such
// as "identificationInfo/*/citation".
func Select(e *etree.Element, path string) (found []*etree.Element) {
	follow(e, path, func(match *etree.Element) bool {
		found = append(found, Whole(match))
		return true
	})
	return found
}

// First returns the first element that Select would, or nil.
func First(e *etree.Element, path string) (found *etree.Element) {
	follow(e, path, func(match *etree.Element) bool {
		found = Whole(match)
		return false
	})
	return found
}

func follow(e *etree.Element, path string, yield func(*etree.Element) bool) (more bool) {
	if path == "" {
		return yield(e)
	}
	name, rest, _ := strings.Cut(path, "/")
	for _, token := range xmlscan.Open(e).Child {
		if child, ok := token.(*etree.Element); ok && (name == "*" || child.Tag == name) && !follow(child, rest, yield) {
			return false
		}
	}
	return true
}

// Find returns, whole and in document order, the descendants of e that have one
// of the local names.
func Find(e *etree.Element, names ...string) (found []*etree.Element) {
	xmlscan.Reveal(e, func(below xmlscan.View) bool { return below.Is(names...) })
	walkOpen(e, func(below *etree.Element) bool {
		if below != e && slices.Contains(names, below.Tag) {
			found = append(found, Whole(below))
		}
		return true
	})
	return found
}

// Texts yields the text of each element that Find would return, and opens nothing.
func Texts(e *etree.Element, names ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for below := range xmlscan.ViewOf(e).Descendants {
			if below.Is(names...) && !yield(below.Text()) {
				return
			}
		}
	}
}
