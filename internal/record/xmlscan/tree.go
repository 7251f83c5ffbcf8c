package xmlscan

import (
	"bytes"
	"slices"
	"strings"

	"github.com/beevik/etree"
)

// Tree is an etree document that is built as far as it is looked at. An element
// starts closed: it has its name and attributes, and Open builds its children.
//
// It is not built by etree's own reader, which keeps line breaks in attribute
// values where XML reads spaces.
type Tree struct {
	Document *etree.Document

	outline *Outline
	origins map[*etree.Element]origin
	// spellings has the other tokens that etree might write in another way.
	spellings map[etree.Token]spelling

	elements slab[etree.Element]
	texts    slab[etree.CharData]
	children slab[[3]etree.Token] // white space, one element, white space
	closed   slab[closed]
}

type origin struct {
	index  uint32
	parent *etree.Element
}

type spelling struct {
	value string
	raw   []byte
}

// closed stands for all the children of a closed element. Should etree copy or
// write it, it becomes a directive that no check lets pass.
type closed struct {
	etree.Directive
	tree  *Tree
	index uint32
}

// writeSettings make etree write what is equal under C14N to what was read.
var writeSettings = etree.WriteSettings{CanonicalText: true, CanonicalAttrVal: true}

// Tree returns a new tree of the document, with its root closed.
func (o *Outline) Tree() *Tree {
	t := &Tree{Document: etree.NewDocument(), outline: o, origins: make(map[*etree.Element]origin, slabSize)}
	t.Document.WriteSettings = writeSettings
	top, root := &t.Document.Element, &o.places[0]
	t.addTokens(top, bytes.TrimPrefix(o.Data[:root.from], []byte(bom)))
	t.addElement(top, 0)
	t.addTokens(top, o.Data[root.to:])
	return t
}

func closedIn(e *etree.Element) *closed {
	for _, token := range e.Child {
		if c, ok := token.(*closed); ok {
			return c
		}
	}
	return nil
}

// Open builds the children of e if it is closed, and returns e.
func Open(e *etree.Element) *etree.Element {
	c := closedIn(e)
	if c == nil {
		return e
	}
	later := slices.Clone(e.Child[c.Index()+1:]) // added while e was closed
	e.RemoveChild(c)
	t, o := c.tree, c.tree.outline
	outer := &o.places[c.index]
	from := outer.inside
	for i := c.index + 1; i < outer.next; i = o.places[i].next {
		t.addTokens(e, o.Data[from:o.places[i].from])
		t.addElement(e, i)
		from = o.places[i].to
	}
	t.addTokens(e, o.Data[from:outer.insideTo])
	for _, token := range later {
		e.AddChild(token)
	}
	return e
}

// OpenAll opens e and all below it, and returns e.
func OpenAll(e *etree.Element) *etree.Element {
	for _, token := range Open(e).Child {
		if child, ok := token.(*etree.Element); ok {
			OpenAll(child)
		}
	}
	return e
}

// Reveal opens just enough for each descendant of e that matches to be built.
func Reveal(e *etree.Element, matches func(View) bool) { reveal(e, 0, matches) }

// reveal knows that no place before next matches, which keeps deep documents linear.
func reveal(e *etree.Element, next uint32, matches func(View) bool) {
	if c := closedIn(e); c != nil && len(e.Child) == 1 {
		o := c.tree.outline
		end := o.places[c.index].next
		for next = max(next, c.index+1); next < end && !matches(View{outline: o, index: next}); {
			next++
		}
		if next >= end {
			return
		}
	}
	for _, token := range Open(e).Child {
		if child, ok := token.(*etree.Element); ok {
			reveal(child, next, matches)
		}
	}
}

func (t *Tree) addElement(parent *etree.Element, index uint32) {
	o, e := t.outline, t.elements.next()
	// Names and values are sliced from one copy of the tag.
	p := &o.places[index]
	tag := string(o.Data[p.from:p.inside])
	e.Space, e.Tag = tag[1:max(p.localFrom-p.from-1, 1)], tag[p.localFrom-p.from:p.localTo-p.from]
	text := o.afterName(index)
	e.Attr = make([]etree.Attr, 0, min(bytes.Count(text, []byte("=")), 16))
	for a, rest := nextAttr(text); a.Name != nil; a, rest = nextAttr(rest) {
		name, end := len(tag)-len(skipSpace(text)), len(tag)-len(rest)-len(`"`)
		value := tag[end-len(a.Raw) : end]
		if !a.isLiteral() {
			value = a.Value()
		}
		e.CreateAttr(tag[name:name+len(a.Name)], value)
		text = rest
	}
	e.Child = t.children.next()[:0]
	if len(o.inside(index)) > 0 {
		c := t.closed.next()
		c.Data, c.tree, c.index = "closed", t, index
		e.AddChild(c)
	}
	parent.AddChild(e)
	t.origins[e] = origin{index, parent}
}

// indentation is sliced for the white space between elements, to spare allocations.
var indentation = "\n" + strings.Repeat(" ", 127)

// addTokens adds what stands between two tags.
func (t *Tree) addTokens(parent *etree.Element, text []byte) {
	if n := len(text); n > 0 && n <= len(indentation) && string(text) == indentation[:n] {
		t.addText(parent, indentation[:n])
		return
	}
	for len(text) > 0 {
		kind, raw, rest := nextToken(text)
		text = rest
		var buffer [128]byte
		switch kind {
		case Text:
			t.addText(parent, string(appendText(buffer[:0], kind, raw)))
		case CData:
			parent.CreateCData(string(appendText(buffer[:0], kind, raw)))
		case Comment:
			parent.CreateComment(string(appendText(buffer[:0], kind, raw)))
		case ProcInst:
			body := raw[len("<?") : len(raw)-len("?>")]
			size := simpleName(body)
			parent.CreateProcInst(string(body[:size]), string(skipSpace(body[size:])))
		case Doctype:
			parent.CreateDirective(string(raw[len("<!") : len(raw)-len(">")]))
		}
		if kind != Text || bytes.ContainsAny(raw, "&>\r") {
			if t.spellings == nil {
				t.spellings = map[etree.Token]spelling{}
			}
			token := parent.Child[len(parent.Child)-1]
			t.spellings[token] = spelling{valueOf(token), raw}
		}
	}
}

func (t *Tree) addText(parent *etree.Element, data string) {
	text := t.texts.next()
	text.SetData(data)
	parent.AddChild(text)
}

// valueOf returns a text that changes whenever a token other than an element does.
func valueOf(token etree.Token) string {
	switch token := token.(type) {
	case *etree.CharData:
		if token.IsCData() {
			return "\x00" + token.Data
		}
		return token.Data
	case *etree.Comment:
		return token.Data
	case *etree.ProcInst:
		return token.Target + " " + token.Inst
	case *etree.Directive:
		return token.Data
	}
	return ""
}

// slab allocates in batches, because allocation is most of what a tree costs.
type slab[T any] []T

const slabSize = 16

func (s *slab[T]) next() *T {
	if len(*s) == 0 {
		*s = make([]T, slabSize)
	}
	item := &(*s)[0]
	*s = (*s)[1:]
	return item
}
