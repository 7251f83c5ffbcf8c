package dap

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/harvest/harvest/internal/record/cf"
)

// container is a named set of attributes, which may hold others.
type container struct {
	name       string
	attributes cf.Attributes
	children   []*container
}

// parseDAS reads the attributes of a DAP2 dataset.
func parseDAS(body []byte) (*container, error) { return readDAS(body, (*lexer).escapedString) }

// parsePydapDAS is parseDAS for pydap, which escapes nothing.
func parsePydapDAS(body []byte) (*container, error) { return readDAS(body, (*lexer).unescapedString) }

func readDAS(body []byte, quoted func(*lexer) string) (*container, error) {
	l := &lexer{text: body}
	if !l.opens("Attributes") {
		return nil, notA(body, "a DAS")
	}
	root := l.container("", quoted, 0)
	if l.accept(';'); l.peek() != 0 {
		l.unexpected("the end")
	}
	return root, l.err
}

// container reads up to and including the closing brace.
func (l *lexer) container(name string, quoted func(*lexer) string, depth int) *container {
	l.count(depth)
	c := &container{name: plainName(name)}
	for l.err == nil && !l.accept('}') {
		start := l.at
		first := l.word()
		if l.accept('{') {
			c.children = append(c.children, l.container(first, quoted, depth+1))
		} else if kind, known := attributeType(first); known {
			c.attributes = append(c.attributes, l.attribute(kind, quoted))
		} else if l.err == nil { // a name with blanks
			l.at = start
			name := l.until("{;")
			l.expect('{')
			c.children = append(c.children, l.container(name, quoted, depth+1))
		}
	}
	return c
}

func attributeType(keyword string) (cf.Type, bool) {
	keyword = strings.ToLower(keyword)
	kind, known := types[keyword]
	if keyword == "alias" || keyword == "otherxml" {
		return cf.String, true
	}
	return kind, known
}

func (l *lexer) attribute(kind cf.Type, quoted func(*lexer) string) cf.Attribute {
	a := cf.Attribute{Name: plainName(l.word()), Type: kind}
	var values []string
	for l.err == nil && !l.accept(';') {
		if l.accept('"') {
			values = append(values, quoted(l))
		} else if !l.accept(',') {
			values = append(values, l.word())
		}
	}
	return withValues(a, values)
}

// withValues reads values as a's type. Servers mislabel types, so integers may
// have any size, and what is no number stays text.
func withValues(a cf.Attribute, values []string) cf.Attribute {
	for _, value := range values {
		number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil || a.Type.Bytes() == 0 {
			a.Type, a.Numbers = cf.String, nil
			for _, value := range values {
				a.Strings = append(a.Strings, cleanText(value))
			}
			break
		}
		if a.Type == cf.Float32 {
			number = cf.Shortest(float32(number))
		}
		a.Numbers = append(a.Numbers, number)
	}
	return a
}

// escapedString reads the rest of a string in which quotes and backslashes are
// escaped, and any byte may be in octal.
func (l *lexer) escapedString() string {
	var text []byte
	for {
		plain := bytes.IndexAny(l.text[l.at:], `"\`)
		if plain < 0 || l.at+plain+1 == len(l.text) {
			l.fail(errCutOff)
			return ""
		}
		text = append(text, l.text[l.at:l.at+plain]...)
		l.at += plain + 1
		if l.text[l.at-1] == '"' {
			if next := l.peek(); next != ',' && next != ';' {
				l.unexpected(`";"`)
			}
			return string(text)
		}
		rest := l.text[l.at:]
		if rest[0] == '"' || rest[0] == '\\' {
			text = append(text, rest[0])
			l.at++
		} else if code, err := strconv.ParseUint(string(rest[:min(3, len(rest))]), 8, 8); err == nil && len(rest) >= 3 {
			text = append(text, byte(code))
			l.at += 3
		} else {
			text = append(text, '\\')
		}
	}
}

// endOfEntry is a closing quote before the next entry, container or closing brace.
var endOfEntry = regexp.MustCompile(`";\r?\n *(?:\}|\S+ \{\r?\n|(?:String|Url|Byte|U?Int\d+|Float\d+) \S+ )`)

// unescapedString reads the rest of a string as pydap writes it, with nothing escaped.
func (l *lexer) unescapedString() string {
	rest := l.text[l.at:]
	end := endOfEntry.FindIndex(rest)
	if end == nil {
		l.fail(errCutOff)
		return ""
	}
	l.at += end[0] + 1
	return strings.ReplaceAll(string(rest[:end[0]]), `", "`, ", ") // a list of strings becomes one
}
