package xpath

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beevik/etree"
)

// Node is a node of a result.
type Node struct {
	// Token is the node, or for an attribute its element.
	Token etree.Token
	// Attr is the attribute's name as written, or "".
	Attr string
}

// Attribute returns the attribute that n stands for, or nil.
func (n Node) Attribute() *etree.Attr {
	if element, ok := n.Token.(*etree.Element); ok && n.Attr != "" {
		for i := range element.Attr {
			if element.Attr[i].FullKey() == n.Attr {
				return &element.Attr[i]
			}
		}
	}
	return nil
}

// Text returns the node's string value.
func (n Node) Text() string {
	if attr := n.Attribute(); attr != nil {
		return attr.Value
	}
	if comment, ok := n.Token.(*etree.Comment); ok {
		return comment.Data
	}
	var text strings.Builder
	for _, data := range appendCharData(nil, n.Token) {
		text.WriteString(data.Data)
	}
	return text.String()
}

// Values returns the text nodes below an element, without its indentation. Any
// other node is its own value.
func (n Node) Values() []Node {
	if _, isElement := n.Token.(*etree.Element); !isElement || n.Attr != "" {
		return []Node{n}
	}
	var values []Node
	for _, text := range appendCharData(nil, n.Token) {
		if !text.IsWhitespace() {
			values = append(values, Node{Token: text})
		}
	}
	return values
}

// sortInDocumentOrder is for unions and reverse axes, whose nodes the library
// yields as it meets them.
func sortInDocumentOrder(nodes []Node) {
	var a, b []int
	slices.SortStableFunc(nodes, func(m, n Node) int {
		a, b = appendPosition(a[:0], m.Token), appendPosition(b[:0], n.Token)
		return cmp.Or(slices.Compare(a, b), cmp.Compare(min(len(m.Attr), 1), min(len(n.Attr), 1)))
	})
}

func appendPosition(position []int, token etree.Token) []int {
	if token.Parent() == nil {
		return position
	}
	return append(appendPosition(position, token.Parent()), token.Index())
}

func appendCharData(texts []*etree.CharData, token etree.Token) []*etree.CharData {
	switch token := token.(type) {
	case *etree.CharData:
		if parent := token.Parent(); parent == nil || parent.Tag != "" { // XPath has no text outside the root
			return append(texts, token)
		}
	case *etree.Element:
		for _, child := range token.Child {
			texts = appendCharData(texts, child)
		}
	}
	return texts
}
