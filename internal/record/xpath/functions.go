package xpath

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/xmlscan"
)

type function struct {
	result kind
	// parameters has a letter for each: n for a node set, b for a boolean, r for a
	// regular expression, and v for any value. A last one with ? is optional, with .
	// it is the context node if left out, and with * it stands for any number of them.
	parameters string
	reads      reads
	call       func(c context, args []Value) Value
}

var functions = map[string]function{
	"last":          {numberKind, "", readsPosition, func(c context, _ []Value) Value { return numberValue(float64(c.size)) }},
	"position":      {numberKind, "", readsPosition, func(c context, _ []Value) Value { return numberValue(float64(c.position)) }},
	"count":         {numberKind, "n", 0, func(_ context, a []Value) Value { return numberValue(float64(len(a[0].Nodes()))) }},
	"id":            {nodesKind, "v", 0, id},
	"local-name":    ofFirstNode(Node.local),
	"namespace-uri": ofFirstNode(Node.space),
	"name":          ofFirstNode(Node.name),

	"string":          {stringKind, "v.", 0, func(_ context, a []Value) Value { return stringValue(a[0].String()) }},
	"concat":          {stringKind, "vvv*", 0, concat},
	"starts-with":     stringTest(strings.HasPrefix),
	"contains":        stringTest(strings.Contains),
	"substring":       {stringKind, "vvv?", 0, substring},
	"translate":       {stringKind, "vvv", 0, translate},
	"normalize-space": {stringKind, "v.", 0, func(_ context, a []Value) Value { return stringValue(strings.Join(words(a[0].String()), " ")) }},
	"string-length": {numberKind, "v.", 0, func(_ context, a []Value) Value {
		return numberValue(float64(utf8.RuneCountInString(a[0].String())))
	}},
	"substring-before": {stringKind, "vv", 0, func(_ context, a []Value) Value {
		text := a[0].String()
		return stringValue(text[:max(strings.Index(text, a[1].String()), 0)])
	}},
	"substring-after": {stringKind, "vv", 0, func(_ context, a []Value) Value {
		_, after, _ := strings.Cut(a[0].String(), a[1].String())
		return stringValue(after)
	}},

	"boolean": {booleanKind, "b", 0, func(_ context, a []Value) Value { return a[0] }},
	"not":     {booleanKind, "b", 0, func(_ context, a []Value) Value { return booleanValue(!a[0].True()) }},
	"true":    {booleanKind, "", 0, func(context, []Value) Value { return booleanValue(true) }},
	"false":   {booleanKind, "", 0, func(context, []Value) Value { return booleanValue(false) }},
	"lang":    {booleanKind, "v", readsNode, lang},

	"number":  {numberKind, "v.", 0, func(_ context, a []Value) Value { return numberValue(a[0].toNumber()) }},
	"sum":     {numberKind, "n", 0, sum},
	"floor":   ofNumber(math.Floor),
	"ceiling": ofNumber(math.Ceil),
	"round":   ofNumber(round),

	// From XPath 2.0, as conditions often need them.
	"ends-with":  stringTest(strings.HasSuffix),
	"matches":    {booleanKind, "vr", 0, func(_ context, a []Value) Value { return booleanValue(a[1].pattern.MatchString(a[0].String())) }},
	"lower-case": {stringKind, "v", 0, func(_ context, a []Value) Value { return stringValue(strings.ToLower(a[0].String())) }},
}

func ofFirstNode(part func(Node) string) function {
	return function{stringKind, "n.", 0, func(_ context, args []Value) Value {
		if nodes := args[0].Nodes(); len(nodes) > 0 {
			return stringValue(part(nodes[0]))
		}
		return stringValue("")
	}}
}

func stringTest(test func(text, part string) bool) function {
	return function{booleanKind, "vv", 0, func(_ context, args []Value) Value {
		return booleanValue(test(args[0].String(), args[1].String()))
	}}
}

func ofNumber(apply func(float64) float64) function {
	return function{numberKind, "v", 0, func(_ context, args []Value) Value { return numberValue(apply(args[0].toNumber())) }}
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' && strings.ContainsRune(whiteSpace, r) })
}

// id knows only xml:id, as no DTD is read.
func id(c context, args []Value) Value {
	wanted := map[string]bool{}
	for _, word := range words(strings.Join(args[0].Strings(), " ")) {
		wanted[word] = true
	}
	var found []Node
	descendants(c.root, xmlscan.Open, func(n Node) bool {
		if e := n.element(); e != nil && wanted[e.SelectAttrValue("xml:id", "")] {
			found = append(found, n)
		}
		return true
	})
	return nodesValue(found)
}

func concat(_ context, args []Value) Value {
	var text strings.Builder
	for _, arg := range args {
		text.WriteString(arg.String())
	}
	return stringValue(text.String())
}

func substring(_ context, args []Value) Value {
	from, to := round(args[1].toNumber()), math.Inf(1)
	if len(args) > 2 {
		to = from + round(args[2].toNumber())
	}
	position := 0.0
	return stringValue(strings.Map(func(r rune) rune {
		if position++; position >= from && position < to {
			return r
		}
		return -1
	}, args[0].String()))
}

func translate(_ context, args []Value) Value {
	from, to := []rune(args[1].String()), []rune(args[2].String())
	return stringValue(strings.Map(func(r rune) rune {
		switch i := slices.Index(from, r); {
		case i < 0:
			return r
		case i < len(to):
			return to[i]
		}
		return -1
	}, args[0].String()))
}

func lang(c context, args []Value) Value {
	for n, ok := c.node, true; ok; n, ok = n.parent() {
		if e, isElement := n.Token.(*etree.Element); isElement && e.SelectAttr("xml:lang") != nil {
			language := strings.ToLower(e.SelectAttrValue("xml:lang", ""))
			return booleanValue(strings.HasPrefix(language+"-", strings.ToLower(args[0].String())+"-"))
		}
	}
	return booleanValue(false)
}

func sum(_ context, args []Value) Value {
	total := 0.0
	for _, node := range args[0].Nodes() {
		total += parseNumber(node.Text())
	}
	return numberValue(total)
}

// round takes a half upwards, and keeps the sign of a zero.
func round(number float64) float64 {
	rounded := math.Floor(number)
	if number-rounded >= 0.5 {
		rounded++
	}
	return math.Copysign(rounded, number)
}
