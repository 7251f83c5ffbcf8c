package xpath

import (
	"flag"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/testdata/records"
)

var (
	batches = flag.Int("batches", 1, "how many times over to compare generated expressions with xmllint")
	seed    = flag.Uint64("seed", 0, "where to start generating")
)

const batchSize = 50

// everyKind has the nodes and values that ISO records seldom do.
const everyKind = `<?p first?><!--before--><r xmlns:gml="` + iso.GML + `" xml:lang="en-GB" n="1">1<a n="2">2<a>3<b n="x"/><!--4--></a> 5 </a>` +
	`<gml:b gml:id="3" xml:lang="é"><?q 6?>-7.5<b>é<![CDATA[<a>]]>𝄞</b><b>2</b><a/></gml:b><b n="2"> 2.5 </b>a</r><!--after-->`

func TestAgreesWithXmllint(t *testing.T) {
	for name, record := range map[string]string{"buoy": records.Buoy, "bare": records.Bare, "every kind": everyKind} {
		t.Run(name, func(t *testing.T) { compareWithXmllint(t, record, 16**batches) })
	}
	t.Run("corpus", func(t *testing.T) {
		for i, row := range corpus.Table(t, "iso/index.tsv") {
			// Each further batch brings in more of the records.
			if record, err := iso.Parse(corpus.Read(t, "iso/"+row["file"]), 0); err == nil && i%4 < *batches {
				t.Run(row["file"], func(t *testing.T) { compareWithXmllint(t, string(record.Bytes), *batches) })
			}
		}
	})
}

func compareWithXmllint(t *testing.T, record string, batches int) {
	const separator = "¦¦"
	outline, spaces := outlineOf(t, record), spaceTests(record)
	g := newGenerator(*seed+uint64(len(record)), outline)
	for range batches {
		var sources []string
		for range batchSize / 2 {
			sources = append(sources, g.part(g.one("boolean", "number", "string"), 4, false), summary(g.part("nodes", 4, false)))
		}
		query := withoutPrefixes("concat("+strings.Join(sources, ",'"+separator+"',")+")", spaces)
		output, ok := corpus.Xmllint(t, []byte(record), "--nowarning", "--nocdata", "--xpath", query, "-")
		want := strings.Split(strings.TrimSuffix(output, "\n"), separator)
		if !ok || len(want) != len(sources) {
			t.Fatalf("xmllint: %.500s", output)
		}
		for i, source := range sources {
			if got := compile(t, source).Evaluate(outline.Tree().Document); !agrees(got, want[i]) {
				t.Errorf("%s = %.80q, but xmllint says %.80q", source, got, want[i])
			}
		}
	}
}

// summary shows the size and order of a node set, which cannot be printed in a batch.
func summary(nodes string) string {
	return strings.ReplaceAll("concat(count(#), ' ', name(#), ' ', name((#)[2]), ' ', substring((#)[last()], 1, 60))", "#", nodes)
}

func agrees(got Value, want string) bool {
	if got.String() == want {
		return true
	}
	number, err := strconv.ParseFloat(want, 64)
	return got.kind == numberKind && err == nil && math.Abs(got.number-number) <= 1e-13*math.Abs(number)
}

var (
	prefixedName = regexp.MustCompile(`'[^']*'|\b[a-z][a-z0-9]*:(\*|[\w-]+)`)
	declaration  = regexp.MustCompile(`xmlns(?::[\w.-]+)?=["']([^"']*)`)
)

// spaceTests returns for each usual prefix how xmllint, which cannot bind one,
// can test for the namespaces that it stands for in a record.
func spaceTests(record string) map[string]string {
	tests := map[string]string{"xml": "namespace-uri()='" + iso.XML + "'"}
	for _, space := range declaration.FindAllStringSubmatch(record, -1) {
		if prefix, test := iso.UsualPrefix(space[1]), "namespace-uri()='"+space[1]+"'"; !strings.Contains(tests[prefix], test) {
			tests[prefix] = strings.TrimPrefix(tests[prefix]+" or "+test, " or ")
		}
	}
	return tests
}

func withoutPrefixes(source string, spaceTests map[string]string) string {
	return prefixedName.ReplaceAllStringFunc(source, func(name string) string {
		switch prefix, local, _ := strings.Cut(name, ":"); {
		case name[0] == '\'':
			return name
		case local == "*":
			return "*[" + spaceTests[prefix] + "]"
		default:
			return "*[local-name()='" + local + "' and (" + spaceTests[prefix] + ")]"
		}
	})
}
