package xmlscan

import (
	"bytes"
	"regexp"
)

const bom = "\uFEFF"

var declaration = regexp.MustCompile(`^<\?xml` +
	`[ \t\r\n]+version[ \t\r\n]*=[ \t\r\n]*(?:"1\.\d+"|'1\.\d+')` +
	`(?:[ \t\r\n]+encoding[ \t\r\n]*=[ \t\r\n]*("[A-Za-z][\w.-]*"|'[A-Za-z][\w.-]*'))?` +
	`(?:[ \t\r\n]+standalone[ \t\r\n]*=[ \t\r\n]*(?:"(?:yes|no)"|'(?:yes|no)'))?` +
	`[ \t\r\n]*\?>`)

func (s *Scanner) text() error {
	if len(s.open) > 0 {
		return s.characters(s.Raw(), true)
	}
	outside := s.Raw()
	if atStart := s.Span().From == 0; atStart && bytes.HasPrefix(outside, []byte(bom)) {
		outside, s.prologAt = outside[len(bom):], len(bom)
	} else if atStart && bytes.HasPrefix([]byte(bom), outside) && s.to == len(s.window) {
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
	return s.fault(cause)
}

func (s *Scanner) cdata() error {
	if len(s.open) == 0 || !bytes.HasPrefix(s.Raw(), []byte("<![CDATA[")) {
		return s.fault("a CDATA section is misplaced or misspelt")
	}
	return s.characters(s.Raw(), false)
}

func (s *Scanner) comment() error {
	body, ok := bytes.CutPrefix(s.Raw(), []byte("<!--"))
	if !ok || bytes.Index(body, []byte("--")) != len(body)-len("-->") {
		return s.fault("a comment holds -- or is misspelt")
	}
	return s.characters(body, false)
}

func (s *Scanner) procInst() error {
	body := bytes.TrimSuffix(s.Raw()[len("<?"):], []byte("?>"))
	size, local := qualifiedName(body)
	switch {
	case size == 0, local > 0, size < len(body) && class[body[size]]&space == 0:
		return s.fault("a processing instruction has no valid name")
	case !bytes.EqualFold(body[:size], []byte("xml")):
		return s.characters(body, false)
	case s.Span().From != s.prologAt:
		return s.fault("the XML declaration must be the very first thing")
	case string(s.Raw()) != usualDeclaration && !declaration.Match(s.Raw()):
		return s.fault("the XML declaration is misspelt")
	}
	return nil
}
