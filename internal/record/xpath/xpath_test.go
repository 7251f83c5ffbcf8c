package xpath

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xmlscan"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/testdata/records"
)

func outlineOf(t testing.TB, record string) *xmlscan.Outline {
	t.Helper()
	outline, err := xmlscan.Read([]byte(record), 0)
	if err != nil {
		t.Fatal(err)
	}
	return outline
}

func compile(t testing.TB, source string) *Expr {
	t.Helper()
	expr, err := Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return expr
}

func evaluate(t *testing.T, record, source string) Value {
	t.Helper()
	return compile(t, source).Evaluate(outlineOf(t, record).Tree().Document)
}

// These include all that the comparison with xmllint leaves out, with the values
// that the XPath 1.0 recommendation gives.
func TestValues(t *testing.T) {
	const record = `<r xmlns:p="urn:p"><g a="1"><k><v/></k><k><v/></k><k/></g><g xmlns="urn:d"><k xmlns=""><v/></k></g>` +
		`<t xml:id="i">a<![CDATA[<]]>b<!---->c</t><e><![CDATA[]]></e></r>`
	for source, want := range map[string]string{
		"not(normalize-space(//abstract))": "true", "not(0)": "true", "count(//k/..)": "2", "count(//k[v][1+1])": "1",
		"//nothing = false()": "true", "//nothing != //nothing": "false",

		"1 div 3": "0.3333333333333333", "0.1 + 0.2": "0.30000000000000004", "1000000 * 1000000": "1000000000000",
		"1 div 10000000": "0.0000001", "-0": "0", "1 div -0": "-Infinity", "0 div 0": "NaN", "1 div round(-0.2)": "-Infinity",
		"round(0.49999999999999994)": "0", "round(-2.5)": "-2", "-5 mod 2": "-1", "- - 2": "2", "2*3-1": "5", "1 < 2 < 1": "false",
		"number('1.0E-5')": "0.00001", "number('-')": "NaN", "number('1e')": "NaN", "number('+1')": "NaN", "number('Inf')": "NaN",
		"substring('12345', 1.5, 2.6)": "234", "substring('12345', -42, 1 div 0)": "12345", "substring('12345', -1 div 0, 1 div 0)": "",

		"count(//t/text())": "2", "//t/text()": "a<b", "count(//e/node())": "0", "name(id('x i'))": "t",
		"name(//@a/following::*[1])": "k", "count(//@a/preceding::*)": "0", "count(//@a/self::*)": "0",
		"count(/r/*[2]/namespace::*)": "3", "count(/r/*[2]/k/namespace::*)": "2", "/r/namespace::p": "urn:p", "name(/r/namespace::p/..)": "r",
		"count(div | mod/or | and)": "0", "count(/ | /r)": "2", "count(r/*) * count(*)": "4", "count(child :: r / g [ 1 ])": "1",

		"ends-with(//t, 'bc')": "true", "lower-case('ÉA')": "éa", "matches(//t, '^a.b')": "true",
	} {
		if got := evaluate(t, record, source).String(); got != want {
			t.Errorf("%s = %q, want %q", source, got, want)
		}
	}
}

func TestOpensOnlyWhatCanMatch(t *testing.T) {
	outline := outlineOf(t, string(sample.Entry{UUID: "a"}.Record(55_000)))
	for _, source := range []string{
		"//gmd:abstract", "//gmd:title[1]/gco:CharacterString", "//gmd:none", "//@gml:id", "/*/*/*/gmd:citation",
		"//gmd:identificationInfo//gmd:title[contains(., 'draft')]", "not(normalize-space(//gmd:abstract))",
	} {
		doc := outline.Tree().Document
		compile(t, source).Evaluate(doc)
		if built := len(doc.FindElements("//dimension/*")); built > 0 {
			t.Errorf("%s built %d bands", source, built)
		}
	}
}

// Trying every pair of nodes would make each of these very slow.
func TestLargeRecords(t *testing.T) {
	const n, depth = 20_000, 100
	var wide strings.Builder
	for i := range n {
		fmt.Fprintf(&wide, "<k>%d</k><m>%d</m>", i, i+n-1)
	}
	doc := outlineOf(t, strings.Repeat("<d>", depth)+wide.String()+strings.Repeat("</d>", depth)).Tree().Document
	for source, want := range map[string]int{
		"//k/following::m": n, "//m/preceding::k": n, "//k/following-sibling::k": n - 1, "//k/preceding-sibling::k[. >= 0][1]": n - 1,
		"//d//k": n, "//k/ancestor::*": depth, "//k[not(following-sibling::k)]": 1, "//k[. = //m]": 1, "//k[last()]": 1,
		"//k[count(//m) > 1]": n, "/*[//k != //k and //k < //m]": 1, "//m | //k": 2 * n,
	} {
		if got := len(compile(t, source).Evaluate(doc).Nodes()); got != want {
			t.Errorf("%s gave %d nodes, want %d", source, got, want)
		}
	}
}

func TestUsualPrefixesAreBound(t *testing.T) {
	const versions = `<a xmlns:x="` + iso.GML + `" xmlns:gmd="urn:other" xml:lang="fr"><x:b>new</x:b><b xmlns="` + iso.OldGML + `">old</b><gmd:c/></a>`
	for _, c := range []struct {
		record, source string
		want           []string
	}{
		{records.Bare, "/gmi:MI_Metadata//gmd:language/gco:*", []string{"eng"}},
		{records.Bare, "//language", nil},
		{versions, "//gml:b", []string{"new", "old"}},
		{versions, "//gmd:c", nil},
		{versions, "/a/@xml:lang", []string{"fr"}},
	} {
		if got := evaluate(t, c.record, c.source).Strings(); !slices.Equal(got, c.want) {
			t.Errorf("%s = %q, want %q", c.source, got, c.want)
		}
	}
}

func TestTruth(t *testing.T) {
	for source, want := range map[string]bool{
		"//gmd:purpose": true, "//gmd:none": false, "1": true, "0": false, "number('x')": false, "'a'": true, "''": false, "1 = 1": true,
	} {
		if got := evaluate(t, records.Buoy, source).True(); got != want {
			t.Errorf("%s is %t", source, got)
		}
	}
}

func TestBadExpressions(t *testing.T) {
	for _, source := range []string{
		"", " ", "//", "//a[", "//a]", "//a)", "//a b", "a) or (b", "a] | b[c", "//a 'b'", "//a,", "'open", "//a = ",
		"//nope:a", "//nope:*", "nope()", "count()", "$variable", "sum('a')",
		"true(1)", "concat('a')", "substring('a')", "1 | a", "'a'/b", "1[1]", "up::a", "a/", ".[1]", "text('a')", "1 divide 2",
		"matches(., a)", "matches(., '(')",
	} {
		if _, err := Compile(source); err == nil || !strings.Contains(err.Error(), "bad XPath") {
			t.Errorf("%#q: got %v", source, err)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	var group sync.WaitGroup
	for n := range 8 {
		group.Go(func() {
			doc := etree.NewDocument()
			for range n {
				doc.CreateElement("a")
			}
			for range 50 {
				if expr, err := Cached("//a[position() > 0]"); err != nil || len(expr.Evaluate(doc).Nodes()) != n {
					t.Errorf("did not find %d nodes: %v", n, err)
				}
			}
		})
	}
	group.Wait()
}
