// Package xmlscan is the project's one XML reader: a single pass that checks
// well-formedness and namespaces as it goes. It can leave an outline of the
// document, from which only the parts that an edit needs are built and written.
//
// It never expands a custom entity and never opens an external one.
package xmlscan

import (
	"errors"
	"fmt"
	"io"
	"sync"
)

// DefaultMaxDepth is how deep elements may nest unless the caller says otherwise.
const DefaultMaxDepth = 256

// TokenKind says what a token is.
type TokenKind uint8

// The kinds of token. An empty-element tag yields a Start and then an End.
const (
	Start TokenKind = iota + 1
	End
	Text
	CData
	Comment
	ProcInst
	Doctype
)

// ErrCutOff reports a document that stops before its end. It matches
// io.ErrUnexpectedEOF, as a connection that breaks does.
var ErrCutOff = fmt.Errorf("the XML is cut off (%w)", io.ErrUnexpectedEOF)

// SyntaxError reports a document that is not well-formed.
type SyntaxError struct {
	Offset int
	Cause  string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("the XML is not well-formed: %s (at byte %d)", e.Cause, e.Offset)
}

// Span is a range of bytes in the scanned document.
type Span struct{ From, To int }

// Scanner reads the tokens of a UTF-8 document. The byte slices it returns are
// valid until the next call of Scan.
type Scanner struct {
	input
	maxDepth int
	stopped  error // io.EOF after a whole document

	kind     TokenKind
	from, to int // the token, in the window
	prologAt int // where an XML declaration may stand

	selfClosed bool
	sawRoot    bool
	sawDoctype bool

	buffers
}

// buffers is what one Scanner leaves to the next.
type buffers struct {
	names []byte // the open elements' qualified names, end to end
	open  []element
	attrs []Attr
	scope scope
	spare []byte // a window for a reader
}

type element struct {
	from, local, to int // offsets in Scanner.names
	binding         int // of its prefix
	outerBindings   int
}

var scanners = sync.Pool{New: func() any { return new(Scanner) }}

// New returns a Scanner that refuses elements nested deeper than maxDepth;
// zero means DefaultMaxDepth. Call Close when done.
func New(r io.Reader, maxDepth int) *Scanner {
	s := FromBytes(nil, maxDepth)
	s.input = input{window: s.spare, reader: r}
	return s
}

// FromBytes is New for a document in memory, which it does not copy.
func FromBytes(data []byte, maxDepth int) *Scanner {
	if maxDepth <= 0 {
		maxDepth = DefaultMaxDepth
	}
	s := scanners.Get().(*Scanner)
	s.input, s.maxDepth = input{window: data, err: io.EOF}, maxDepth
	s.scope.reset()
	return s
}

// Check reads data to its end and reports why it is not well-formed, if it is not.
func Check(data []byte, maxDepth int) error {
	s := FromBytes(data, maxDepth)
	defer s.Close()
	for s.Scan() {
	}
	return s.Err()
}

// Close gives the Scanner back for reuse.
func (s *Scanner) Close() {
	if s.reader != nil && cap(s.window) == windowSize {
		s.spare = s.window[:0]
	}
	clear(s.attrs[:cap(s.attrs)]) // they point into the document
	*s = Scanner{buffers: buffers{s.names[:0], s.open[:0], s.attrs[:0], s.scope, s.spare}}
	scanners.Put(s)
}

// Scan moves to the next token. It returns false at the end of the document or
// at the first fault, which Err then returns.
func (s *Scanner) Scan() bool {
	if s.stopped != nil {
		return false
	}
	if s.kind == End {
		closed := &s.open[len(s.open)-1]
		s.open, s.names = s.open[:len(s.open)-1], s.names[:closed.from]
		if len(s.scope.bindings) > closed.outerBindings {
			s.scope.unwind(closed.outerBindings)
		}
	}
	s.from = s.to
	if s.selfClosed {
		s.kind, s.selfClosed = End, false
		return true
	}
	if s.commonToken() {
		return true
	}
	s.stopped = s.anyToken()
	return s.stopped == nil
}

