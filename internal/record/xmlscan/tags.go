package xmlscan

import (
	"bytes"
	"fmt"
	"slices"
)

// maxAttrs bounds the quadratic search for duplicates.
const maxAttrs = 512

// Attr is an attribute of a start tag.
type Attr struct {
	Name  []byte // as written
	Local []byte
	Space string
	Raw   []byte // the value between its quotes, still escaped
	Span  Span   // from the white space before the name to the closing quote
}

// Value returns the attribute's normalised value.
func (a *Attr) Value() string {
	if a.isLiteral() {
		return string(a.Raw)
	}
	var buf [128]byte
	return string(appendValue(buf[:0], a.Raw))
}

// isLiteral reports whether the value is sure to be as written.
func (a *Attr) isLiteral() bool {
	rest := a.Raw
	for len(rest) >= 8 && printable(rest) == 8 {
		rest = rest[8:]
	}
	return !slices.ContainsFunc(rest, func(c byte) bool { return c < ' ' || c == '&' })
}

func (s *Scanner) startTag() error {
	if len(s.open) == 0 && s.sawRoot {
		return s.fault("there is a second root element")
	}
	if len(s.open) == s.maxDepth {
		return fmt.Errorf("the XML nests deeper than the limit of %d levels; raise --max-xml-depth if that is real", s.maxDepth)
	}
	s.sawRoot = true
	raw := s.Raw()
	end := len(raw) - 1
	if s.selfClosed = raw[end-1] == '/'; s.selfClosed {
		end--
	}
	tag := raw[1:end]
	size, local := qualifiedName(tag)
	if size == 0 {
		return s.fault("a tag has no valid name")
	}
	outerBindings := len(s.scope.bindings)
	s.attrs = s.attrs[:0]
	if size < len(tag) {
		if err := s.attributes(tag[size:], s.Span().From+1+size); err != nil {
			return err
		}
	}
	if !s.push(tag[:size], local, outerBindings) {
		return s.fault(fmt.Sprintf("the prefix of <%s> is not declared", tag[:size]))
	}
	return nil
}

// push opens an element, unless its prefix is not declared.
func (s *Scanner) push(name []byte, local, outerBindings int) bool {
	binding, bound := s.scope.lookup(name[:max(local-1, 0)])
	if bound {
		from := len(s.names)
		s.names = append(s.names, name...)
		s.open = append(s.open, element{from, from + local, from + len(name), binding, outerBindings})
	}
	return bound
}

func (s *Scanner) endTag() error {
	name := s.window[s.from+len("</") : s.to-len(">")]
	if len(s.open) == 0 {
		return s.fault("an end tag has no start tag")
	}
	if open := s.Name(); !bytes.HasPrefix(name, open) || len(skipSpace(name[len(open):])) > 0 {
		return s.fault(fmt.Sprintf("<%s> is closed by </%.60s>", open, name))
	}
	return nil
}

// attributes reads what follows a tag's name, which starts at offset.
func (s *Scanner) attributes(text []byte, offset int) error {
	for rest := text; ; {
		from := offset + len(text) - len(rest)
		next := skipSpace(rest)
		if len(next) == 0 {
			return s.resolveAttributes()
		}
		size, local := qualifiedName(next)
		if size == 0 || len(next) == len(rest) {
			return s.fault("a tag holds something that is no attribute")
		}
		name := next[:size]
		value, after, ok := quotedValue(next[size:])
		if !ok {
			return s.fault(fmt.Sprintf("the attribute %s has no quoted value", name))
		}
		if cause := checkCharacters(value, true); cause != "" {
			return s.fault(cause)
		}
		if len(s.attrs) == maxAttrs {
			return s.fault(fmt.Sprintf("a tag has more than the limit of %d attributes", maxAttrs))
		}
		rest = after
		attr := Attr{Name: name, Local: name[local:], Raw: value, Span: Span{from, offset + len(text) - len(rest)}}
		if prefix, declares := attr.Declares(); declares {
			attr.Space = xmlnsSpace
			if cause := s.scope.bind(prefix, attr.Value()); cause != "" {
				return s.fault(cause)
			}
		}
		s.attrs = append(s.attrs, attr)
	}
}

// quotedValue reads `= "value"` from the start of text.
func quotedValue(text []byte) (value, rest []byte, ok bool) {
	if text = skipSpace(text); len(text) == 0 || text[0] != '=' {
		return nil, nil, false
	}
	if text = skipSpace(text[1:]); len(text) == 0 || (text[0] != '"' && text[0] != '\'') {
		return nil, nil, false
	}
	return bytes.Cut(text[1:], text[:1])
}

// resolveAttributes runs once the whole tag is read, as a declaration may
// follow the attribute that uses it.
func (s *Scanner) resolveAttributes() error {
	for i := range s.attrs {
		a := &s.attrs[i]
		if prefixLen := len(a.Name) - len(a.Local) - 1; prefixLen > 0 && a.Space == "" {
			binding, bound := s.scope.lookup(a.Name[:prefixLen])
			if !bound {
				return s.fault(fmt.Sprintf("the prefix of the attribute %s is not declared", a.Name))
			}
			a.Space = s.scope.bindings[binding].space
		}
		for j := range i {
			if earlier := &s.attrs[j]; bytes.Equal(earlier.Local, a.Local) && earlier.Space == a.Space {
				return s.fault(fmt.Sprintf("the attribute %s is given twice", a.Name))
			}
		}
	}
	return nil
}

// Declares reports whether a is a namespace declaration, and of which prefix.
func (a *Attr) Declares() (prefix string, ok bool) {
	if string(a.Name) == "xmlns" {
		return "", true
	}
	if bytes.HasPrefix(a.Name, []byte("xmlns:")) {
		return string(a.Local), true
	}
	return "", false
}
