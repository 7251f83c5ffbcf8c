package xmlscan

import (
	"bytes"
	"encoding/xml"
	"maps"
	"slices"
)

// Cut reads to the end of the element that has just started, and returns it as
// a document of its own. data is the whole text being scanned.
//
// Inherited namespaces are declared on the new root if the element mentions
// their prefix anywhere, since prefixes also live in values such as xsi:type.
// The others are left out, so that the result does not depend on its envelope.
func (s *Scanner) Cut(data []byte) ([]byte, error) {
	from, depth, nameSize := s.Span().From, s.Depth(), len(s.Name())
	inherited := map[string]string{}
	for prefix, binding := range s.scope.byPrefix {
		inherited[prefix] = s.scope.bindings[binding].space
	}
	delete(inherited, "xml")
	for _, own := range s.scope.bindings[s.open[depth-1].outerBindings:] {
		delete(inherited, own.prefix)
	}
	usesDefault := false
	for s.kind != End || s.Depth() > depth {
		if s.kind == Start && len(s.Name()) == len(s.Local()) {
			usesDefault = true
		}
		if !s.Scan() {
			return nil, s.Err()
		}
	}
	element := data[from:s.Span().To]

	var out bytes.Buffer
	out.Grow(len(element) + 1024)
	out.WriteString(Declaration)
	out.Write(element[:1+nameSize])
	for _, prefix := range slices.Sorted(maps.Keys(inherited)) {
		switch {
		case prefix == "" && usesDefault:
			out.WriteString(` xmlns="`)
		case prefix != "" && bytes.Contains(element, []byte(prefix+":")):
			out.WriteString(` xmlns:` + prefix + `="`)
		default:
			continue
		}
		out.WriteString(Escape(inherited[prefix]) + `"`)
	}
	out.Write(element[1+nameSize:])
	out.WriteByte('\n')
	return out.Bytes(), nil
}

// Escape makes text safe between tags and inside quotes.
func Escape(text string) string {
	var out bytes.Buffer
	_ = xml.EscapeText(&out, []byte(text)) // a Buffer takes every write
	return out.String()
}
