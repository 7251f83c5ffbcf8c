package xmlscan

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/testdata/records"
)

var mutants = flag.Int("mutants", 1000, "how many mutated documents to compare with xmllint")

var fragments = strings.Fields(`< > / & ; " ' = : ! ? - -- ]]> <!-- --> <![CDATA[ <? ?> &# &#x &lt; <b> </b> <b/> xmlns xmlns: xml p: 1 é × ` +
	"\x01 \xFF \uFFFE")

func mutate(random *rand.Rand, doc string) string {
	for range 1 + random.IntN(2) {
		from := random.IntN(len(doc) + 1)
		to := min(from+random.IntN(4), len(doc))
		insertions := []string{"", " ", doc[from:to] + doc[from:to], fragments[random.IntN(len(fragments))]}
		doc = doc[:from] + insertions[min(random.IntN(6), 3)] + doc[to:]
	}
	return doc
}

var (
	// xmllint reports namespace faults without failing. Of those, the syntax of a
	// namespace's URI is left out: XML does not ask for it to be checked.
	xmllintFault = regexp.MustCompile(`(?m)^(\d+):\d+: (?:parser|namespace) error : .*`)
	uriComplaint = regexp.MustCompile(`error : xmlns[^ ]*: '`)
	// xmllint overlooks some misspellings in the prolog, trusts a DTD that it has not
	// read to define entities.
	stricterHere = regexp.MustCompile(`(declaration|DOCTYPE) is misspelt|unknown encoding|(?s:(known entity|cut off).*<!DOCTYPE)`)
)

func TestAgreesWithXmllint(t *testing.T) {
	corpus.Xmllint(t, nil, "--version")
	t.Chdir(t.TempDir())
	random, seeds := rand.New(rand.NewPCG(1, 2)), append([]string{records.Bare}, wellFormed...)
	docs, files := make([]string, *mutants), make([]string, *mutants)
	for i := range docs {
		docs[i], files[i] = mutate(random, seeds[i%len(seeds)]), strconv.Itoa(i)
		if err := os.WriteFile(files[i], []byte(docs[i]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, _ := corpus.Xmllint(t, nil, append([]string{"--noout"}, files...)...)
	refusals := map[string]string{}
	for _, match := range xmllintFault.FindAllStringSubmatch(output, -1) {
		if !uriComplaint.MatchString(match[0]) {
			refusals[match[1]] = match[0]
		}
	}
	stricter, laxer := 0, 0
	for i, doc := range docs {
		data, err := ToUTF8([]byte(doc))
		if err == nil {
			err = Check(data, 0)
		}
		switch refusal := refusals[files[i]]; {
		case (err == nil) == (refusal == ""):
		case err == nil && strayPrefix([]byte(doc)) > 0: // which ToUTF8 removes
		case err == nil && strings.HasPrefix(doc, bom) && strings.Contains(refusal, "ncoding"):
			laxer++ // here the BOM overrules whatever is declared
		case err != nil && stricterHere.MatchString(err.Error()+doc):
			stricter++
		default:
			t.Errorf("%q: got %v, but xmllint says %q", doc, err, refusal)
		}
	}
	t.Logf("of %d documents xmllint refused %d; the scanner was stricter on %d and laxer on %d", len(docs), len(refusals), stricter, laxer)
}

func rewritten(t *testing.T, data []byte) []byte {
	t.Helper()
	outline, err := Read(data, 0)
	if err == nil {
		outline, err = outline.Tree().Respell()
	}
	if err != nil {
		t.Fatalf("%.200q: %v", data, err)
	}
	return outline.Data
}

// C14N is not defined for these.
var relativeNamespace = regexp.MustCompile(`(xmlns:\w+=")([\w.]+")`)

func TestDocumentIsEqualUnderC14N(t *testing.T) {
	check := func(t *testing.T, name string, data []byte) {
		if corpus.Canonical(t, rewritten(t, data)) != corpus.Canonical(t, data) {
			t.Errorf("%.80s changed", name)
		}
	}
	for _, doc := range slices.Concat(wellFormed, []string{records.Buoy, records.Bare}) {
		check(t, doc, []byte(strings.Replace(doc, ` PUBLIC "-//A//EN" "a.dtd"`, "", 1)))
	}
	t.Run("corpus", func(t *testing.T) {
		for _, row := range corpus.Table(t, "iso/index.tsv") {
			if data, err := ToUTF8(corpus.Read(t, "iso/"+row["file"])); err != nil {
				t.Errorf("%s: %v", row["file"], err)
			} else if row["root_element"] != "(not well-formed)" {
				check(t, row["file"], relativeNamespace.ReplaceAll(data, []byte("${1}urn:$2")))
			}
		}
	})
}

func FuzzScan(f *testing.F) {
	for _, doc := range wellFormed {
		f.Add([]byte(doc))
	}
	for doc := range faults {
		f.Add([]byte(doc))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		err := Check(data, 0)
		text, slowErr := reread(iotest.OneByteReader(bytes.NewReader(data)))
		if (err == nil) != (slowErr == nil) {
			t.Fatalf("whole: %v; byte by byte: %v", err, slowErr)
		}
		if err != nil {
			return
		}
		if text != string(data) {
			t.Fatalf("the tokens add up to %q", text)
		}
		once := rewritten(t, data)
		if twice := rewritten(t, once); !bytes.Equal(once, twice) {
			t.Fatalf("written as %q, then as %q", once, twice)
		}
	})
}