// commonToken accepts the three forms that nine tokens in ten have: plain text,
// an end tag and a start tag without attributes. It reads each byte once, where
// anyToken first finds the token's end and then checks it.
func (s *Scanner) commonToken() bool {
	rest := s.window[s.to:]
	if len(s.open) == 0 || len(rest) < len("<a>") {
		return false
	}
	if rest[0] != '<' {
		size := plainLength(rest)
		if size == len(rest) || rest[size] != '<' {
			return false
		}
		s.kind, s.to = Text, s.to+size
		return true
	}
	if rest[1] == '/' {
		name := s.Name()
		end := len("</") + len(name)
		if end >= len(rest) || rest[end] != '>' || string(rest[len("</"):end]) != string(name) {
			return false
		}
		s.kind, s.to = End, s.to+end+1
		return true
	}
	size, local := qualifiedName(rest[1:])
	end := 1 + size
	if size == 0 || end == len(rest) || rest[end] != '>' || len(s.open) == s.maxDepth || !s.push(rest[1:end], local, len(s.scope.bindings)) {
		return false
	}
	s.kind, s.to, s.attrs = Start, s.to+end+1, s.attrs[:0]
	return true
}

func (s *Scanner) anyToken() error {
	kind, size := delimit(s.window[s.from:])
	for size == 0 && s.input.err == nil {
		s.slide(s.from)
		s.from, s.to = 0, 0
		kind, size = delimit(s.window)
	}
	s.kind = kind
	if size == 0 {
		switch size = len(s.window) - s.from; {
		case s.input.err != io.EOF:
			return s.input.err
		case kind != Text || !s.sawRoot && size == 0 || len(s.open) > 0:
			return ErrCutOff
		case size == 0:
			s.kind = 0
			return io.EOF
		}
	}
	s.to += size
	switch kind {
	case Start:
		return s.startTag()
	case End:
		return s.endTag()
	case Text:
		return s.text()
	case CData:
		return s.cdata()
	case Comment:
		return s.comment()
	case ProcInst:
		return s.procInst()
	case Doctype:
		return s.doctype()
	}
	return s.fault("<! starts no comment, CDATA section or DOCTYPE")
}

// Err returns the fault that stopped the scan, or nil after a whole document.
func (s *Scanner) Err() error {
	if s.stopped == io.EOF {
		return nil
	}
	return s.stopped
}

func (s *Scanner) fault(cause string) error {
	return &SyntaxError{Offset: s.Span().From, Cause: cause}
}

// Kind returns the type of the current token.
func (s *Scanner) Kind() TokenKind { return s.kind }

// Raw returns the token as written.
func (s *Scanner) Raw() []byte { return s.window[s.from:s.to] }

// Span returns where the token stands in the document.
func (s *Scanner) Span() Span { return Span{s.offset + s.from, s.offset + s.to} }

// Depth counts the open elements, the one starting or ending included.
func (s *Scanner) Depth() int { return len(s.open) }

// Name returns the innermost open element's name as written.
func (s *Scanner) Name() []byte {
	e := &s.open[len(s.open)-1]
	return s.names[e.from:e.to]
}

// Local returns the innermost open element's name without its prefix.
func (s *Scanner) Local() []byte {
	e := &s.open[len(s.open)-1]
	return s.names[e.local:e.to]
}

// Space returns the innermost open element's namespace.
func (s *Scanner) Space() string { return s.scope.bindings[s.open[len(s.open)-1].binding].space }

// Attrs returns the attributes of a Start token, namespace declarations included.
func (s *Scanner) Attrs() []Attr { return s.attrs }

// Attr returns the value of one attribute of a Start token, or "".
func (s *Scanner) Attr(space, local string) string {
	for i := range s.attrs {
		if a := &s.attrs[i]; string(a.Local) == local && a.Space == space {
			return a.Value()
		}
	}
	return ""
}

// AppendText appends the characters of a Text, CData or Comment token to dst.
func (s *Scanner) AppendText(dst []byte) []byte { return appendText(dst, s.kind, s.Raw()) }

func appendText(dst []byte, kind TokenKind, raw []byte) []byte {
	switch kind {
	case CData:
		return appendLines(dst, raw[len("<![CDATA["):len(raw)-len("]]>")])
	case Comment:
		return appendLines(dst, raw[len("<!--"):len(raw)-len("-->")])
	}
	return appendUnescaped(dst, raw, false)
}

// IsSyntax reports whether err says that a document is ill-formed or cut off.
func IsSyntax(err error) bool {
	_, ok := errors.AsType[*SyntaxError](err)
	return ok || errors.Is(err, ErrCutOff)
}
