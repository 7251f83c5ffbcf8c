// Package xmlscan is the project's one XML reader: a single pass over a
// library lexer that checks well-formedness and namespaces as it goes.
//
// It never expands a custom entity and never opens an external one.
package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/orisano/gosax"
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
	input    input
	lexer    *gosax.Reader
	maxDepth int
	err      error

	kind     TokenKind
	raw      []byte
	offset   int // of the byte after raw
	prologAt int // where an XML declaration may stand

	names      []byte // the open elements' qualified names, end to end
	open       []element
	attrs      []Attr
	scope      scope
	selfClosed bool
	sawRoot    bool
	sawDoctype bool
}

type element struct {
	from, local, to int // offsets in Scanner.names
	space           string
	outerBindings   int
}

var lexers = sync.Pool{New: func() any { return gosax.NewReaderSize(nil, 64<<10) }}

// New returns a Scanner that refuses elements nested deeper than maxDepth;
// zero means DefaultMaxDepth. Call Close when done.
func New(r io.Reader, maxDepth int) *Scanner {
	if maxDepth <= 0 {
		maxDepth = DefaultMaxDepth
	}
	s := &Scanner{
		input: input{Reader: r}, lexer: lexers.Get().(*gosax.Reader), maxDepth: maxDepth, scope: newScope(),
		names: make([]byte, 0, 512), open: make([]element, 0, 24),
	}
	s.lexer.Reset(&s.input)
	return s
}

// Check reads data to its end and reports why it is not well-formed, if it is not.
func Check(data []byte, maxDepth int) error {
	s := New(bytes.NewReader(data), maxDepth)
	defer s.Close()
	for s.Scan() {
	}
	return s.Err()
}

// Close gives the Scanner's buffer back for reuse.
func (s *Scanner) Close() {
	s.lexer.Reset(nil)
	lexers.Put(s.lexer)
	s.lexer = nil
}

// Scan moves to the next token. It returns false at the end of the document or
// at the first fault, which Err then returns.
func (s *Scanner) Scan() bool {
	if s.err != nil {
		return false
	}
	if s.kind == End {
		closed := s.open[len(s.open)-1]
		s.open, s.names = s.open[:len(s.open)-1], s.names[:closed.from]
		if len(s.scope.bindings) > closed.outerBindings {
			s.scope.unwind(closed.outerBindings)
		}
	}
	if s.selfClosed {
		s.kind, s.raw, s.selfClosed = End, nil, false
		return true
	}
	event, err := s.lexer.Event()
	if err != nil {
		s.err = s.lexerError(err)
		return false
	}
	s.raw = event.Bytes
	s.offset += len(s.raw)
	s.err = s.accept(event.Type())
	return s.err == nil
}

// Err returns the fault that stopped the scan, or nil after a whole document.
func (s *Scanner) Err() error {
	if s.err == io.EOF {
		return nil
	}
	return s.err
}

func (s *Scanner) lexerError(err error) error {
	switch {
	case err == io.EOF:
		return ErrCutOff
	case errors.Is(err, s.input.err):
		return err
	}
	// The one fault that the lexer finds by itself.
	return &SyntaxError{Offset: s.offset, Cause: "<! starts no comment, CDATA section or DOCTYPE"}
}

func (s *Scanner) accept(event uint8) error {
	switch event {
	case gosax.EventStart:
		s.kind = Start
		return s.startTag()
	case gosax.EventEnd:
		s.kind = End
		return s.endTag()
	case gosax.EventText:
		s.kind = Text
		return s.text()
	case gosax.EventCData:
		s.kind = CData
		return s.cdata()
	case gosax.EventComment:
		s.kind = Comment
		return s.comment()
	case gosax.EventProcessingInstruction:
		s.kind = ProcInst
		return s.procInst()
	case gosax.EventDocType:
		s.kind = Doctype
		return s.doctype()
	}
	s.kind = 0
	if !s.sawRoot || len(s.open) > 0 {
		return ErrCutOff
	}
	return io.EOF
}

func (s *Scanner) fault(cause string) error {
	return &SyntaxError{Offset: s.offset - len(s.raw), Cause: cause}
}

// Kind returns the type of the current token.
func (s *Scanner) Kind() TokenKind { return s.kind }

// Raw returns the token as written.
func (s *Scanner) Raw() []byte { return s.raw }

// Span returns where the token stands in the document.
func (s *Scanner) Span() Span { return Span{s.offset - len(s.raw), s.offset} }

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
func (s *Scanner) Space() string { return s.open[len(s.open)-1].space }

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
func (s *Scanner) AppendText(dst []byte) []byte {
	switch s.kind {
	case CData:
		return appendLines(dst, s.raw[len("<![CDATA["):len(s.raw)-len("]]>")])
	case Comment:
		return appendLines(dst, s.raw[len("<!--"):len(s.raw)-len("-->")])
	}
	return appendUnescaped(dst, s.raw, appendLines)
}

// IsSyntax reports whether err says that a document is ill-formed or cut off.
func IsSyntax(err error) bool {
	_, ok := errors.AsType[*SyntaxError](err)
	return ok || errors.Is(err, ErrCutOff)
}
