package dap

import (
	"strconv"
	"strings"

	"github.com/harvest/harvest/internal/record/cf"
)

// types are the atomic types of DAP2 and DAP4, in lower case.
var types = map[string]cf.Type{
	"byte": cf.Uint8, "int8": cf.Int8, "uint8": cf.Uint8, "int16": cf.Int16, "uint16": cf.Uint16,
	"int32": cf.Int32, "uint32": cf.Uint32, "int64": cf.Int64, "uint64": cf.Uint64,
	"float32": cf.Float32, "float64": cf.Float64,
	"char": cf.String, "string": cf.String, "url": cf.String, "opaque": cf.Opaque,
}

// The constructors of DAP2, in lower case.
const (
	grid      = "grid"
	structure = "structure"
	sequence  = "sequence"
)

// declaration is an entry of a DDS: an array or scalar, or a constructor with members.
type declaration struct {
	name        string // as written, with its escapes
	kind        cf.Type
	dimensions  []cf.Dimension
	isRagged    bool // it also has a dimension of varying length, which TDS gives the size -1
	pathLength  int  // of the longest path from here down
	constructor string
	members     []*declaration // of a grid: its array, then its maps
}

// parseDDS reads the declarations of a DAP2 dataset.
func parseDDS(body []byte) ([]*declaration, error) {
	declarations, _, err := cutDDS(body, "a DDS")
	return declarations, err
}

// cutDDS reads the DDS that body starts with, and returns what follows it.
func cutDDS(body []byte, wanted string) (declarations []*declaration, rest []byte, err error) {
	l := &lexer{text: body}
	if !l.opens("Dataset") {
		return nil, nil, notA(body, wanted)
	}
	declarations = l.declarations(0)
	l.until("") // the name of the dataset, in which anything goes
	if l.err == nil && !strings.HasSuffix(strings.TrimSpace(string(body[max(l.at-8, 0):l.at])), ";") {
		l.fail(errCutOff)
	}
	return declarations, body[l.at:], l.err
}

// declarations reads up to and including the closing brace.
func (l *lexer) declarations(depth int) (all []*declaration) {
	for l.err == nil && !l.accept('}') {
		l.count(depth)
		start := l.at
		keyword := strings.ToLower(l.until(" \t\r{:"))
		d := &declaration{kind: types[keyword]}
		switch {
		case (keyword == "array" || keyword == "maps") && l.accept(':'):
			continue
		case keyword == grid || keyword == structure || keyword == sequence:
			l.expect('{')
			d.constructor, d.members = keyword, l.declarations(depth+1)
			for _, member := range d.members {
				d.pathLength = max(d.pathLength, member.pathLength)
			}
		case d.kind == "":
			l.at = start
			l.unexpected("a type")
		}
		d.name = l.until("[;")
		for l.accept('[') {
			if dim := l.dimension(); dim.Size < 0 {
				d.isRagged = true
			} else {
				d.dimensions = append(d.dimensions, dim)
			}
		}
		if d.pathLength += len(d.name); d.pathLength > maxPath {
			l.fail(errTooLong)
		}
		l.expect(';')
		all = append(all, d)
	}
	return all
}

// dimension reads "name = size]" or "size]".
func (l *lexer) dimension() cf.Dimension {
	start := l.at
	text := l.until("]")
	equals := strings.LastIndexByte(text, '=')
	size, err := strconv.Atoi(strings.TrimSpace(text[equals+1:]))
	if err != nil || size < -1 {
		l.at = start
		l.unexpected("a size")
	}
	l.expect(']')
	return cf.Dimension{Name: plainName(strings.TrimSpace(text[:max(equals, 0)])), Size: size}
}
