package xpath

import (
	"maps"
	"slices"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
)

// A walk yields the nodes of an axis, nearest first, and reports whether yield
// wanted more. It passes an element through open before it looks inside.
type walk func(from Node, open opener, yield func(Node) bool) (more bool)

type opener func(*etree.Element) *etree.Element

func leaveClosed(e *etree.Element) *etree.Element { return e }

var axes = map[string]walk{
	"self": self, "child": children, "parent": parent, "attribute": attributes, "namespace": namespaces,
	"descendant": descendants, "descendant-or-self": orSelf(descendants),
	"ancestor": ancestors, "ancestor-or-self": orSelf(ancestors),
	"following-sibling": followingSiblings, "preceding-sibling": precedingSiblings,
	"following": following, "preceding": preceding,
}

// isNode reports whether a child of parent is a node of XPath's model.
func isNode(parent *etree.Element, index int) bool {
	switch token := parent.Child[index].(type) {
	case *etree.Element, *etree.Comment:
		return true
	case *etree.ProcInst:
		return token.Target != "xml"
	case *etree.CharData:
		if index > 0 {
			if _, continues := parent.Child[index-1].(*etree.CharData); continues {
				return false
			}
		}
		return parent.Parent() != nil && (token.Data != "" || Node{Token: token}.Text() != "")
	}
	return false
}

// among yields the children of parent from an index on, in either direction.
func among(parent *etree.Element, index, direction int, yield func(Node) bool) bool {
	for ; parent != nil && 0 <= index && index < len(parent.Child); index += direction {
		if isNode(parent, index) && !yield(Node{Token: parent.Child[index]}) {
			return false
		}
	}
	return true
}

func self(n Node, _ opener, yield func(Node) bool) bool { return yield(n) }

func orSelf(others walk) walk {
	return func(n Node, open opener, yield func(Node) bool) bool { return yield(n) && others(n, open, yield) }
}

func children(n Node, open opener, yield func(Node) bool) bool {
	e := n.element()
	return e == nil || among(open(e), 0, 1, yield)
}

func descendants(n Node, open opener, yield func(Node) bool) bool {
	if e := n.element(); e != nil {
		for i, token := range open(e).Child {
			if child := (Node{Token: token}); isNode(e, i) && !(yield(child) && descendants(child, open, yield)) {
				return false
			}
		}
	}
	return true
}

func parent(n Node, _ opener, yield func(Node) bool) bool {
	above, exists := n.parent()
	return !exists || yield(above)
}

func ancestors(n Node, open opener, yield func(Node) bool) bool {
	above, exists := n.parent()
	return !exists || yield(above) && ancestors(above, open, yield)
}

func followingSiblings(n Node, _ opener, yield func(Node) bool) bool {
	return n.Attr != "" || among(n.Token.Parent(), n.Token.Index()+1, 1, yield)
}

func precedingSiblings(n Node, _ opener, yield func(Node) bool) bool {
	return n.Attr != "" || among(n.Token.Parent(), n.Token.Index()-1, -1, yield)
}

func following(n Node, open opener, yield func(Node) bool) bool {
	if n.Attr != "" && !descendants(Node{Token: n.Token}, open, yield) {
		return false
	}
	for exists := true; exists; n, exists = n.parent() {
		if !followingSiblings(n, open, func(sibling Node) bool { return yield(sibling) && descendants(sibling, open, yield) }) {
			return false
		}
	}
	return true
}

func preceding(n Node, open opener, yield func(Node) bool) bool {
	var backwards func(Node) bool
	backwards = func(n Node) bool {
		e := n.element()
		return (e == nil || among(e, len(open(e).Child)-1, -1, backwards)) && yield(n)
	}
	for exists := true; exists; n, exists = n.parent() {
		if !precedingSiblings(n, open, backwards) {
			return false
		}
	}
	return true
}

func attributes(n Node, _ opener, yield func(Node) bool) bool {
	if e := n.element(); e != nil {
		for i := range e.Attr {
			if _, declares := iso.DeclaredPrefix(e.Attr[i]); !declares && !yield(Node{e, e.Attr[i].FullKey()}) {
				return false
			}
		}
	}
	return true
}

func namespaces(n Node, _ opener, yield func(Node) bool) bool {
	e := n.element()
	if e == nil || e.Parent() == nil {
		return true
	}
	declarations := map[string]bool{"xmlns:xml": true}
	for scope := e; scope != nil; scope = scope.Parent() {
		for _, attr := range scope.Attr {
			if prefix, declares := iso.DeclaredPrefix(attr); declares && iso.Resolve(e, prefix) != "" {
				declarations[attr.FullKey()] = true
			}
		}
	}
	for _, declaration := range slices.Sorted(maps.Keys(declarations)) {
		if !yield(Node{e, declaration}) {
			return false
		}
	}
	return true
}
