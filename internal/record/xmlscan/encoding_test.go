package xmlscan

import (
	"encoding/binary"
	"io"
	"strings"
	"testing"
	"unicode/utf16"
)

func declaring(encoding, text string) string {
	return `<?xml version="1.0" encoding='` + encoding + `'?><a>` + text + "</a>"
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEncodings(t *testing.T) {
	for name, c := range map[string]struct{ doc, want string }{
		"undeclared":            {"<a>é</a>", "<a>é</a>"},
		"UTF-8":                 {bom + declaring("utf-8", "é"), bom + declaring("utf-8", "é")},
		"UTF-8 by another name": {declaring("utf8", "é"), declaring("UTF-8", "é")},
		"ASCII":                 {declaring("ASCII", "e"), declaring("UTF-8", "e")},
		"Latin-1":               {declaring("ISO-8859-1", "\xE9"), declaring("UTF-8", "é")},
		"Windows as Latin-1":    {declaring("ISO-8859-1", "\x80"), declaring("UTF-8", "€")},
		"Shift JIS":             {declaring("Shift_JIS", "\x8A\x43"), declaring("UTF-8", "海")},
		"the BOM overrules":     {bom + declaring("ISO-8859-1", "é"), bom + declaring("UTF-8", "é")},
		"UTF-16 in name only":   {declaring("UTF-16LE", "é"), declaring("UTF-8", "é")},
		"UTF-16LE":              {inUTF16(binary.LittleEndian, bom+declaring("UTF-16", "𝄞")), declaring("UTF-8", "𝄞")},
		"UTF-16BE":              {inUTF16(binary.BigEndian, bom+"<a>é</a>"), "<a>é</a>"},
		"UTF-16LE without BOM":  {inUTF16(binary.LittleEndian, declaring("UTF-16LE", "é")), declaring("UTF-8", "é")},
		"UTF-16BE without BOM":  {inUTF16(binary.BigEndian, declaring("UTF-16BE", "é")), declaring("UTF-8", "é")},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := ToUTF8([]byte(c.doc)); err != nil || string(got) != c.want {
				t.Errorf("ToUTF8 = %q, %v; want %q", got, err, c.want)
			}
			_, element, _ := strings.Cut(c.want, "<a>") // the reader leaves the declaration alone
			for how, source := range deliveries(c.doc) {
				r, err := UTF8Reader(source)
				if err != nil {
					t.Fatal(err)
				}
				if got, err := io.ReadAll(r); err != nil || !strings.HasSuffix(string(got), element) {
					t.Errorf("UTF8Reader %s gave %q, %v", how, got, err)
				}
			}
		})
	}
}

func TestBytesAreNeverReplacedInSilence(t *testing.T) {
	for doc, want := range map[string]string{
		declaring("klingon", ""):       `unknown encoding "klingon"`,
		declaring("ISO-2022-KR", ""):   "unknown encoding",
		declaring("utf8", "\xE9"):      "not UTF-8",
		declaring("ASCII", "\xE9"):     "not UTF-8",
		declaring("Shift_JIS", "\xFF"): "are not Shift_JIS",
	} {
		data, err := ToUTF8([]byte(doc))
		if err == nil {
			err = Check(data, 0)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", doc, err, want)
		}
	}
}
