package xmlscan

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/testdata/records"
)

func outlineOf(t *testing.T, doc string, maxDepth int) *Outline {
	t.Helper()
	outline, err := Read([]byte(doc), maxDepth)
	if err != nil {
		t.Fatal(err)
	}
	return outline
}

func TestUnchangedTreeKeepsItsBytes(t *testing.T) {
	check := func(t *testing.T, doc string) {
		tree := outlineOf(t, doc, 0).Tree()
		OpenAll(tree.Document.Root())
		if written, err := tree.Write(); err != nil || string(written.Data) != doc {
			t.Errorf("%.200q changed: %v", doc, err)
		}
	}
	for _, doc := range append([]string{"<a\r\nx = '&quot;' ><b></b><b\t/>&#x41;><!--\r--></a\n>"}, wellFormed...) {
		check(t, doc)
	}
	t.Run("corpus", func(t *testing.T) {
		for _, row := range corpus.Table(t, "iso/index.tsv") {
			if data, _ := ToUTF8(corpus.Read(t, "iso/"+row["file"])); Check(data, 0) == nil {
				check(t, string(data))
			}
		}
	})
}

// editAtRandom makes one edit, which may well spoil the document.
func editAtRandom(random *rand.Rand, root *etree.Element) {
	pick := func() *etree.Element {
		e := root
		for random.IntN(4) > 0 {
			if children := Open(e).ChildElements(); len(children) > 0 {
				e = children[random.IntN(len(children))]
			}
		}
		return e
	}
	one := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	e, other := pick(), pick()
	switch random.IntN(8) {
	case 0:
		e.CreateAttr(one("xmlns", "xmlns:p", "xmlns:q", "xmlns:gco", "x", "p:x", "q:x"), one("urn:p", "urn:q", "<\"\n"))
	case 1:
		if len(e.Attr) > 0 {
			e.RemoveAttr(e.Attr[random.IntN(len(e.Attr))].FullKey())
		}
	case 2:
		e.Space, e.Tag = one("", "p", e.Space), one("a", "ab", e.Tag)
	case 3:
		Open(e).SetText(one("", "]]", ">\r"))
	case 4:
		e.CreateElement(one("a", "p:a"))
	case 5:
		e.InsertChildAt(0, etree.NewComment("c"))
	case 6:
		if e != root {
			e.Remove()
		}
	case 7:
		for above := other; above != nil; above = above.Parent() {
			if above == e {
				return
			}
		}
		other.AddChild(e)
	}
}

// Copying closed elements unchecked must come to what writing and checking everything does.
func TestPartialWriteAgreesWithAWholeOne(t *testing.T) {
	docs := []string{
		records.Buoy, records.Bare,
		`<a xmlns:p="urn:p" xmlns="urn:d">]]<b xmlns:q="urn:q"><c><q:d p:x="" q:x=""/></c></b>><p:b><c><d><p:e>x</p:e></d></c></p:b></a>`,
	}
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	const rounds = 3000
	for round := range rounds {
		tree := outlineOf(t, docs[round%len(docs)], []int{0, 0, 5}[round%len(docs)]).Tree()
		for range 1 + random.IntN(3) {
			editAtRandom(random, tree.Document.Root())
		}
		partial, err := tree.Write()
		whole, wholeErr := tree.Respell()
		if (err == nil) != (wholeErr == nil) {
			t.Fatalf("round %d: got %v, but a whole write %v", round, err, wholeErr)
		} else if err != nil {
			refused++
			continue
		}
		if fresh := outlineOf(t, string(partial.Data), 0); !slices.Equal(partial.places, fresh.places) || !slices.Equal(partial.Spaces, fresh.Spaces) {
			t.Fatalf("round %d: the outline is not that of %s", round, partial.Data)
		}
		if got, want := rewritten(t, partial.Data), rewritten(t, whole.Data); !bytes.Equal(got, want) {
			t.Fatalf("round %d: got\n%s\nwant\n%s", round, got, want)
		}
	}
	if refused == 0 || refused > rounds/2 {
		t.Errorf("%d of %d edits spoilt the document", refused, rounds)
	}
}

func TestCopyOfAClosedElementIsRefused(t *testing.T) {
	tree := outlineOf(t, "<a><b>x</b></a>", 0).Tree()
	root := Open(tree.Document.Root())
	root.AddChild(root.SelectElement("b").Copy())
	if _, err := tree.Write(); !IsSyntax(err) {
		t.Errorf("got %v", err)
	}
}

func TestOutlineOfTinyElementsIsBounded(t *testing.T) {
	if _, err := Read([]byte("<a>"+strings.Repeat("<b/>", 2_500_000)+"</a>"), 0); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}
