package build

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// writer writes indented XML in one pass, as a tree for each record would cost
// more than all its requests. A path is element names separated by slashes, in
// which gmd is the prefix of those that have none.
type writer struct {
	out  []byte
	open []string
}

// in writes the elements of path around what body writes. attributes are pairs of
// name and value for the last of them.
func (w *writer) in(path string, body func(), attributes ...string) {
	depth := w.start(path, attributes)
	body()
	w.newLine(len(w.open) - 1)
	w.end(depth)
}

// value writes the elements of path, with text in the last.
func (w *writer) value(path, text string, attributes ...string) {
	depth := w.start(path, attributes)
	w.escaped(text)
	w.end(depth)
}

// text writes a property that is a string, unless that is empty.
func (w *writer) text(path, text string) {
	if text != "" {
		w.in(path, func() { w.value("gco:CharacterString", text) })
	}
}

// nothing writes a property that the schema requires, and for which there is no value.
func (w *writer) nothing(path, reason string) { w.value(path, "", "gco:nilReason", reason) }

const codeLists = "http://www.isotc211.org/2005/resources/Codelist/gmxCodelists.xml#"

func (w *writer) code(path, list, value string) {
	w.in(path, func() { w.value(list, value, "codeList", codeLists+list, "codeListValue", value) })
}

func (w *writer) dateTime(path string, t time.Time) { w.value(path+"/gco:DateTime", timeText(t)) }

func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// decimal has no exponent, which gco:Decimal forbids, and no noise from arithmetic.
func decimal(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'f', 10, 64), 64) // cannot fail
	if rounded == 0 {
		return "0"
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// start opens the elements of path, and returns how many were open before.
func (w *writer) start(path string, attributes []string) (depth int) {
	depth = len(w.open)
	for name := range strings.SplitSeq(path, "/") {
		w.newLine(len(w.open))
		w.tag("<", name)
		w.out, w.open = append(w.out, '>'), append(w.open, name)
	}
	w.out = w.out[:len(w.out)-1]
	for pair := range slices.Chunk(attributes, 2) {
		w.out = append(append(append(w.out, ' '), pair[0]...), `="`...)
		w.escaped(pair[1])
		w.out = append(w.out, '"')
	}
	w.out = append(w.out, '>')
	return depth
}

// end closes elements until depth are left open.
func (w *writer) end(depth int) {
	for i := len(w.open) - 1; i >= depth; i-- {
		w.tag("</", w.open[i])
		if w.out = append(w.out, '>'); i > depth {
			w.newLine(i - 1)
		}
	}
	w.open = w.open[:depth]
}

func (w *writer) tag(bracket, name string) {
	if w.out = append(w.out, bracket...); !strings.Contains(name, ":") {
		w.out = append(w.out, "gmd:"...)
	}
	w.out = append(w.out, name...)
}

func (w *writer) newLine(depth int) {
	w.out = append(w.out, '\n')
	for range depth {
		w.out = append(w.out, ' ', ' ')
	}
}

// escaped keeps line breaks readable, and drops the characters that XML forbids.
func (w *writer) escaped(text string) {
	for _, r := range text {
		switch {
		case r == '<':
			w.out = append(w.out, "&lt;"...)
		case r == '>':
			w.out = append(w.out, "&gt;"...)
		case r == '&':
			w.out = append(w.out, "&amp;"...)
		case r == '"':
			w.out = append(w.out, "&quot;"...)
		case r >= ' ' && r != 0xFFFE && r != 0xFFFF, r == '\n', r == '\t':
			w.out = utf8.AppendRune(w.out, r)
		}
	}
}
