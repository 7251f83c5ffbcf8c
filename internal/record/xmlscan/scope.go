package xmlscan

const (
	xmlSpace   = "http://www.w3.org/XML/1998/namespace"
	xmlnsSpace = "http://www.w3.org/2000/xmlns/"
)

// scope holds the namespace declarations in force.
type scope struct {
	spaces   map[string]string // by prefix
	bindings []binding         // in the order declared, for undoing them
	// recent caches spaces, as map lookups would take a tenth of a scan.
	recent [16]cachedPrefix
}

type cachedPrefix struct {
	prefix uint64 // a 1 followed by the bytes of the prefix
	space  string
}

type binding struct {
	prefix, shadowed string
}

func newScope() scope {
	spaces := make(map[string]string, 16)
	spaces["xml"] = xmlSpace
	return scope{spaces: spaces, bindings: make([]binding, 0, 16)}
}

// bind declares a prefix, or returns why that is not allowed.
func (s *scope) bind(prefix, space string) (cause string) {
	switch {
	case prefix == "xmlns", space == xmlnsSpace, (prefix == "xml") != (space == xmlSpace):
		return "a reserved prefix or namespace is redeclared"
	case prefix != "" && space == "":
		return "the prefix " + prefix + " is bound to an empty namespace"
	}
	s.bindings = append(s.bindings, binding{prefix, s.spaces[prefix]})
	s.spaces[prefix] = space
	clear(s.recent[:])
	return ""
}

func (s *scope) lookup(prefix []byte) (space string, bound bool) {
	packed := uint64(1)
	for _, c := range prefix {
		packed = packed<<8 | uint64(c)
	}
	last := &s.recent[packed*0x9E3779B97F4A7C15>>60]
	if last.prefix != packed || len(prefix) >= 8 {
		*last = cachedPrefix{packed, s.spaces[string(prefix)]}
		if len(prefix) >= 8 { // packed has overflowed, so do not cache it
			last.prefix = 0
		}
	}
	return last.space, last.space != "" || len(prefix) == 0
}

// unwind undoes all but the first n declarations.
func (s *scope) unwind(n int) {
	for len(s.bindings) > n {
		clear(s.recent[:])
		last := s.bindings[len(s.bindings)-1]
		s.bindings = s.bindings[:len(s.bindings)-1]
		if last.shadowed == "" {
			delete(s.spaces, last.prefix)
		} else {
			s.spaces[last.prefix] = last.shadowed
		}
	}
}
