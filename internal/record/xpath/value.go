package xpath

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

type kind uint8

const (
	nodesKind kind = iota
	booleanKind
	numberKind
	stringKind
)

// Value is the result of an expression.
type Value struct {
	kind    kind
	set     *nodeSet
	text    string
	number  float64        // 0 or 1 for a boolean
	pattern *regexp.Regexp // only in an argument
}

type nodeSet struct {
	nodes []Node          // in document order, each once
	texts map[string]bool // made when first asked for
}

func (s *nodeSet) hasText(text string) bool {
	if s.texts == nil {
		s.texts = make(map[string]bool, len(s.nodes))
		for _, node := range s.nodes {
			s.texts[node.Text()] = true
		}
	}
	return s.texts[text]
}

func nodesValue(nodes []Node) Value { return Value{set: &nodeSet{nodes: nodes}} }
func numberValue(n float64) Value   { return Value{kind: numberKind, number: n} }
func stringValue(s string) Value    { return Value{kind: stringKind, text: s} }

func booleanValue(b bool) Value {
	if b {
		return Value{kind: booleanKind, number: 1}
	}
	return Value{kind: booleanKind}
}

// Nodes returns the nodes of a node set, in document order.
func (v Value) Nodes() []Node {
	if v.set == nil {
		return nil
	}
	return v.set.nodes
}

// True returns the value as XPath's boolean() would.
func (v Value) True() bool { return v.number > 0 || v.number < 0 || v.text != "" || len(v.Nodes()) > 0 }

// String returns the value as XPath's string() would.
func (v Value) String() string {
	switch {
	case v.kind == booleanKind:
		return strconv.FormatBool(v.True())
	case v.kind == numberKind:
		return formatNumber(v.number)
	case len(v.Nodes()) > 0:
		return v.set.nodes[0].Text()
	}
	return v.text
}

// Strings returns the text of each node, or the one plain value.
func (v Value) Strings() []string {
	if v.kind != nodesKind {
		return []string{v.String()}
	}
	texts := make([]string, len(v.Nodes()))
	for i, node := range v.Nodes() {
		texts[i] = node.Text()
	}
	return texts
}

func (v Value) toNumber() float64 {
	if v.kind == numberKind || v.kind == booleanKind {
		return v.number
	}
	return parseNumber(v.String())
}

// numeral allows an exponent, as libxml2 does: records hold values such as 1.0E-5.
var numeral = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

const whiteSpace = " \t\r\n"

func parseNumber(text string) float64 {
	text = strings.Trim(text, whiteSpace)
	if digits := strings.TrimPrefix(text, "-"); digits == "" || numeral.FindString(digits) != digits {
		return math.NaN()
	}
	number, _ := strconv.ParseFloat(text, 64) // out of range, it is infinite
	return number
}

func formatNumber(number float64) string {
	switch {
	case number == 0: // also the negative one
		return "0"
	case math.IsInf(number, 1):
		return "Infinity"
	case math.IsInf(number, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}
