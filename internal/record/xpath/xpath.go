// Package xpath evaluates XPath 1.0 over a record's etree document, with the
// usual ISO prefixes bound whatever prefixes the record itself uses.
package xpath

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/xpath"
	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
)

// Expr is a compiled expression, safe for concurrent use.
type Expr struct {
	compiled sync.Pool // the library's expressions keep state while they run
}

// known lets the compiler refuse other prefixes. Matching goes by
// navigator.Prefix, so that one prefix covers every version of its namespace.
var known = func() map[string]string {
	prefixes := map[string]string{}
	for _, prefix := range iso.UsualPrefixes() {
		prefixes[prefix] = prefix
	}
	return prefixes
}()

// Compile checks and compiles an expression.
func Compile(source string) (*Expr, error) {
	expr, err := compile(source)
	if err != nil {
		return nil, fmt.Errorf("bad XPath %#q: %w", source, err)
	}
	return expr, nil
}

func compile(source string) (*Expr, error) {
	spelt, err := respell(source)
	if err != nil {
		return nil, err
	}
	// The library ignores trailing junk, unless a bracket is still to be closed.
	for _, form := range []string{spelt, "(" + spelt + ")", "a[" + spelt + "]"} {
		if _, err := xpath.CompileWithNS(form, known); err != nil {
			return nil, err
		}
	}
	e := new(Expr)
	e.compiled.New = func() any {
		compiled, _ := xpath.Compile(spelt) // checked above; without namespaces it matches by prefix
		return compiled
	}
	return e, e.tryOut()
}

// tryOut finds arguments of the wrong type, at which the library panics.
func (e *Expr) tryOut() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	e.Evaluate(etree.NewDocument())
	return nil
}

// Cached is Compile for expressions that come again with every record.
func Cached(source string) (*Expr, error) {
	cache.Lock()
	defer cache.Unlock()
	if expr := cache.exprs[source]; expr != nil {
		return expr, nil
	}
	expr, err := Compile(source)
	if err == nil && len(cache.exprs) < maxCached {
		cache.exprs[source] = expr
	}
	return expr, err
}

const maxCached = 256

var cache = struct {
	sync.Mutex
	exprs map[string]*Expr
}{exprs: map[string]*Expr{}}

// Result is the value of an expression.
type Result struct {
	// Nodes is set if the value is a node set.
	Nodes   []Node
	IsNodes bool

	text  string
	truth bool
}

// Evaluate runs the expression on doc.
func (e *Expr) Evaluate(doc *etree.Document) Result {
	compiled := e.compiled.Get().(*xpath.Expr)
	defer e.compiled.Put(compiled)
	switch value := compiled.Evaluate(&navigator{root: &doc.Element, node: &doc.Element, attr: -1}).(type) {
	case *xpath.NodeIterator:
		return nodeSet(value)
	case bool:
		return Result{text: strconv.FormatBool(value), truth: value}
	case float64:
		return Result{text: formatNumber(value), truth: value > 0 || value < 0}
	case string:
		return Result{text: value, truth: value != ""}
	}
	return Result{}
}

var infinities = strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity")

func formatNumber(value float64) string {
	return infinities.Replace(strconv.FormatFloat(value, 'f', -1, 64))
}

func nodeSet(nodes *xpath.NodeIterator) Result {
	result, seen := Result{IsNodes: true}, map[Node]bool{}
	for nodes.MoveNext() {
		if node := nodes.Current().(*navigator).current(); !seen[node] {
			result.Nodes, seen[node] = append(result.Nodes, node), true
		}
	}
	sortInDocumentOrder(result.Nodes)
	result.truth = len(result.Nodes) > 0
	return result
}

// True returns the value as XPath's boolean() would.
func (r Result) True() bool { return r.truth }

// Strings returns the text of each node, or the one plain value.
func (r Result) Strings() []string {
	if !r.IsNodes {
		return []string{r.text}
	}
	texts := make([]string, len(r.Nodes))
	for i, node := range r.Nodes {
		texts[i] = node.Text()
	}
	return texts
}
