package xmlscan

const (
	xmlSpace   = "http://www.w3.org/XML/1998/namespace"
	xmlnsSpace = "http://www.w3.org/2000/xmlns/"
)

// scope holds the namespace declarations in force.
type scope struct {
	bindings []binding      // in the order declared; the first stands for no namespace
	byPrefix map[string]int // indexes into bindings
	// recent caches byPrefix, as map lookups would take a fifth of a scan.
	recent [16]cachedPrefix
}

type cachedPrefix struct {
	prefix  uint64 // a 1 followed by the bytes of the prefix
	binding int
}

type binding struct {
	prefix, space string
	shadowed      int    // the binding that the prefix had before
	number        uint32 // for Outline: one more than the index of space there
}

func (s *scope) reset() {
	if s.byPrefix == nil {
		s.byPrefix = map[string]int{}
	}
	clear(s.byPrefix)
	s.bindings = append(s.bindings[:0], binding{})
	s.bind("xml", xmlSpace)
}

// bind declares a prefix, or returns why that is not allowed.
func (s *scope) bind(prefix, space string) (cause string) {
	switch {
	case prefix == "xmlns", space == xmlnsSpace, (prefix == "xml") != (space == xmlSpace):
		return "a reserved prefix or namespace is redeclared"
	case prefix != "" && space == "":
		return "the prefix " + prefix + " is bound to an empty namespace"
	}
	s.bindings = append(s.bindings, binding{prefix: prefix, space: space, shadowed: s.byPrefix[prefix]})
	s.byPrefix[prefix] = len(s.bindings) - 1
	clear(s.recent[:])
	return ""
}

// lookup returns the index of a prefix's binding.
func (s *scope) lookup(prefix []byte) (binding int, bound bool) {
	if len(prefix) >= 8 { // too long to pack
		binding, bound = s.byPrefix[string(prefix)]
		return binding, bound
	}
	packed := uint64(1)
	for _, c := range prefix {
		packed = packed<<8 | uint64(c)
	}
	last := &s.recent[packed*0x9E3779B97F4A7C15>>60]
	if last.prefix != packed {
		*last = cachedPrefix{packed, s.byPrefix[string(prefix)]}
	}
	return last.binding, last.binding > 0 || len(prefix) == 0
}

// unwind undoes all but the first n declarations.
func (s *scope) unwind(n int) {
	clear(s.recent[:])
	for len(s.bindings) > n {
		last := s.bindings[len(s.bindings)-1]
		s.bindings = s.bindings[:len(s.bindings)-1]
		if last.shadowed == 0 {
			delete(s.byPrefix, last.prefix)
		} else {
			s.byPrefix[last.prefix] = last.shadowed
		}
	}
}
