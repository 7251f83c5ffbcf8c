package xmlscan

import (
	"bytes"
	"strings"
	"sync"

	"github.com/beevik/etree"
)

// Write returns the document that the tree now stands for, or why it is not
// well-formed. What has not changed keeps its bytes, and what has stayed closed
// in its place is not checked again. The tree can be edited further.
func (t *Tree) Write() (*Outline, error) {
	if s := t.Document.WriteSettings; !s.CanonicalText || !s.CanonicalAttrVal || s.CanonicalEndTags || s.AttrSingleQuote {
		return t.Respell()
	}
	data, copies := t.write()
	return read(data, t.outline.maxDepth, t.outline, copies)
}

func (t *Tree) write() ([]byte, []copied) {
	w := writers.Get().(*writer)
	w.Tree = t
	w.out.Grow(len(t.outline.Data) + len(t.outline.Data)/16)
	if bytes.HasPrefix(t.outline.Data, []byte(bom)) {
		w.out.WriteString(bom)
	}
	w.content(&t.Document.Element, true)
	if w.out.Cap() > maxReusedBuffer {
		return w.out.Bytes(), w.copies
	}
	// Copying from a reused buffer costs less than clearing and growing a new one.
	data, copies := bytes.Clone(w.out.Bytes()), w.copies
	w.out.Reset()
	w.Tree, w.copies = nil, nil
	writers.Put(w)
	return data, copies
}

const maxReusedBuffer = 1 << 20

var writers = sync.Pool{New: func() any { return new(writer) }}

// Respell is Write with every token spelt as the document's WriteSettings say.
func (t *Tree) Respell() (*Outline, error) {
	var out bytes.Buffer
	out.Grow(len(t.outline.Data))
	for _, token := range OpenAll(&t.Document.Element).Child {
		token.WriteTo(&out, &t.Document.WriteSettings)
	}
	return Read(out.Bytes(), t.outline.maxDepth)
}

type writer struct {
	*Tree
	out    bytes.Buffer
	copies []copied
}

// content writes the children of e. inPlace says that e has the depth that it
// was read at, and that every prefix that was bound inside it still means the same.
func (w *writer) content(e *etree.Element, inPlace bool) {
	for i, token := range e.Child {
		switch token := token.(type) {
		case *etree.Element:
			w.element(token, e, inPlace)
		case *closed:
			if inPlace && i == 0 && token.tree == w.Tree && token.index == w.origins[e].index {
				w.copies = append(w.copies, copied{w.out.Len(), token.index})
			}
			w.out.Write(token.tree.outline.inside(token.index))
		default:
			if was, ok := w.spellings[token]; ok && was.value == valueOf(token) && !meetsText(e, i) {
				w.out.Write(was.raw)
			} else if text, ok := token.(*etree.CharData); ok && !text.IsCData() && strings.HasPrefix(indentation, text.Data) {
				w.out.WriteString(text.Data)
			} else {
				token.WriteTo(&w.out, &writeSettings)
			}
		}
	}
}

// meetsText reports whether a text has come to stand beside another. As they
// were written, the two could spell ]]> between them.
func meetsText(parent *etree.Element, index int) bool {
	isText := func(i int) bool {
		if i < 0 || i >= len(parent.Child) {
			return false
		}
		text, ok := parent.Child[i].(*etree.CharData)
		return ok && !text.IsCData() && !text.IsWhitespace()
	}
	return isText(index) && (isText(index-1) || isText(index+1))
}

func (w *writer) element(e, parent *etree.Element, inPlace bool) {
	// A new element is written as one that had no attributes and no content.
	tag, endTag := []byte("/>"), []byte(nil)
	from, wasRead := w.origins[e]
	if o := w.outline; wasRead {
		p := &o.places[from.index]
		tag, endTag = o.afterName(from.index), o.Data[p.insideTo:p.to]
	}
	w.out.WriteByte('<')
	w.name(e.Space, e.Tag)
	tail, sameScope := w.attributes(e, tag)
	w.out.Write(tail[:len(tail)-len(skipSpace(tail))])
	if len(e.Child) == 0 && len(endTag) == 0 {
		w.out.WriteString("/>")
		return
	}
	w.out.WriteByte('>')
	w.content(e, inPlace && wasRead && from.parent == parent && sameScope)
	start := w.out.Len()
	w.out.WriteString("</")
	w.name(e.Space, e.Tag)
	if rest, sameName := bytes.CutPrefix(endTag, w.out.Bytes()[start:]); sameName && string(skipSpace(rest)) == ">" {
		w.out.Write(rest)
	} else {
		w.out.WriteByte('>')
	}
}

func (w *writer) name(prefix, local string) {
	if prefix != "" {
		w.out.WriteString(prefix)
		w.out.WriteByte(':')
	}
	w.out.WriteString(local)
}

// attributes writes those of e, taking the unchanged ones from tag, which is
// what followed its name. It returns what followed them there, and whether the
// prefixes that were bound inside e still mean the same.
func (w *writer) attributes(e *etree.Element, tag []byte) (tail []byte, sameScope bool) {
	sameScope = true
	for i := range e.Attr {
		attr := &e.Attr[i]
		if spelt, rest, passedDeclaration := cutAttr(tag, attr); spelt != nil {
			w.out.Write(spelt)
			tag, sameScope = rest, sameScope && !passedDeclaration
			continue
		}
		w.out.WriteByte(' ')
		attr.WriteTo(&w.out, &writeSettings)
		if attr.FullKey() == "xmlns" || attr.Space == "xmlns" && isBound(e.Parent(), attr.Key) {
			sameScope = false
		}
	}
	_, tail, passedDeclaration := cutAttr(tag, nil)
	return tail, sameScope && !passedDeclaration
}

// cutAttr reads a tag up to the attribute that is equal to wanted, or to its
// last one if there is none.
func cutAttr(tag []byte, wanted *etree.Attr) (spelt, rest []byte, passedDeclaration bool) {
	for {
		a, rest := nextAttr(tag)
		if a.Name == nil {
			return nil, tag, passedDeclaration
		} else if wanted != nil && a.equals(wanted) {
			return tag[:len(tag)-len(rest)], rest, passedDeclaration
		}
		_, declares := a.Declares()
		tag, passedDeclaration = rest, passedDeclaration || declares
	}
}

func (a *Attr) equals(other *etree.Attr) bool {
	prefix := a.Name[:max(len(a.Name)-len(a.Local)-1, 0)]
	return string(a.Local) == other.Key && string(prefix) == other.Space &&
		(a.isLiteral() && string(a.Raw) == other.Value || a.Value() == other.Value)
}

func isBound(e *etree.Element, prefix string) bool {
	for ; e != nil; e = e.Parent() {
		if e.SelectAttr("xmlns:"+prefix) != nil {
			return true
		}
	}
	return false
}
