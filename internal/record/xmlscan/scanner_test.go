package xmlscan

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/internal/sample"
)

// wellFormed has every kind of token. Each document ends with its root.
var wellFormed = []string{
	`<a/>`,
	`<!DOCTYPE a [ <!ELEMENT a (b|(c,d?)+)*><!-- it's ]> --><!ELEMENT b (#PCDATA|c)*> <!ATTLIST a x CDATA "1>0" y (u|v) #IMPLIED>]><a x="1"/>`,
	bom + `<?xml version='1.0' encoding="UTF-8" standalone="no" ?>` + "\r\n<a>é\r\n𝄞</a >",
	`<!DOCTYPE a PUBLIC "-//A//EN" "a.dtd"><!-- c --><?pi x?><a><!----><!-->x--><!--->--><?pi?><![CDATA[<&]]]></a>`,
	`<p:a xmlns:p="urn:p" xmlns="urn:d" p:x = '">' x="&lt;&#000000000000065;"><b xmlns="">&amp;&#x1D11E;]] ></b></p:a>`,
	`<é·1 p:x="1" xmlns:p="urn:p" xml:lang="fr" y="a` + "\r\n\t" + `b&#10;"><p:b xmlns:p="urn:q"/><p:b/>&#13;</é·1>`,
}

var faults = map[string]string{
	`x<a/>`:                             "text outside the root",
	`<a/>x`:                             "text outside the root",
	`<a/>` + bom:                        "text outside the root",
	`<a/><b/>`:                          "second root",
	`<a/></a>`:                          "no start tag",
	`<a></ab>`:                          "<a> is closed by </ab>",
	`<a></ a>`:                          "is closed by",
	`<>`:                                "no valid name",
	`<1a/>`:                             "no valid name",
	`<a:/>`:                             "no valid name",
	`<a:b:c/>`:                          "no attribute",
	`<a/ >`:                             "no attribute",
	`<a x="1"y="2"/>`:                   "no attribute",
	`<a x/>`:                            "no quoted value",
	`<a x=1/>`:                          "no quoted value",
	`<a x="<"/>`:                        "holds <",
	`<a x="1" x="2"/>`:                  "given twice",
	`<p:a/>`:                            "not declared",
	`<a p:x="1"/>`:                      "not declared",
	`<a><b xmlns:p="u"/><p:b/></a>`:     "not declared",
	`<a xmlns:p=""/>`:                   "empty namespace",
	`<a xmlns:xml="u"/>`:                "reserved",
	`<a xmlns:xmlns="u"/>`:              "reserved",
	`<a>x & y</a>`:                      "not a known entity",
	`<a>&nbsp;</a>`:                     "not a known entity",
	`<a>&#X41;</a>`:                     "not a known entity",
	`<a>&#99999999999;</a>`:             "not a known entity",
	`<a>&#0;</a>`:                       "U+0000 is not allowed",
	`<a>&#xD800;</a>`:                   "U+D800 is not allowed",
	"<a>\x01</a>":                       "U+0001 is not allowed",
	"<a><!--\uFFFF--></a>":              "U+FFFF is not allowed",
	"<a>\xE9</a>":                       "not UTF-8",
	`<a>]]></a>`:                        "]]> stands in text",
	`<![CDATA[x]]><a/>`:                 "CDATA section is misplaced",
	`<a><![cdata[x]]></a>`:              "CDATA section is misplaced",
	`<a><!-- -- --></a>`:                "comment holds --",
	`<a><!-- ---></a>`:                  "comment holds --",
	`<a><!x></a>`:                       "<! starts no",
	`<a><?>?></a>`:                      "no valid name",
	`<a><?p:i?></a>`:                    "no valid name",
	` <?xml version="1.0"?><a/>`:        "very first thing",
	`<?xml encoding="UTF-8"?><a/>`:      "declaration is misspelt",
	`<a/><!DOCTYPE a>`:                  "DOCTYPE is misplaced",
	`<!DOCTYPE a><!DOCTYPE a><a/>`:      "DOCTYPE is misplaced",
	`<!DOCTYPE a SYSTEM "a"><a>&e;</a>`: "not a known entity",

	`<a xmlns:p="u" xmlns:q="u" p:x="" q:x=""/>`:          "given twice",
	`<!DOCTYPE a [<!ELEMENT a (b,c|d)>]><a/>`:             "DOCTYPE is misspelt",
	`<!DOCTYPE a [%e;]><a/>`:                              "entities are never expanded",
	`<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>`:            "entities are never expanded",
	`<!DOCTYPE a [<!ENTITY e SYSTEM "b.txt">]><a>&e;</a>`: "entities are never expanded",
}

// hesitant returns nothing, and no error, on every other read, as io.Reader allows.
type hesitant struct {
	io.Reader
	paused bool
}

func (h *hesitant) Read(p []byte) (int, error) {
	if h.paused = !h.paused; h.paused {
		return 0, nil
	}
	return h.Reader.Read(p)
}

// deliveries returns the ways in which a document may arrive.
func deliveries(doc string) map[string]io.Reader {
	return map[string]io.Reader{
		"whole":            strings.NewReader(doc),
		"byte by byte":     iotest.OneByteReader(strings.NewReader(doc)),
		"with its EOF":     iotest.DataErrReader(strings.NewReader(doc)),
		"with empty reads": &hesitant{Reader: iotest.OneByteReader(strings.NewReader(doc))},
	}
}

