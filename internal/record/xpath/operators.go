package xpath

import (
	"math"
	"slices"
)

type operator struct {
	symbol  string
	combine func(left, right term) term
}

// precedence lists the binary operators from the loosest, and longer symbols first.
var precedence = [][]operator{
	{{"or", logical(true)}},
	{{"and", logical(false)}},
	{{"=", comparison(equal)}, {"!=", comparison(unequal)}},
	{
		{"<=", ordering(func(a, b float64) bool { return a <= b })}, {"<", ordering(func(a, b float64) bool { return a < b })},
		{">=", ordering(func(a, b float64) bool { return a >= b })}, {">", ordering(func(a, b float64) bool { return a > b })},
	},
	{{"+", arithmetic(func(a, b float64) float64 { return a + b })}, {"-", arithmetic(func(a, b float64) float64 { return a - b })}},
	{{"*", multiply}, {"div", arithmetic(func(a, b float64) float64 { return a / b })}, {"mod", arithmetic(math.Mod)}},
}

var multiply = arithmetic(func(a, b float64) float64 { return a * b })

func binary(result kind, left, right term, apply func(a, b Value) Value) term {
	return term{kind: result, reads: left.reads | right.reads, evaluate: func(c context) Value {
		return apply(left.evaluate(c), right.evaluate(c))
	}}
}

// logical is "or" if a true operand decides, and "and" if a false one does.
func logical(decisive bool) func(left, right term) term {
	return func(left, right term) term {
		return term{kind: booleanKind, reads: left.reads | right.reads, evaluate: func(c context) Value {
			if left.holds(c) == decisive {
				return booleanValue(decisive)
			}
			return booleanValue(right.holds(c))
		}}
	}
}

func arithmetic(apply func(a, b float64) float64) func(left, right term) term {
	return func(left, right term) term {
		return binary(numberKind, left, right, func(a, b Value) Value { return numberValue(apply(a.toNumber(), b.toNumber())) })
	}
}

func union(left, right term) term {
	return binary(nodesKind, left, right, func(a, b Value) Value {
		return nodesValue(inDocumentOrder(slices.Concat(a.Nodes(), b.Nodes())))
	})
}

// comparison gives holds two values of which a boolean never faces a node set.
func comparison(holds func(a, b Value) bool) func(left, right term) term {
	return func(left, right term) term {
		if left.kind == nodesKind && right.kind == booleanKind {
			left = asBoolean(left)
		} else if left.kind == booleanKind && right.kind == nodesKind {
			right = asBoolean(right)
		}
		return binary(booleanKind, left, right, func(a, b Value) Value { return booleanValue(holds(a, b)) })
	}
}

func asBoolean(t term) term {
	return term{kind: booleanKind, reads: t.reads, evaluate: func(c context) Value { return booleanValue(t.holds(c)) }}
}

// some reports whether holds is true of a plain value, or of the text of any node.
func some(v Value, holds func(Value) bool) bool {
	if v.kind != nodesKind {
		return holds(v)
	}
	return slices.ContainsFunc(v.Nodes(), func(node Node) bool { return holds(stringValue(node.Text())) })
}

func equalPlain(a, b Value) bool {
	switch {
	case a.kind == booleanKind || b.kind == booleanKind:
		return a.True() == b.True()
	case a.kind == numberKind || b.kind == numberKind:
		return a.toNumber() == b.toNumber()
	}
	return a.text == b.text
}

func equal(a, b Value) bool {
	if len(a.Nodes()) > len(b.Nodes()) {
		a, b = b, a
	}
	return some(a, func(a Value) bool {
		if a.kind == stringKind && len(b.Nodes()) > 8 { // not every pair, for large sets
			return b.set.hasText(a.text)
		}
		return some(b, func(b Value) bool { return equalPlain(a, b) })
	})
}

// unequal need not try every pair: if there is one that differs, there is one
// that has the first node of a set.
func unequal(a, b Value) bool {
	differsFromFirst := func(a, b Value) bool {
		if a.kind == nodesKind {
			if len(a.Nodes()) == 0 {
				return false
			}
			a = stringValue(a.String())
		}
		return some(b, func(b Value) bool { return !equalPlain(a, b) })
	}
	return differsFromFirst(a, b) || differsFromFirst(b, a)
}

// ordering need only try the least and the greatest number of each side.
func ordering(holds func(a, b float64) bool) func(left, right term) term {
	return comparison(func(a, b Value) bool {
		leastA, greatestA := extremes(a)
		leastB, greatestB := extremes(b)
		return holds(leastA, greatestB) || holds(greatestA, leastB)
	})
}

// extremes are NaN if v holds no number.
func extremes(v Value) (least, greatest float64) {
	least, greatest = math.NaN(), math.NaN()
	some(v, func(v Value) bool {
		if number := v.toNumber(); math.IsNaN(least) {
			least, greatest = number, number
		} else if !math.IsNaN(number) {
			least, greatest = min(least, number), max(greatest, number)
		}
		return false
	})
	return least, greatest
}
