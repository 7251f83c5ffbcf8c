package xpath

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xmlscan"
	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/testdata/records"
)

func evaluate(t *testing.T, record, source string) Result {
	t.Helper()
	outline, err := xmlscan.Read([]byte(record), 0)
	if err != nil {
		t.Fatal(err)
	}
	expr, err := Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	doc := outline.Tree().Document
	xmlscan.OpenAll(&doc.Element)
	return expr.Evaluate(doc)
}

var paths = []string{
	"/", "/*", "//*", "//@*", "//comment()", "//text()", "/node()", "//title", "//gmd:title", "//gmd:language/gco:CharacterString",
	"//gmd:keyword[2]", "//gmd:keyword[last()]", "(//gco:CharacterString)[3]", "//gmd:keyword[position() > 1]",
	"//gco:*", "//gmi:*", "/*/gmd:*[2]", "//gmd:keyword/gco:*[1]", "//@gco:*", "//*[@gco:nilReason='missing']", "//@xlink:title",
	"//gmd:keyword[. = 'sst']/following-sibling::*", "//gmd:keyword[3]/preceding-sibling::*", "//gmd:keyword[3]/preceding-sibling::*[1]",
	"//gmd:language/ancestor::*", "//gco:Decimal/..", "//@codeListValue/..", "//gmd:abstract/following::gco:Decimal",
	"//gmd:language | //gmd:fileIdentifier", "//gmd:keyword | //gmd:MD_Keywords/*", "//gco:Decimal[. < -70]",
	"//*[not(*) and not(@*)]", "//*[contains(@codeList, 'role')]", "//*[local-name() = 'Anchor']", "//*[count(*) = 3]",
	"//*[namespace-uri() = '" + iso.GML + "']", "//gmd:keyword[gco:CharacterString][2]", "//gmd:title[contains(., 'é')]",
	"//*/*[*][1]", "//*[*/*][2]", "//*/*[@gco:nilReason][1]", "//*/*[not(*)][last()]", "//gmd:*[last()]", "(//*)[*][last()]", "//*/*[last() - 1]",
	"//gmd:keyword/*[. != 'sst'][1]", "//*[1][not(*)]", "//*[gmd:*[2]]", "//*/*[*][1]/*[*][1]", "//*[*[*][2]]", "(//*[*])[last()]",
	"/*/*[*][last()]", "(//*)[*][2]", "//*/*[last()]", "//*/*[position() = 2]", "//gmd:language/ancestor::*[1]",
}

var values = []string{
	"count(//gmd:keyword) * 2", "sum(//gco:Decimal)", "boolean(//gmd:purpose)", "//gmd:keyword = 'draft'", "//gmd:keyword != 'draft'",
	"normalize-space(//gmd:title)", "string-length(normalize-space(//gmd:title))", "substring(normalize-space(//gmd:title), 4, 4)",
	"substring-before(//gmd:fileIdentifier, '/')", "translate(//gmd:organisationName, 'é&', 'e+')", "concat('gco:*', 1 div 2)",
	"local-name(/*)", "namespace-uri(/*)", "number('x')", "1 div 0", "round(2.5)", "not(//gmd:none)", "//gco:Decimal > 40",
}

var prefixedName = regexp.MustCompile(`'[^']*'|\b(?:gmd|gmi|gco|xlink):[\w*]+`)

// withoutPrefixes respells an expression for xmllint, which cannot bind any.
func withoutPrefixes(source string) string {
	spaces := map[string]string{"gmd": iso.GMD, "gmi": iso.GMI, "gco": iso.GCO, "xlink": iso.XLink}
	return prefixedName.ReplaceAllStringFunc(source, func(name string) string {
		switch prefix, local, _ := strings.Cut(name, ":"); {
		case name[0] == '\'':
			return name
		case local == "*":
			return "*[namespace-uri()='" + spaces[prefix] + "']"
		default:
			return "*[namespace-uri()='" + spaces[prefix] + "' and local-name()='" + local + "']"
		}
	})
}

func TestAgreesWithXmllint(t *testing.T) {
	const separator = "¦"
	for _, record := range []string{records.Buoy, records.Bare} {
		var sources, got []string
		for _, path := range paths {
			texts := evaluate(t, record, path).Strings()
			sources = append(sources, "count("+path+")", "string("+path+")")
			got = append(got, evaluate(t, record, "count("+path+")").text, append(texts, "")[0])
		}
		for _, value := range values {
			sources, got = append(sources, value), append(got, evaluate(t, record, value).text)
		}
		query := withoutPrefixes("concat(" + strings.Join(sources, ",'"+separator+"',") + ")")
		output, _ := corpus.Xmllint(t, []byte(record), "--xpath", query, "-")
		want := strings.Split(strings.TrimSuffix(output, "\n"), separator)
		if len(want) != len(got) {
			t.Fatal(output)
		}
		for i := range want {
			if got[i] != want[i] {
				t.Errorf("%s = %.60q, but xmllint says %.60q", sources[i], got[i], want[i])
			}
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
		"//a[b][position() < 3]", "//a/ancestor::*[b][1]", "//a[2][b][1]", "(//a)[position() < 3]", "//a/ancestor::*[last()]",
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
				if expr, err := Cached("//a[position() > 0]"); err != nil || len(expr.Evaluate(doc).Nodes) != n {
					t.Errorf("did not find %d nodes: %v", n, err)
				}
			}
		})
	}
	group.Wait()
}
