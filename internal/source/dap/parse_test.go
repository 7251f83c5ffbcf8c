package dap

import (
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/harvest/harvest/internal/record/cf"
	"github.com/harvest/harvest/internal/sample"
)

// parsers are by suffix.
var parsers = map[string]func([]byte) error{
	".das":  func(body []byte) error { _, err := parseDAS(body); return err },
	".dds":  func(body []byte) error { _, err := parseDDS(body); return err },
	".dods": func(body []byte) error { _, err := parseDODS(body); return err },
	".dmr":  func(body []byte) error { _, err := parseDMR(body); return err },
	".dap":  func(body []byte) error { _, err := parseDAP(body); return err },
}

func sampleReply(dialect sample.Dialect, suffix string) []byte {
	d := sample.DAPGrid(cf.Attributes{cf.Text("title", "a \"b\";\n}é"), cf.Number("n", 1, 2)}, cf.Box{East: 1}, firstDay, 1)
	w := httptest.NewRecorder()
	serve(dialect, d).ServeHTTP(w, httptest.NewRequest("GET", "/a.nc"+suffix, nil))
	return w.Body.Bytes()
}

func TestEveryCutIsNoticed(t *testing.T) {
	for suffix, parse := range parsers {
		for _, dialect := range []sample.Dialect{sample.DialectTDS, sample.DialectHyrax} {
			body := sampleReply(dialect, suffix)
			if err := parse(body); err != nil {
				t.Fatalf("%s: %v", suffix, err)
			}
			for size := range len(strings.TrimSpace(string(body))) {
				// The first word alone cannot be told from other text.
				if err := parse(body[:size]); err == nil || size > len("Attributes {") && !errors.Is(err, io.ErrUnexpectedEOF) {
					t.Fatalf("%s cut after %q: got %v", suffix, body[max(size-30, 0):size], err)
				}
			}
		}
	}
}

// outline lists each variable with its shape, path and units.
func outline(h *header) (lines string) {
	for _, v := range h.dataset.Variables {
		lines += fmt.Sprintln(v.Name, v.Type, v.Dimensions, h.arrays[v].path, v.InSequence, v.Attributes.Text("units"))
	}
	return lines + h.dataset.Attributes.Text("title")
}

func TestDAP2Structures(t *testing.T) {
	declarations, err := parseDDS([]byte(`dataset {
    Grid { Array: Float32 sst[t = 2]; Maps: Int16 t[t = 2]; } sst;
    Structure { Byte a%2Eb[3]; } box;
    Sequence { Float64 lon; Sequence { String id; } inner; } s;
    Int32 ragged[* = -1];
    Int32 /g/x;
} a/b {1}.nc;`))
	das, dasErr := parseDAS([]byte(`Attributes {
    # a comment
    sst { String units "K"; t { String units "s"; } }
    box.a%2Eb { String units "m"; }
    s { lon { String units "degrees_east"; } }
    /g/x { String units "caf\351"; }
    HDF5_GLOBAL { String title "one", "two"; }
}`))
	if err != nil || dasErr != nil {
		t.Fatal(err, dasErr)
	}
	want := `sst float32 [{t 2}] sst.sst false K
t int16 [{t 2}] sst.t false s
box/a.b uint8 [{ 3}] box.a%2Eb false m
lon float64 [] s.lon true degrees_east
id string [] s.inner.id true 
ragged int32 [] ragged true 
g/x int32 [] /g/x false café
one, two`
	if got := outline(joinDAP2(declarations, das)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestDAP4Structures(t *testing.T) {
	h, err := parseDMR([]byte(`<Dataset><Dimension name="n" size="2"/><Enumeration name="e" basetype="Int8"/>
<Group name="g"><Char name="a.b"><Dim name="/n"/><Dim size="9"/></Char>
<Attribute name="title" type="String"><Value>x` + "\x01" + `y</Value></Attribute></Group>
<Enum name="flag" enum="/e"/><Sequence name="s"><Int64 name="t"/></Sequence></Dataset>`))
	want := "g/a.b string [{n 2}] /g/a\\.b false \nflag int8 [] /flag false \ns/t int64 [] /s/t true \nxy"
	if err != nil || outline(h) != want {
		t.Errorf("got %v\n%s", err, outline(h))
	}
}

func FuzzValues(f *testing.F) {
	f.Add(sampleReply(sample.DialectTDS, ".dods"))
	f.Add(sampleReply(sample.DialectHyrax, ".dap"))
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, parse := range []func([]byte) (map[string]cf.Values, error){parseDODS, parseDAP} {
			all, _ := parse(body)
			for path, values := range all {
				if len(values.Numbers)+len(values.Strings) > len(body)+1 {
					t.Errorf("%s has more values than the reply has bytes", path)
				}
			}
		}
	})
}

// FuzzHeader checks that any header gives clean text, and requests within the limits.
func FuzzHeader(f *testing.F) {
	f.Add(sampleReply(sample.DialectHyrax, ".dds"), sampleReply(sample.DialectHyrax, ".das"))
	f.Add(sampleReply(sample.DialectTDS, ".dmr"), []byte{})
	f.Fuzz(func(t *testing.T, shapes, attributes []byte) {
		parsePydapDAS(attributes)
		h, err := parseDMR(shapes)
		if err != nil {
			declarations, ddsErr := parseDDS(shapes)
			das, dasErr := parseDAS(attributes)
			if ddsErr != nil || dasErr != nil {
				return
			}
			h = joinDAP2(declarations, das)
		}
		if text := outline(h); strings.ContainsRune(h.dataset.Attributes.Text("title"), 0) || !utf8.ValidString(h.dataset.Attributes.Text("title")) {
			t.Errorf("got %q", text)
		}
		h.dataset.Extent(cf.MaxTotalValues, h.reader(0, func(batch []cf.Selection) (map[string]cf.Values, error) {
			for _, s := range batch {
				if s.Size() < 1 || s.Size() > cf.MaxValues || s.Variable.InSequence {
					t.Errorf("asked for %s", h.constraint(batch, ","))
				}
			}
			return nil, nil
		}))
	})
}
