// Package xpath evaluates XPath 1.0 over a record's etree document, with the
// usual ISO prefixes bound whatever prefixes the record itself uses. It opens
// closed elements only where a step can match.
package xpath

import (
	"fmt"
	"sync"

	"github.com/beevik/etree"
)

// Expr is a compiled expression, safe for concurrent use.
type Expr struct{ term }

// term is a compiled part of an expression. With no variables, its type is known
// beforehand, so evaluation cannot fail.
type term struct {
	kind     kind
	reads    reads
	evaluate func(context) Value
	// exists, if set, tells more cheaply whether a node set has a node.
	exists func(context) bool
	// literal is set for a string or number that is written out.
	literal *Value
}

// reads is the set of the parts of its context that a term depends on.
type reads uint8

const (
	readsNode     reads = 1 << iota
	readsPosition       // or size
)

type context struct {
	node           Node
	position, size int
	*evaluation
}

// evaluation is what one run of an expression shares.
type evaluation struct {
	root      Node
	constants map[*term]Value
}

func (t *term) holds(c context) bool {
	if t.exists != nil {
		return t.exists(c)
	}
	return t.evaluate(c).True()
}

// once makes a term that does not read its context run once in an evaluation,
// and not for each node that a predicate tests.
func once(t term) term {
	if t.reads != 0 {
		return t
	}
	return term{kind: t.kind, evaluate: func(c context) Value {
		value, known := c.constants[&t]
		if !known {
			value = t.evaluate(c)
			c.constants[&t] = value
		}
		return value
	}}
}

// Compile checks and compiles an expression.
func Compile(source string) (*Expr, error) {
	t, err := parse(source)
	if err != nil {
		return nil, fmt.Errorf("bad XPath %#q: %w", source, err)
	}
	return &Expr{t}, nil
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

// SelectsNodes reports whether the expression's value is a node set.
func (e *Expr) SelectsNodes() bool { return e.kind == nodesKind }

// Evaluate runs the expression on doc.
func (e *Expr) Evaluate(doc *etree.Document) Value {
	root := Node{Token: &doc.Element}
	return e.evaluate(context{root, 1, 1, &evaluation{root, map[*term]Value{}}})
}
