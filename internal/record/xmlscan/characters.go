package xmlscan

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// Classes of ASCII bytes.
const (
	space = 1 << iota
	nameStart
	namePart
	plain // allowed in text and values without a closer look
)

var class = func() (table [256]uint8) {
	for c := range utf8.RuneSelf {
		switch {
		case c == ' ', c == '\t', c == '\r', c == '\n':
			table[c] = space | plain
		case c == '_', unicode.IsLetter(rune(c)):
			table[c] = nameStart | namePart | plain
		case c == '-', c == '.', unicode.IsDigit(rune(c)):
			table[c] = namePart | plain
		case c > ' ' && c != '&' && c != '<' && c != ']':
			table[c] = plain
		}
	}
	return table
}()

// The non-ASCII characters of names, from productions 4 and 4a of XML 1.0.
var (
	wideNameStart = ranges{
		{0xC0, 0xD6}, {0xD8, 0xF6}, {0xF8, 0x2FF}, {0x370, 0x37D}, {0x37F, 0x1FFF}, {0x200C, 0x200D},
		{0x2070, 0x218F}, {0x2C00, 0x2FEF}, {0x3001, 0xD7FF}, {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF},
	}
	wideNamePart = ranges{{0xB7, 0xB7}, {0x300, 0x36F}, {0x203F, 0x2040}}
)

type ranges [][2]rune

func (rs ranges) contain(r rune) bool {
	return slices.ContainsFunc(rs, func(bounds [2]rune) bool { return bounds[0] <= r && r <= bounds[1] })
}

func skipSpace(text []byte) []byte {
	for len(text) > 0 && class[text[0]]&space != 0 {
		text = text[1:]
	}
	return text
}

// qualifiedName measures the name that text starts with, and gives the offset
// of its local part. The size is zero if there is no valid name.
func qualifiedName(text []byte) (size, local int) {
	size = simpleName(text)
	if size == 0 || size == len(text) || text[size] != ':' {
		return size, 0
	}
	local = size + 1
	if size = simpleName(text[local:]); size == 0 {
		return 0, 0
	}
	return local + size, local
}

func simpleName(text []byte) int {
	if len(text) == 0 || class[text[0]]&(nameStart|namePart) == namePart {
		return 0
	}
	for i := 0; ; {
		if i += asciiNameLength(text[i:]); i == len(text) || text[i] < utf8.RuneSelf {
			return i
		}
		r, size := utf8.DecodeRune(text[i:])
		if size == 1 || !(wideNameStart.contain(r) || i > 0 && wideNamePart.contain(r)) {
			return i
		}
		i += size
	}
}

// checkCharacters returns why text cannot stand in a document, or "". In
// escaped text, & starts a reference and < is not allowed.
func checkCharacters(text []byte, escaped bool) (cause string) {
	for len(text) > 0 {
		if text = text[plainLength(text):]; len(text) == 0 {
			break
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case escaped && r == '&':
			if r, size = reference(text); size == 0 {
				return fmt.Sprintf("%.12q is not a known entity or character reference", text)
			}
		case escaped && r == '<':
			return "an attribute value holds <"
		case r == utf8.RuneError && size == 1:
			return "the bytes are not UTF-8, and no other encoding is declared"
		}
		if !allowed(r) {
			return fmt.Sprintf("the character %U is not allowed in XML", r)
		}
		text = text[size:]
	}
	return ""
}

func allowed(r rune) bool {
	if r < ' ' {
		return class[r]&space != 0
	}
	return utf8.ValidRune(r) && r != 0xFFFE && r != 0xFFFF
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "apos": '\'', "quot": '"'}

// reference reads the reference that text starts with. The size is zero if
// there is none.
func reference(text []byte) (r rune, size int) {
	name, _, closed := bytes.Cut(text[1:], []byte(";"))
	if !closed {
		return 0, 0
	}
	size = len(name) + len("&;")
	if r, ok := entities[string(name)]; ok {
		return r, size
	}
	digits, numeric := bytes.CutPrefix(name, []byte("#"))
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(string(digits), base, 31)
	if !numeric || err != nil {
		return 0, 0
	}
	return rune(code), size
}

// appendValue appends the value of an attribute, in which XML reads line ends and
// tabs as spaces.
func appendValue(dst, text []byte) []byte { return appendUnescaped(dst, text, true) }

// appendUnescaped appends checked text with its references resolved.
func appendUnescaped(dst, text []byte, inAttr bool) []byte {
	for {
		literal, _, found := bytes.Cut(text, []byte("&"))
		from := len(dst)
		dst = appendLines(dst, literal)
		if inAttr && (bytes.IndexByte(dst[from:], '\n') >= 0 || bytes.IndexByte(dst[from:], '\t') >= 0) {
			for i, c := range dst[from:] {
				if class[c]&space != 0 {
					dst[from+i] = ' '
				}
			}
		}
		if !found {
			return dst
		}
		r, size := reference(text[len(literal):])
		dst, text = utf8.AppendRune(dst, r), text[len(literal)+size:]
	}
}

// appendLines appends text with every kind of line end made \n.
func appendLines(dst, text []byte) []byte {
	for {
		line, rest, found := bytes.Cut(text, []byte("\r"))
		dst = append(dst, line...)
		if !found {
			return dst
		}
		dst, text = append(dst, '\n'), bytes.TrimPrefix(rest, []byte("\n"))
	}
}
