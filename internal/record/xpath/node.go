package xpath

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

// Node is a node of a result.
type Node struct {
	// Token is the node; for an attribute or a namespace its element; and for a
	// text the first of its Pieces.
	Token etree.Token
	// Attr is the name of an attribute as written, or of the one that would
	// declare a namespace, or "".
	Attr string
}

// IsNamespace reports whether n is a node of the namespace axis.
func (n Node) IsNamespace() bool { return n.Attr == "xmlns" || strings.HasPrefix(n.Attr, "xmlns:") }

// element returns the element or document that n is, or nil.
func (n Node) element() *etree.Element {
	if e, ok := n.Token.(*etree.Element); ok && n.Attr == "" {
		return e
	}
	return nil
}

func (n Node) parent() (parent Node, exists bool) {
	if n.Attr != "" {
		return Node{Token: n.Token}, true
	}
	e := n.Token.Parent()
	return Node{Token: e}, e != nil
}

// attrIndex returns -1 if n is no attribute.
func (n Node) attrIndex() int {
	if n.Attr == "" || n.IsNamespace() {
		return -1
	}
	local := n.local()
	prefix := n.Attr[:max(len(n.Attr)-len(local)-1, 0)]
	return slices.IndexFunc(n.Token.(*etree.Element).Attr, func(a etree.Attr) bool { return a.Key == local && a.Space == prefix })
}

// Attribute returns the attribute that n stands for, or nil.
func (n Node) Attribute() *etree.Attr {
	if i := n.attrIndex(); i >= 0 {
		return &n.Token.(*etree.Element).Attr[i]
	}
	return nil
}

func (n Node) local() string {
	if n.Attr == "xmlns" {
		return ""
	} else if n.Attr != "" {
		return n.Attr[strings.IndexByte(n.Attr, ':')+1:]
	}
	switch token := n.Token.(type) {
	case *etree.Element:
		return token.Tag
	case *etree.ProcInst:
		return token.Target
	}
	return ""
}

func (n Node) name() string {
	if e := n.element(); e != nil {
		return e.FullTag()
	} else if n.Attr != "" && !n.IsNamespace() {
		return n.Attr
	}
	return n.local()
}

func (n Node) space() string {
	if e := n.element(); e != nil {
		return iso.Resolve(e, e.Space)
	} else if prefix, _, found := strings.Cut(n.Attr, ":"); found && !n.IsNamespace() {
		return iso.Resolve(n.Token.(*etree.Element), prefix)
	}
	return ""
}

// Pieces returns the texts and CDATA sections that stand side by side, and so
// are one text node.
func (n Node) Pieces() (pieces []*etree.CharData) {
	if parent := n.Token.Parent(); parent != nil {
		for _, token := range parent.Child[n.Token.Index():] {
			piece, ok := token.(*etree.CharData)
			if !ok {
				break
			}
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// Text returns the node's string value.
func (n Node) Text() string {
	if n.IsNamespace() {
		return iso.Resolve(n.Token.(*etree.Element), n.local())
	} else if n.Attr != "" {
		return cmp.Or(n.Attribute(), new(etree.Attr)).Value // an edit may have removed it
	}
	var text strings.Builder
	switch token := n.Token.(type) {
	case *etree.Comment:
		return token.Data
	case *etree.ProcInst:
		return token.Inst
	case *etree.CharData:
		for _, piece := range n.Pieces() {
			text.WriteString(piece.Data)
		}
	case *etree.Element:
		writeText(&text, token)
	}
	return text.String()
}

func writeText(text *strings.Builder, e *etree.Element) {
	for _, token := range xmlscan.Open(e).Child {
		if piece, ok := token.(*etree.CharData); ok && e.Parent() != nil {
			text.WriteString(piece.Data)
		} else if child, ok := token.(*etree.Element); ok {
			writeText(text, child)
		}
	}
}

// Values returns the text nodes below an element, without its indentation. Any
// other node is its own value.
func (n Node) Values() (values []Node) {
	if n.element() == nil {
		return []Node{n}
	}
	descendants(n, xmlscan.Open, func(below Node) bool {
		if slices.ContainsFunc(below.Pieces(), func(piece *etree.CharData) bool { return !piece.IsWhitespace() }) {
			values = append(values, below)
		}
		return true
	})
	return values
}

// inDocumentOrder sorts nodes, and leaves each once.
func inDocumentOrder(nodes []Node) []Node {
	slices.SortFunc(nodes, compareOrder)
	return slices.Compact(nodes)
}

func compareOrder(m, n Node) int {
	a, b := m.Token, n.Token
	if a == b { // the element, its namespaces, its attributes
		return cmp.Or(cmp.Compare(m.attrIndex(), n.attrIndex()), cmp.Compare(m.Attr, n.Attr))
	}
	deeper := 0
	if a.Parent() != b.Parent() {
		deeper = depth(a) - depth(b)
	}
	for range deeper {
		a = a.Parent()
	}
	for range -deeper {
		b = b.Parent()
	}
	for a.Parent() != b.Parent() {
		a, b = a.Parent(), b.Parent()
	}
	return cmp.Or(a.Index()-b.Index(), deeper)
}

func depth(token etree.Token) (levels int) {
	for e := token.Parent(); e != nil; e = e.Parent() {
		levels++
	}
	return levels
}
