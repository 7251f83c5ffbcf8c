package xmlscan

import (
	"bytes"
	"regexp"
)

const bom = "\uFEFF"

var (
	declaration = regexp.MustCompile(`^<\?xml` +
		`[ \t\r\n]+version[ \t\r\n]*=[ \t\r\n]*(?:"1\.\d+"|'1\.\d+')` +
		`(?:[ \t\r\n]+encoding[ \t\r\n]*=[ \t\r\n]*("[A-Za-z][\w.-]*"|'[A-Za-z][\w.-]*'))?` +
		`(?:[ \t\r\n]+standalone[ \t\r\n]*=[ \t\r\n]*(?:"(?:yes|no)"|'(?:yes|no)'))?` +
		`[ \t\r\n]*\?>`)
	plainDoctype = regexp.MustCompile(`^<!DOCTYPE[ \t\r\n]+[A-Za-z_][\w:.-]*` +
		`(?:[ \t\r\n]+(?:SYSTEM|PUBLIC[ \t\r\n]+(?:"[\w ()+,./:=?;!*@$%'-]*"|'[\w ()+,./:=?;!*@$%-]*'))` +
		`[ \t\r\n]+(?:"[^"<]*"|'[^'<]*'))?[ \t\r\n]*>$`)
)

func (s *Scanner) text() error {
	if len(s.open) > 0 {
		if plainLength(s.raw) == len(s.raw) { // as nearly all text is
			return nil
		}
		return s.characters(s.raw, true)
	}
	outside := s.raw
	if atStart := s.offset == len(s.raw); atStart && bytes.HasPrefix(outside, []byte(bom)) {
		outside, s.prologAt = outside[len(bom):], len(bom)
	} else if atStart && bytes.HasPrefix([]byte(bom), outside) && s.endsHere() {
		return ErrCutOff
	}
	if len(skipSpace(outside)) > 0 {
		return s.fault("there is text outside the root element")
	}
	return nil
}

func (s *Scanner) characters(text []byte, escaped bool) error {
	cause := checkCharacters(text, escaped)
	if cause == "" && escaped && bytes.Contains(text, []byte("]]>")) {
		cause = "]]> stands in text"
	}
	if cause == "" {
		return nil
	}
	// A body that ends inside a character or a reference is cut off, not wrong.
	if s.kind == Text && s.endsHere() {
		return ErrCutOff
	}
	return s.fault(cause)
}

// endsHere reports whether nothing follows. It uses up the next token, so it is
// only for choosing which error to report.
func (s *Scanner) endsHere() bool {
	next, err := s.lexer.Event()
	return err == nil && len(next.Bytes) == 0
}

func (s *Scanner) cdata() error {
	if len(s.open) == 0 || !bytes.HasPrefix(s.raw, []byte("<![CDATA[")) {
		return s.fault("a CDATA section is misplaced or misspelt")
	}
	return s.characters(s.raw, false)
}

func (s *Scanner) comment() error {
	body, ok := bytes.CutPrefix(s.raw, []byte("<!--"))
	// The lexer ends a comment at <!---> and, between two reads, at <!-->.
	if ok && (bytes.HasPrefix(body, []byte(">")) || bytes.HasPrefix(body, []byte("->"))) {
		return s.fault("a comment starts with > or ->")
	}
	if !ok || bytes.Index(body, []byte("--")) != len(body)-len("-->") {
		return s.fault("a comment holds -- or is misspelt")
	}
	return s.characters(body, false)
}

func (s *Scanner) procInst() error {
	body := bytes.TrimSuffix(s.raw[len("<?"):], []byte("?>")) // the lexer may end one at <?>
	size, local := qualifiedName(body)
	switch {
	case size == 0, local > 0, size < len(body) && class[body[size]]&space == 0:
		return s.fault("a processing instruction has no valid name")
	case !bytes.EqualFold(body[:size], []byte("xml")):
		return s.characters(body, false)
	case s.Span().From != s.prologAt:
		return s.fault("the XML declaration must be the very first thing")
	case string(s.raw) != usualDeclaration && !declaration.Match(s.raw):
		return s.fault("the XML declaration is misspelt")
	}
	return nil
}

func (s *Scanner) doctype() error {
	switch {
	case s.sawRoot || s.sawDoctype:
		return s.fault("a DOCTYPE is misplaced")
	case !plainDoctype.Match(s.raw):
		return s.fault("the DOCTYPE is misspelt or has declarations of its own, and entities are never expanded")
	}
	s.sawDoctype = true
	return s.characters(s.raw, false)
}
