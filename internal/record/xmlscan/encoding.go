package xmlscan

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Declaration starts the documents that this project writes afresh.
const Declaration = usualDeclaration + "\n"

// usualDeclaration is recognised without the regular expression, which costs a
// tenth of scanning a small record.
const usualDeclaration = `<?xml version="1.0" encoding="UTF-8"?>`

// headSize is enough of a document to hold its declaration.
const headSize = 256

// ToUTF8 returns data as UTF-8 with a declaration that agrees. A document that
// is so already is returned as it is, but for white space before its declaration.
func ToUTF8(data []byte) ([]byte, error) {
	data = data[strayPrefix(data):]
	decoder, err := decoderFor(data)
	if err != nil {
		return nil, err
	}
	if decoder != nil {
		if data, err = decode(decoder, data); err != nil {
			return nil, err
		}
		data = data[strayPrefix(data):] // as UTF-16 shows it only now
	}
	if name, at := declaredEncoding(data); name != "" && !strings.EqualFold(name, "UTF-8") {
		data = slices.Concat(data[:at.From], []byte("UTF-8"), data[at.To:])
	}
	return data, nil
}

// strayPrefix measures the white space that templates leave before a declaration.
func strayPrefix(data []byte) int {
	text := bytes.TrimLeft(data, bom+" \t\r\n")
	if size := len(data) - len(text); string(data[:size]) != bom && bytes.HasPrefix(text, []byte("<?xml ")) {
		return size
	}
	return 0
}

// FromCharset decodes a document by the charset of its Content-Type, if nothing
// else explains its bytes. Servers name a default charset for whatever they send,
// so a declaration and valid UTF-8 both count for more.
func FromCharset(data []byte, charset string) []byte {
	text := data[strayPrefix(data):]
	named, err := htmlindex.Get(charset)
	if err != nil || !bytes.HasPrefix(skipSpace(text), []byte("<")) || utf8.Valid(text) || bytes.HasPrefix(text, []byte(usualDeclaration)) {
		return data
	}
	if declared, _ := declaredEncoding(text); declared != "" {
		return data
	}
	if text, err = named.NewDecoder().Bytes(text); err != nil || bytes.Contains(text, []byte("\uFFFD")) {
		return data
	}
	return text
}

// decode refuses bytes that the declared encoding has no character for, which
// decoders replace without an error. UTF-16 may hold U+FFFD in its own right.
func decode(decoder transform.Transformer, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(decoder, data)
	if name, _ := declaredEncoding(data); name != "" && bytes.Contains(text, []byte("\uFFFD")) {
		return nil, fmt.Errorf("some bytes are not %s, which the XML declares", name)
	}
	return text, err
}

// UTF8Reader is ToUTF8 for a document that is scanned and not kept.
func UTF8Reader(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, 4*headSize)
	head, err := buffered.Peek(buffered.Size())
	if err != nil && err != io.EOF {
		return nil, err
	}
	stray, _ := buffered.Discard(strayPrefix(head)) // which has been read
	decoder, err := decoderFor(head[stray:])
	if decoder == nil {
		return buffered, err
	}
	return transform.NewReader(buffered, decoder), nil
}

// decoderFor returns nil for a document that can be read as UTF-8.
func decoderFor(head []byte) (transform.Transformer, error) {
	switch string(head[:min(len(head), 2)]) {
	case bom[:2]:
		return nil, nil
	case "\xFF\xFE", "<\x00":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder(), nil
	case "\xFE\xFF", "\x00<":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder(), nil
	}
	name, _ := declaredEncoding(head)
	// ASCII is part of UTF-8, and a declaration readable here is not in UTF-16.
	if slices.Contains([]string{"", "utf-8", "utf8", "ascii", "us-ascii", "utf-16", "utf-16le", "utf-16be"}, strings.ToLower(name)) {
		return nil, nil
	}
	// As in browsers, Latin-1 is read as the Windows superset that it usually is.
	declared, err := htmlindex.Get(name)
	if err != nil || declared == encoding.Replacement {
		return nil, fmt.Errorf("the XML declares the unknown encoding %q", name)
	}
	return declared.NewDecoder(), nil
}

func declaredEncoding(data []byte) (name string, at Span) {
	if bytes.HasPrefix(data, []byte(usualDeclaration)) {
		return "", Span{} // as good as none
	}
	text := bytes.TrimPrefix(data, []byte(bom))
	match := declaration.FindSubmatchIndex(text[:min(len(text), headSize)])
	if match == nil || match[2] < 0 {
		return "", Span{}
	}
	skipped := len(data) - len(text)
	at = Span{skipped + match[2] + 1, skipped + match[3] - 1}
	return string(data[at.From:at.To]), at
}
