package xmlscan

import (
	"bytes"
	"slices"

	"github.com/beevik/etree"
)

// View reads an element of an Outline or of a Tree, and builds nothing.
type View struct {
	built *etree.Element // nil in an outline
	// outline has what is inside the element, and is nil if built has it.
	outline *Outline
	index   uint32
}

// Root returns the root element.
func (o *Outline) Root() View { return View{outline: o} }

// ViewOf returns a view of an element, closed or not.
func ViewOf(e *etree.Element) View {
	if len(e.Child) == 1 {
		if c, ok := e.Child[0].(*closed); ok {
			return View{e, c.tree.outline, c.index}
		}
	}
	return View{built: Open(e)}
}

// Local returns the element's name without its prefix.
func (v View) Local() []byte {
	if v.built != nil {
		return []byte(v.built.Tag)
	}
	return v.outline.local(v.index)
}

// Is reports whether the element has one of the local names.
func (v View) Is(names ...string) bool {
	if v.built != nil {
		return slices.Contains(names, v.built.Tag)
	}
	local := v.outline.local(v.index)
	for _, name := range names {
		if name == string(local) {
			return true
		}
	}
	return false
}

// Name returns the element's name as written.
func (v View) Name() string {
	if v.built != nil {
		return v.built.FullTag()
	}
	return string(v.outline.name(v.index))
}

// Space returns the element's namespace.
func (v View) Space() string {
	if v.built != nil {
		return v.built.NamespaceURI()
	}
	return v.outline.Spaces[v.outline.places[v.index].space]
}

// Attr returns the value of the first attribute with that local name.
func (v View) Attr(local string) (value string, found bool) {
	if v.built != nil {
		return v.built.SelectAttrValue(local, ""), v.built.SelectAttr(local) != nil
	}
	if a, found := findAttr(v.outline.afterName(v.index), local); found {
		return a.Value(), true
	}
	return "", false
}

// Span returns where an element of an outline lies. In a tree it is empty.
func (v View) Span() Span {
	if v.built != nil {
		return Span{}
	}
	p := &v.outline.places[v.index]
	return Span{int(p.from), int(p.to)}
}

// Attrs yields the attributes of an element of an outline, without their Space.
func (v View) Attrs(yield func(Attr) bool) {
	if v.built != nil {
		return
	}
	end := int(v.outline.places[v.index].inside)
	for text := v.outline.afterName(v.index); ; {
		a, rest := nextAttr(text)
		if a.Span, text = (Span{end - len(text), end - len(rest)}), rest; a.Name == nil || !yield(a) {
			return
		}
	}
}

// Children yields the child elements.
func (v View) Children(yield func(View) bool) {
	if v.outline == nil {
		for _, token := range v.built.Child {
			if child, ok := token.(*etree.Element); ok && !yield(ViewOf(child)) {
				return
			}
		}
		return
	}
	places := v.outline.places
	for i := v.index + 1; i < places[v.index].next && yield(View{outline: v.outline, index: i}); {
		i = places[i].next
	}
}

// Descendants yields the elements below, in document order.
func (v View) Descendants(yield func(View) bool) { v.descend(yield) }

func (v View) descend(yield func(View) bool) (more bool) {
	if o := v.outline; o != nil {
		for i := v.index + 1; i < o.places[v.index].next; i++ {
			if !yield(View{outline: o, index: i}) {
				return false
			}
		}
		return true
	}
	for child := range v.Children {
		if !yield(child) || !child.descend(yield) {
			return false
		}
	}
	return true
}

// OpensWithComment reports whether a comment comes before the first child element.
func (v View) OpensWithComment() bool {
	if v.outline == nil {
		for _, token := range v.built.Child {
			switch token.(type) {
			case *etree.Comment:
				return true
			case *etree.Element:
				return false
			}
		}
		return false
	}
	kind, rest := Text, v.outline.inside(v.index)
	for len(rest) > 0 && kind != Comment && kind != Start {
		kind, _, rest = nextToken(rest)
	}
	return kind == Comment
}

// Text returns the text before the first child, as etree's Text does.
func (v View) Text() string {
	if v.outline == nil {
		return v.built.Text()
	}
	var buffer [128]byte
	text := buffer[:0]
	for rest := v.outline.inside(v.index); len(rest) > 0; {
		kind, token, after := nextToken(rest)
		if rest = after; kind == Text || kind == CData {
			text = appendText(text, kind, token)
		} else if kind != Comment {
			break
		}
	}
	return string(text)
}

// AppendFirstText appends the text inside the element, up to the first end of an
// element that follows more than white space. It trims the whole result.
func (v View) AppendFirstText(dst []byte) []byte {
	if v.outline == nil {
		for _, token := range v.built.Child {
			if text, ok := token.(*etree.CharData); ok {
				dst = append(dst, text.Data...)
			} else if child, ok := token.(*etree.Element); ok {
				if dst = ViewOf(child).AppendFirstText(dst); len(dst) > 0 {
					break
				}
			}
		}
		return bytes.TrimSpace(dst)
	}
	for rest := v.outline.inside(v.index); len(rest) > 0; {
		if len(dst) == 0 && class[rest[0]]&space != 0 {
			rest = skipSpace(rest)
			continue
		}
		kind, token, after := nextToken(rest)
		if rest = after; kind == Text || kind == CData {
			dst = appendText(dst, kind, token)
		} else if kind == End || kind == Start && bytes.HasSuffix(token, []byte("/>")) {
			if len(bytes.TrimSpace(dst)) > 0 {
				break
			}
			dst = dst[:0]
		}
	}
	return bytes.TrimSpace(dst)
}
