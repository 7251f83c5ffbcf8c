package xpath

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

// generator makes expressions from a record's own names and values, so that they
// select something. It avoids the places where libxml2 departs from XPath 1.0,
// which TestValues covers:
//   - It writes a number with 15 digits or an exponent, so only counts become strings.
//   - Its following axis of an attribute leaves out the element's children.
//   - It has no order for namespace nodes, so they are only counted.
type generator struct {
	*rand.Rand
	elements, attrs, texts []string
	small                  bool // xmllint can afford the axes that cross the whole record
}

func newGenerator(seed uint64, outline *xmlscan.Outline) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), small: len(outline.Data) < 5000}
	g.attrs, g.texts = []string{"*"}, []string{"''", "' '", "'a'", "'1'", "' 2.5 '", "'é'", "'en'"}
	name := func(space, local string) string { return strings.TrimPrefix(iso.UsualPrefix(space)+":"+local, ":") }
	note := func(text string) {
		if text = strings.TrimSpace(text); text != "" && len(text) < 30 && !strings.ContainsAny(text, "'\n{}") {
			g.texts = append(g.texts, "'"+text+"'")
		}
	}
	iso.Walk(outline.Tree().Document.Root(), func(e *etree.Element) bool {
		g.elements = append(g.elements, name(e.NamespaceURI(), e.Tag))
		note(e.Text())
		for _, attr := range e.Attr {
			if _, declares := iso.DeclaredPrefix(attr); !declares {
				g.attrs = append(g.attrs, name(Node{e, attr.FullKey()}.space(), attr.Key))
				note(attr.Value)
			}
		}
		return true
	})
	return g
}

func (g *generator) one(choices ...string) string { return choices[g.IntN(len(choices))] }

// grammar has the forms of each kind of part, in which {x} stands for a part of
// kind x. The first three forms of each have no parts that could nest.
var grammar = map[string][]string{
	"any":  {"{number}", "{string}", "{boolean}", "{nodes}", "{nodes}"},
	"text": {"{string}", "{nodes}", "{nodes}", "{boolean}", "count({nodes})"},
	"nodes": {
		"{start}{test}", "{start}{test}", "{start}@{attr}", "{path}", "{path}", "{path}", "{path}", "{path}/@{attr}", "{path}/@{attr}[{any}]/..",
		"{start}@{attr}/{upwards}::{test}", "{nodes} | {nodes}", "({nodes})[{predicate}]", "({path} | {path})/{step}", "({path})[{predicate}]//{test}",
	},
	"path":      {"{start}{test}", "{start}{test}/..", "{start}{test}/{step}", "{start}{test}[{predicate}]", "{path}/{step}", "{path}/{step}", "{path}//{test}[{predicate}]"},
	"step":      {"*", "..", "{axis}::{test}", "{axis}::{test}[{predicate}]", "{axis}::node()[{predicate}]", "{axis}::*[{predicate}][{predicate}]", "."},
	"predicate": {"1", "2", "last()", "{any}", "{boolean}", "{boolean}", "position() {compare} {number}", "last() - 1", "position() mod 2", ". = {literal}"},
	"boolean": {
		"true()", "false()", "lang({literal})", "not({any})", "boolean({any})", "{any} {compare} {any}", "({any}) {compare} ({any})", "{nodes} {compare} {nodes}",
		"{nodes} {compare} {literal}", "({any}) or ({any})", "{any} and {any}", "contains({text}, {text})", "starts-with({text}, {literal})",
	},
	"number": {
		"{digit}", "{digit}.5", "-{digit}", "count({nodes})", "count({path}/namespace::*)", "sum({nodes})", "number({any})", "string-length({text})",
		"{number} {arithmetic} {number}", "(({any}) {arithmetic} ({any}))", "-({any})", "round({number})", "floor({any})", "ceiling({number})",
	},
	"string": {
		"{literal}", "name()", "local-name()", "string({text})", "normalize-space({text})", "name({nodes})", "local-name({nodes})", "namespace-uri({nodes})",
		"concat({text}, {literal}, {text})", "substring({text}, {number})", "substring({text}, {number}, {number})",
		"substring-before({text}, {literal})", "substring-after({text}, {literal})", "translate({text}, {literal}, {literal})",
	},
	"compare":    {"=", "!=", "<", "<=", ">", ">=", "="},
	"arithmetic": {"+", "-", "*", "div", "mod"},
	"upwards":    {"parent", "ancestor", "ancestor-or-self"},
}

// part returns a part of a kind. Inside a predicate, paths are mostly relative.
func (g *generator) part(kind string, depth int, inPredicate bool) string {
	switch kind {
	case "digit":
		return strconv.Itoa(g.IntN(5))
	case "literal":
		return g.one(g.one(g.texts[:7]...), g.one(g.texts...))
	case "attr":
		return g.one(g.attrs...)
	case "test":
		name := g.one(g.elements...)
		return g.one(name, name, name, name, name[:strings.Index(name, ":")+1]+"*", "*", g.one("node()", "text()", "comment()", "processing-instruction()"))
	case "axis":
		return g.one(slices.DeleteFunc(slices.Sorted(maps.Keys(axes)), func(axis string) bool {
			return axis == "namespace" || axis == "attribute" || (axis == "following" || axis == "preceding") && (!g.small || inPredicate)
		})...)
	case "start":
		if !inPredicate {
			return g.one("//", "//", "//", "//", "/*/", "/descendant::*/", "/")
		}
		return g.one("", "", "./", "../", ".//", "/*/")
	}
	forms := grammar[kind]
	if depth <= 0 && kind != "compare" && kind != "arithmetic" {
		forms = forms[:3]
	}
	var out strings.Builder
	for rest, found := g.one(forms...), true; found; {
		var before, inner string
		before, rest, found = strings.Cut(rest, "{")
		if out.WriteString(before); found {
			inner, rest, _ = strings.Cut(rest, "}")
			out.WriteString(g.part(inner, depth-1, inPredicate || strings.HasSuffix(before, "[")))
		}
	}
	return out.String()
}
