package xpath

import (
	"math"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

type step struct {
	axis string
	test func(Node) bool
	// needs, if set, is true of every element that the path can go on from, so
	// that those which hold no such element can stay closed.
	needs func(xmlscan.View) bool

	// conditions are the predicates before the first that goes by position, and
	// positional the rest. No node after the first limit can pass them.
	conditions, positional []term
	limit                  int
}

func newStep(axis string, test func(Node) bool) *step {
	return &step{axis: axis, test: test, limit: math.MaxInt}
}

func anyNode(Node) bool { return true }

func isA[T etree.Token](n Node) bool {
	_, is := n.Token.(T)
	return is
}

// nameStep takes "*" for any local name, and with no prefix for any name at all.
func nameStep(axis, prefix, local string) *step {
	s := newStep(axis, func(n Node) bool {
		if n.Attr == "" && (n.element() == nil || n.Token.Parent() == nil) || n.Attr != "" && axis != "attribute" && axis != "namespace" {
			return false
		} else if local != "*" && n.local() != local {
			return false
		} else if prefix == "" {
			return local == "*" || n.space() == ""
		}
		return iso.UsualPrefix(n.space()) == prefix
	})
	switch names := []string{local}; {
	case local == "*", axis == "namespace":
	case axis == "attribute":
		s.needs = func(e xmlscan.View) bool { _, has := e.Attr(local); return has }
	default:
		s.needs = func(e xmlscan.View) bool { return e.Is(names...) }
	}
	return s
}

func (s *step) addPredicate(predicate term) {
	if len(s.positional) == 0 && predicate.kind != numberKind && predicate.reads&readsPosition == 0 {
		s.conditions = append(s.conditions, predicate)
		return
	}
	if v := predicate.literal; len(s.positional) == 0 && v != nil && v.number <= math.MaxInt32 {
		s.limit = int(v.number)
	}
	s.positional = append(s.positional, predicate)
}

// afterDoubleSlash returns the steps that //s stands for.
func afterDoubleSlash(s *step) []*step {
	if s.axis == "child" && len(s.positional) == 0 {
		s.axis = "descendant"
		return []*step{s}
	}
	below := newStep("descendant-or-self", anyNode)
	if s.axis == "child" || s.axis == "attribute" {
		below.needs = s.needs
	}
	return []*step{below, s}
}

// walk yields the nodes on the step's axis that could matter.
func (s *step) walk(from Node, yield func(Node) bool) {
	open := xmlscan.Open
	if e := from.element(); e != nil && s.needs != nil {
		switch s.axis {
		case "descendant", "descendant-or-self":
			xmlscan.Reveal(e, s.needs)
			open = leaveClosed
		case "child":
			open = leaveClosed
			for child := range xmlscan.ViewOf(e).Children {
				if s.needs(child) {
					open = xmlscan.Open
					break
				}
			}
		}
	}
	axes[s.axis](from, open, yield)
}

// apply returns the nodes that the step leads to, or with anyOne at least one of them.
func (s *step) apply(from []Node, run *evaluation, anyOne bool) (found []Node) {
	var seen map[Node]bool // where the axes of different nodes can overlap
	if len(from) > 1 && !slices.Contains([]string{"self", "child", "attribute", "namespace"}, s.axis) {
		seen = map[Node]bool{}
	}
	isNew := func(n Node) bool {
		known := seen[n]
		if seen != nil {
			seen[n] = true
		}
		return !known
	}
	var near []Node
	limit, byPosition := s.limit, len(s.positional) > 0
	if !byPosition && anyOne {
		limit = 1
	}
	if !byPosition && s.axis == "preceding" { // the last node's axis holds all the others
		from = from[max(len(from)-1, 0):]
	}
	visit := func(n Node) bool {
		// Where an axis runs into that of an earlier node, the rest is shared too.
		if !byPosition && !isNew(n) {
			return false
		}
		if s.test(n) && !slices.ContainsFunc(s.conditions, func(t term) bool { return !t.holds(context{node: n, evaluation: run}) }) {
			near = append(near, n)
		}
		return len(near) < limit
	}
	for _, start := range from {
		if !byPosition && seen[start] && strings.HasPrefix(s.axis, "descendant") {
			continue // spares searching it for what to open
		}
		near = near[:0]
		s.walk(start, visit)
		for _, predicate := range s.positional {
			near = filter(near[:0], near, predicate, run)
		}
		for _, n := range near {
			if !byPosition || isNew(n) {
				found = append(found, n)
			}
		}
		if anyOne && len(found) > 0 {
			return found
		}
	}
	if len(from) > 1 {
		return inDocumentOrder(found)
	} else if strings.HasPrefix(s.axis, "ancestor") || strings.HasPrefix(s.axis, "preceding") {
		slices.Reverse(found)
	}
	return found
}

// filter appends to kept the nodes for which a predicate holds.
func filter(kept, nodes []Node, predicate term, run *evaluation) []Node {
	for i, n := range nodes {
		c := context{n, i + 1, len(nodes), run}
		if predicate.kind == numberKind && predicate.evaluate(c).number == float64(c.position) || predicate.kind != numberKind && predicate.holds(c) {
			kept = append(kept, n)
		}
	}
	return kept
}

func filtered(set, predicate term) term {
	return term{reads: set.reads, evaluate: func(c context) Value {
		return nodesValue(filter(nil, set.evaluate(c).Nodes(), predicate, c.evaluation))
	}}
}

var (
	rootNode    = term{evaluate: func(c context) Value { return nodesValue([]Node{c.root}) }}
	contextNode = term{reads: readsNode, evaluate: func(c context) Value { return nodesValue([]Node{c.node}) }}
)

func path(start term, steps []*step) term {
	follow := func(c context, anyOne bool) []Node {
		nodes := start.evaluate(c).Nodes()
		for i, s := range steps {
			nodes = s.apply(nodes, c.evaluation, anyOne && i == len(steps)-1)
		}
		return nodes
	}
	return term{
		reads:    start.reads,
		evaluate: func(c context) Value { return nodesValue(follow(c, false)) },
		exists:   func(c context) bool { return len(follow(c, true)) > 0 },
	}
}
