package xmlscan

import (
	"bytes"
	"strings"

	"github.com/beevik/etree"
)

// Document builds an etree document that, written back with Bytes, equals data
// under C14N. etree's own reader does not: it keeps line breaks in attribute
// values, where XML reads spaces.
func Document(data []byte, maxDepth int) (*etree.Document, error) {
	s := New(bytes.NewReader(data), maxDepth)
	defer s.Close()
	b := &builder{source: string(data)}
	doc := etree.NewDocument()
	doc.WriteSettings = etree.WriteSettings{CanonicalText: true, CanonicalAttrVal: true}
	parent := &doc.Element
	for s.Scan() {
		raw := b.source[s.Span().From:s.Span().To]
		switch s.Kind() {
		case Start:
			child := b.element(s, raw)
			parent.AddChild(child)
			parent = child
		case End:
			parent = parent.Parent()
		case Text:
			parent.AddChild(b.text(s, raw))
		case CData:
			parent.CreateCData(string(s.AppendText(nil)))
		case Comment:
			parent.CreateComment(string(s.AppendText(nil)))
		case ProcInst:
			body := raw[len("<?") : len(raw)-len("?>")]
			size := simpleName(s.Raw()[len("<?"):])
			parent.CreateProcInst(body[:size], strings.TrimLeft(body[size:], " \t\r\n"))
		case Doctype:
			parent.CreateDirective(raw[len("<!") : len(raw)-len(">")])
		}
	}
	return doc, s.Err()
}

// Bytes writes a document built by Document. sizeHint saves regrowing the buffer.
func Bytes(doc *etree.Document, sizeHint int) []byte {
	out := bytes.NewBuffer(make([]byte, 0, sizeHint+1024))
	for _, token := range doc.Child {
		token.WriteTo(out, &doc.WriteSettings)
	}
	return out.Bytes()
}

// builder allocates nodes in batches, and slices their strings from one copy of
// the text, because allocation is most of what a tree costs.
type builder struct {
	source   string
	elements slab[etree.Element]
	texts    slab[etree.CharData]
	children slab[[3]etree.Token] // white space, one element, white space
}

func (b *builder) element(s *Scanner, tag string) *etree.Element {
	e := b.elements.next()
	name := tag[1 : 1+len(s.Name())]
	e.Tag = name[len(name)-len(s.Local()):]
	e.Space = name[:max(len(name)-len(e.Tag)-1, 0)]
	e.Child = b.children.next()[:0]
	for i := range s.attrs {
		e.CreateAttr(string(s.attrs[i].Name), s.attrs[i].Value())
	}
	return e
}

func (b *builder) text(s *Scanner, raw string) *etree.CharData {
	if s.Depth() == 0 {
		raw = string(appendLines(nil, bytes.TrimPrefix(s.Raw(), []byte(bom))))
	} else if strings.IndexByte(raw, '&') >= 0 || strings.IndexByte(raw, '\r') >= 0 {
		raw = string(s.AppendText(nil))
	}
	text := b.texts.next()
	text.SetData(raw)
	return text
}

type slab[T any] []T

func (s *slab[T]) next() *T {
	if len(*s) == 0 {
		*s = make([]T, 128)
	}
	item := &(*s)[0]
	*s = (*s)[1:]
	return item
}
