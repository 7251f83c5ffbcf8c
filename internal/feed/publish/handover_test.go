package publish_test

import (
	"os"
	"slices"
	"testing"

	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/sample"
)

// twoFolders is a job that publishes the fixture's subfolders A and B, and prunes.
type twoFolders struct {
	*fixture
	a, b     publish.Target
	reversed bool
}

func newTwoFolders(f *fixture, reversed bool) *twoFolders {
	j := &twoFolders{fixture: f, a: f.target, b: f.target, reversed: reversed}
	j.a.Dir, j.a.Prune, j.b.Dir, j.b.Prune = f.path("A"), true, f.path("B"), true
	f.write("A/a.xml", sample.Entry{UUID: "a"})
	f.write("B/b.xml", sample.Entry{UUID: "b"})
	return j
}

func inEitherOrder(t *testing.T, test func(*twoFolders)) {
	t.Run("A first", func(t *testing.T) { onEachCatalog(t, func(f *fixture) { test(newTwoFolders(f, false)) }) })
	t.Run("B first", func(t *testing.T) { onEachCatalog(t, func(f *fixture) { test(newTwoFolders(f, true)) }) })
}

// night runs the job and returns the reports of A and B.
func (j *twoFolders) night() (a, b *publish.Report) {
	j.changes = nil
	if j.reversed {
		reports := publish.Run(j.Context(), j.b, j.a)
		return reports[1], reports[0]
	}
	reports := publish.Run(j.Context(), j.a, j.b)
	return reports[0], reports[1]
}

func (j *twoFolders) wantChanges(want ...publish.Change) {
	j.Helper()
	if a, b := j.night(); !slices.Equal(j.changes, want) || a.Err != nil || b.Err != nil || a.Gone+b.Gone > 0 {
		j.Fatalf("changes %+v, want %+v\nA: %+v\nB: %+v", j.changes, want, a, b)
	}
}

var updatedX = publish.Change{Action: publish.Updated, File: "x.xml", Identifier: "x"}

// leaveA publishes x from A, after B if both are to have it, and then leaves it only in B.
func (j *twoFolders) leaveA(inBoth bool) {
	if inBoth {
		j.write("B/x.xml", sample.Entry{UUID: "x", Title: "From B"})
		j.night()
	}
	j.write("A/x.xml", sample.Entry{UUID: "x", Title: "From A"})
	j.night()
	j.wantTitle("x", "From A")
	j.remove("A/x.xml")
	if !inBoth {
		j.write("B/x.xml", sample.Entry{UUID: "x", Title: "From B"})
	}
}

func TestRecordThatAnotherFolderHoldsStays(t *testing.T) {
	for name, before := range map[string]func(*twoFolders){
		"at once": func(*twoFolders) {},
		"after a dry run": func(j *twoFolders) {
			j.a.DryRun, j.b.DryRun = true, true
			j.wantChanges(updatedX)
			j.wantTitle("x", "From A")
			j.a.DryRun, j.b.DryRun = false, false
		},
		"after only A ran": func(j *twoFolders) {
			b := j.b
			j.b = publish.Target{Kind: b.Kind, URL: b.URL, Dir: b.Dir, Idle: true}
			j.wantChanges()
			j.b.URL = ""
			j.wantChanges()
			j.b = b
		},
		"when only B runs": func(j *twoFolders) { j.a.Idle = true },
	} {
		for history, inBoth := range map[string]bool{"in both": true, "moved": false} {
			t.Run(name+"/"+history, func(t *testing.T) {
				inEitherOrder(t, func(j *twoFolders) {
					j.leaveA(inBoth)
					before(j)
					j.wantChanges(updatedX)
					j.wantTitle("x", "From B")
					j.wantChanges()

					j.remove("B/x.xml")
					j.wantChanges(publish.Change{Action: publish.Withdrawn, File: "x.xml", Identifier: "x"})
					j.wantCatalog("a", "b")
				})
			})
		}
	}
}

func TestNothingIsWithdrawnWhileAnotherFolderCannotBeRead(t *testing.T) {
	j := newTwoFolders(pycsw(t, sample.PycswOptions{}), false)
	j.leaveA(true)
	j.must(os.Rename(j.path("B"), j.path("unmounted")))
	a, _ := j.night()
	j.wantMention(a.Problems, "feeds the same catalog")
	j.wantCatalog("a", "b", "x")
}

func TestFolderThatFeedsAnotherCatalogSparesNothing(t *testing.T) {
	j := newTwoFolders(pycsw(t, sample.PycswOptions{}), false)
	j.b.URL, j.b.Idle = j.b.URL+"/other", true
	j.leaveA(false)
	j.night()
	j.wantCatalog("a")
}

func TestChildInAnotherFolderOutlivesItsParent(t *testing.T) {
	j := newTwoFolders(pycsw(t, sample.PycswOptions{}), true)
	j.write("A/parent.xml", sample.Entry{UUID: "parent"})
	j.write("B/child.xml", sample.Entry{UUID: "child", Parent: "parent"})
	j.night()
	j.remove("A/parent.xml")
	j.a.ForcePrune, j.b.Idle = true, true
	j.night()
	j.wantCatalog("a", "b", "child", "parent")
	j.b.Idle = false
	j.night()
	j.wantCatalog("a", "b", "child")
}