// reread scans r and puts its tokens together again.
func reread(r io.Reader) (string, error) {
	s := New(r, 0)
	defer s.Close()
	var text strings.Builder
	for s.Scan() {
		text.Write(s.Raw())
	}
	return text.String(), s.Err()
}

func TestWellFormed(t *testing.T) {
	long := `<a x="` + strings.Repeat("y", 70<<10) + `"/>` // beyond the window
	for _, doc := range append([]string{long, "<a/>\n<!-- c -->\n"}, wellFormed...) {
		for how, r := range deliveries(doc) {
			if got, err := reread(r); err != nil || got != doc {
				t.Errorf("%.80q %s: got %.80q, %v", doc, how, got, err)
			}
		}
	}
}

func TestFaults(t *testing.T) {
	for doc, want := range faults {
		for how, r := range deliveries(doc) {
			if _, err := reread(r); !IsSyntax(err) || !strings.Contains(err.Error(), want) {
				t.Errorf("%q %s: got %v, want a syntax error with %q", doc, how, err, want)
			}
		}
	}
}

func TestFaultHasItsOffset(t *testing.T) {
	for _, doc := range []string{`<a>x</b>`, `<a>x<!x>`} {
		if fault, ok := errors.AsType[*SyntaxError](Check([]byte(doc), 0)); !ok || fault.Offset != 4 {
			t.Errorf("%s: got %v, want a fault at byte 4", doc, fault)
		}
	}
}

func TestEveryPrefixIsCutOff(t *testing.T) {
	for _, doc := range wellFormed {
		for size := range len(doc) {
			for how, r := range deliveries(doc[:size]) {
				if _, err := reread(r); !errors.Is(err, ErrCutOff) {
					t.Errorf("%q %s: got %v", doc[:size], how, err)
				}
			}
		}
	}
}

func TestReadErrorIsNoSyntaxError(t *testing.T) {
	broken := errors.New("connection reset")
	for _, start := range []string{"", "<a", "<a>x", "<a><!", "<a/>"} {
		if _, err := reread(io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken))); err != broken {
			t.Errorf("after %q: got %v", start, err)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("<a>", depth) + strings.Repeat("</a>", depth) }
	var attrs strings.Builder
	for i := range maxAttrs + 1 {
		fmt.Fprintf(&attrs, ` a%d=""`, i)
	}
	for _, c := range []struct {
		doc      string
		maxDepth int
		want     string
	}{
		{nested(256), 0, "<nil>"},
		{nested(257), 0, "limit of 256 levels"},
		{nested(300), 300, "<nil>"},
		{nested(3), 2, "limit of 2 levels"},
		{"<a" + attrs.String() + "/>", 0, "limit of 512 attributes"},
	} {
		if err := Check([]byte(c.doc), c.maxDepth); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestNamesAndValues(t *testing.T) {
	s := New(strings.NewReader("<a xmlns='d' xmlns:p='u' p:x='1\r\n2&#10;'><p:b xmlns:p='v'/><p:b>&lt;\r\n<![CDATA[&lt;]]></p:b></a>"), 0)
	defer s.Close()
	var got []string
	for s.Scan() {
		switch s.Kind() {
		case Start:
			got = append(got, fmt.Sprintf("%d {%s}%s %s", s.Depth(), s.Space(), s.Local(), s.Attr("u", "x")))
		case Text, CData:
			got = append(got, string(s.AppendText(nil)))
		}
	}
	if diff := cmp.Diff([]string{"1 {d}a 1 2\n", "2 {v}b ", "2 {u}b ", "<\n", "&lt;"}, got); diff != "" {
		t.Error(diff, s.Err())
	}
}

func TestCut(t *testing.T) {
	const envelope = `<e:list xmlns:e="urn:e" xmlns:p="urn:p" xmlns:q="urn:q&amp;" xmlns="urn:d">`
	for element, want := range map[string]string{
		`<p:a/>`:                   `<p:a xmlns:p="urn:p"/>`,
		`<p:a><p:a/><b/></p:a>`:    `<p:a xmlns="urn:d" xmlns:p="urn:p"><p:a/><b/></p:a>`,
		`<a xmlns="" t="q:T"></a>`: `<a xmlns:q="urn:q&amp;" xmlns="" t="q:T"></a>`,
		`<p:a xmlns:p="urn:own"/>`: `<p:a xmlns:p="urn:own"/>`,
	} {
		doc := envelope + element + "<next/></e:list>"
		s := New(strings.NewReader(doc), 0)
		s.Scan()
		s.Scan()
		if got, err := s.Cut([]byte(doc)); err != nil || string(got) != Declaration+want+"\n" {
			t.Errorf("%s: got %s, %v", element, got, err)
		}
		if !s.Scan() || string(s.Local()) != "next" {
			t.Errorf("%s: the scan went on at %s", element, s.Raw())
		}
		s.Close()
	}
}

func TestCutReportsAnUnfinishedElement(t *testing.T) {
	const doc = "<a><b>"
	s := New(strings.NewReader(doc), 0)
	defer s.Close()
	s.Scan()
	if _, err := s.Cut([]byte(doc)); !errors.Is(err, ErrCutOff) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkCheck(b *testing.B) {
	record := sample.Entry{UUID: "a"}.Record(55_000)
	b.SetBytes(int64(len(record)))
	b.ReportAllocs()
	for b.Loop() {
		if err := Check(record, 0); err != nil {
			b.Fatal(err)
		}
	}
}
