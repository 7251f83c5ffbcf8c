package xpath

import (
	"github.com/antchfx/xpath"
	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
)

// navigator is the library's cursor, over etree so that a record needs one tree only.
type navigator struct {
	root *etree.Element
	node etree.Token
	attr int // an index into the node's attributes, or -1
}

func (n *navigator) element() *etree.Element {
	element, _ := n.node.(*etree.Element)
	return element
}

func (n *navigator) current() Node {
	if n.attr >= 0 {
		return Node{Token: n.node, Attr: n.element().Attr[n.attr].FullKey()}
	}
	return Node{Token: n.node}
}

func (n *navigator) NodeType() xpath.NodeType {
	switch node := n.node.(type) {
	case *etree.Element:
		if n.attr >= 0 {
			return xpath.AttributeNode
		} else if node == n.root {
			return xpath.RootNode
		}
		return xpath.ElementNode
	case *etree.Comment:
		return xpath.CommentNode
	}
	return xpath.TextNode
}

func (n *navigator) LocalName() string {
	switch element := n.element(); {
	case element == nil:
		return ""
	case n.attr >= 0:
		return element.Attr[n.attr].Key
	default:
		return element.Tag
	}
}

// NamespaceURL is what namespace-uri() returns.
func (n *navigator) NamespaceURL() string {
	switch element := n.element(); {
	case element == nil:
		return ""
	case n.attr < 0:
		return element.NamespaceURI()
	case element.Attr[n.attr].Space == "xml":
		return iso.XML
	default:
		return element.Attr[n.attr].NamespaceURI()
	}
}

// Prefix returns the usual prefix of the node's namespace. For an unknown one it
// returns a prefix that no expression can name.
func (n *navigator) Prefix() string {
	space := n.NamespaceURL()
	if prefix := iso.UsualPrefix(space); prefix != "" || space == "" {
		return prefix
	}
	return "other"
}

func (n *navigator) Value() string { return n.current().Text() }

func (n *navigator) Copy() xpath.NodeNavigator {
	clone := *n
	return &clone
}

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	target, ok := other.(*navigator)
	if ok {
		*n = *target
	}
	return ok
}

func (n *navigator) MoveToRoot() { n.node, n.attr = n.root, -1 }

func (n *navigator) MoveToParent() bool {
	if n.attr >= 0 {
		n.attr = -1
		return true
	}
	parent := n.node.Parent()
	if parent != nil {
		n.node = parent
	}
	return parent != nil
}

func (n *navigator) MoveToNextAttribute() bool {
	if element := n.element(); element != nil {
		for i := n.attr + 1; i < len(element.Attr); i++ {
			if _, declares := iso.DeclaredPrefix(element.Attr[i]); !declares {
				n.attr = i
				return true
			}
		}
	}
	return false
}

func (n *navigator) MoveToChild() bool { return n.seek(n.element(), 0, 1) }

func (n *navigator) MoveToFirst() bool {
	from := n.node
	return n.seek(from.Parent(), 0, 1) && n.node != from
}

func (n *navigator) MoveToNext() bool { return n.seek(n.node.Parent(), n.node.Index()+1, 1) }

func (n *navigator) MoveToPrevious() bool { return n.seek(n.node.Parent(), n.node.Index()-1, -1) }

// seek moves to the nearest child of parent, from index on, that XPath can see.
func (n *navigator) seek(parent *etree.Element, index, step int) bool {
	if parent == nil || n.attr >= 0 {
		return false
	}
	for ; index >= 0 && index < len(parent.Child); index += step {
		switch child := parent.Child[index]; child.(type) {
		case *etree.Element, *etree.Comment:
			n.node = child
			return true
		case *etree.CharData:
			if parent != n.root {
				n.node = child
				return true
			}
		}
	}
	return false
}
