package dap

import (
	"bytes"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// The limits of a header. A path repeats the names of all that holds it, so
// without them a small reply could fill the memory.
const (
	maxDepth     = 64 // of containers, structures and groups
	maxPath      = 1024
	maxVariables = 100_000
)

var (
	errCutOff  = fmt.Errorf("the reply is cut off (%w)", io.ErrUnexpectedEOF)
	errTooDeep = fmt.Errorf("the reply is nested more than %d deep", maxDepth)
	errTooLong = fmt.Errorf("the reply has a name longer than %d bytes", maxPath)
	errTooMany = fmt.Errorf("the reply has more than %d variables", maxVariables)
)

// lexer reads the text of a DAS or DDS. After its first error it stays at the
// end, so that callers need to check only in loops.
type lexer struct {
	text      []byte
	at        int
	err       error
	variables int // declarations or containers so far
}

func (l *lexer) fail(err error) {
	if l.err == nil {
		l.err = err
	}
	l.at = len(l.text)
}

// count checks the limits at each declaration or container.
func (l *lexer) count(depth int) {
	if l.variables++; l.variables > maxVariables {
		l.fail(errTooMany)
	} else if depth > maxDepth {
		l.fail(errTooDeep)
	}
}

// unexpected fails with what stands in the place of wanted.
func (l *lexer) unexpected(wanted string) {
	if l.peek() == 0 {
		l.fail(errCutOff)
		return
	}
	line, _, whole := bytes.Cut(l.text[l.at:], []byte("\n"))
	if !whole {
		l.fail(errCutOff)
		return
	}
	l.fail(fmt.Errorf("line %d has %.40q in place of %s", 1+bytes.Count(l.text[:l.at], []byte("\n")), line, wanted))
}

// peek skips blanks and comments, and returns the next byte, or 0 at the end.
func (l *lexer) peek() byte {
	for inComment := false; l.at < len(l.text); l.at++ {
		switch c := l.text[l.at]; {
		case c == '#' || c == '\n':
			inComment = c == '#'
		case c > ' ' && !inComment:
			return c
		}
	}
	return 0
}

func (l *lexer) accept(c byte) bool {
	if l.peek() != c {
		return false
	}
	l.at++
	return true
}

func (l *lexer) expect(c byte) {
	if !l.accept(c) {
		l.unexpected(`"` + string(c) + `"`)
	}
}

// until returns the trimmed text before the next of stops, or the end of the line.
func (l *lexer) until(stops string) string {
	l.peek()
	start := l.at
	for l.at < len(l.text) && l.text[l.at] != '\n' && strings.IndexByte(stops, l.text[l.at]) < 0 {
		l.at++
	}
	return string(bytes.TrimSpace(l.text[start:l.at]))
}

// word returns the next keyword, name or number.
func (l *lexer) word() string {
	word := l.until(" \t\r{};,\"")
	if word == "" {
		l.unexpected("a word")
	}
	return word
}

// opens reads the start of a document, such as "Dataset {".
func (l *lexer) opens(keyword string) bool {
	return strings.EqualFold(l.until(" \t\r{"), keyword) && l.accept('{')
}

// plainName undoes the escapes of a DAP2 name, and drops TDS's leading slash
// from the member of a group.
func plainName(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return cleanText(strings.TrimPrefix(name, "/"))
}

// cleanText reads text as UTF-8, else as Latin-1, since DAP2 names no
// encoding. It drops the characters that XML forbids.
func cleanText(text string) string {
	if !utf8.ValidString(text) {
		text, _ = charmap.ISO8859_1.NewDecoder().String(text) // every byte has a character
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			return -1
		}
		return r
	}, text)
}
