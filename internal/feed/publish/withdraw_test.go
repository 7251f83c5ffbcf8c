package publish_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/sample"
)

func TestChangedIdentifierWithdrawsTheOldOneWhenAsked(t *testing.T) {
	onEachCatalog(t, func(f *fixture) {
		const awkward = `a,b/c;<d>&"e" 100%`
		f.add("a")
		f.write("x.xml", sample.Entry{UUID: awkward})
		f.publish(counts{Inserted: 2})

		f.write("x.xml", sample.Entry{UUID: "new"})
		f.publish(counts{Inserted: 1, Unchanged: 1, Gone: 1})
		f.wantCatalog("a", awkward, "new")
		f.target.Prune = true
		f.publish(counts{Unchanged: 2, Withdrawn: 1})
		f.wantCatalog("a", "new")
		f.publish(counts{Unchanged: 2})
	})
}

func TestRecordAlreadyRemovedFromTheCatalog(t *testing.T) {
	onEachCatalog(t, func(f *fixture) {
		f.add("a", "1") // also the database's id of the first record
		f.Put(sample.Entry{UUID: "foreign"})
		f.publish(counts{Inserted: 2})
		f.Delete("1")
		f.remove("1.xml")
		f.target.Prune = true
		f.publish(counts{Unchanged: 1, Withdrawn: 1})
		f.wantCatalog("a", "foreign")
	})
}

func TestBadFileIsNoWithdrawal(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{Refuse: refuseTitle("Refused")})
	f.add("broken", "huge", "linked", "nameless", "replaced")
	f.publish(counts{Inserted: 5})

	f.writeBytes("broken.xml", []byte("<gmd:MD_Meta"))
	f.writeBytes("huge.xml", sample.Entry{UUID: "huge"}.Record(60_000))
	f.writeBytes("nameless.xml", withoutIdentifier())
	f.write("replaced.xml", sample.Entry{UUID: "successor", Title: "Refused"})
	f.remove("linked.xml")
	if err := os.Symlink("elsewhere", f.path("linked.xml")); err != nil {
		t.Skip(err)
	}
	f.target.ForcePrune, f.target.Network.MaxRecordSize = true, 30_000
	f.publish(counts{Failed: 4})
	f.wantFailure("huge.xml", "--max-record-size")
	f.wantCatalog("broken", "huge", "linked", "nameless", "replaced")
}

func TestPruneGuards(t *testing.T) {
	all := strings.Split("abcdefghijk", "")
	for words, test := range map[string]struct {
		lost   int
		broken int
	}{"more than half": {lost: 6}, "empty": {lost: 11}, "renamed record": {lost: 1, broken: 1}} {
		t.Run(words, func(t *testing.T) {
			f := pycsw(t, sample.PycswOptions{})
			f.add(all...)
			f.publish(counts{Inserted: 11})
			for _, id := range all[:test.lost] {
				f.remove(id + ".xml")
			}
			if test.broken > 0 {
				f.writeBytes("new-name.xml", []byte("<gmd:MD_Meta"))
			}
			f.target.Prune = true
			f.wantMention(f.publish(counts{Unchanged: 11 - test.lost, Gone: test.lost, Failed: test.broken}).Problems, words)
			f.wantNoWrite()

			f.target.ForcePrune = true
			f.publish(counts{Unchanged: 11 - test.lost, Withdrawn: test.lost, Failed: test.broken})
			f.wantCatalog(all[test.lost:]...)
		})
	}
}

// orphans returns a published family whose parent has left the folder.
func orphans(t *testing.T) *fixture {
	f := pycsw(t, sample.PycswOptions{Refuse: refuseTitle("Refused")})
	f.add("parent")
	f.write("child.xml", sample.Entry{UUID: "child", Parent: "parent"})
	f.write("grandchild.xml", sample.Entry{UUID: "grandchild", Parent: "child"})
	f.publish(counts{Inserted: 3})
	f.remove("parent.xml")
	f.target.Prune = true
	return f
}

func TestChildrenOutliveTheirParent(t *testing.T) {
	f := orphans(t)
	f.wantMention(f.publish(counts{Unchanged: 2, Withdrawn: 1}).Notices, "children")
	f.wantCatalog("child", "grandchild")
	f.wantRequests("CharacterString>grandchild<", 0)
	f.publish(counts{Unchanged: 2})
	f.wantNoWrite()
}

func TestParentAndChildLeaveTogether(t *testing.T) {
	f := orphans(t)
	f.remove("child.xml")
	f.publish(counts{Unchanged: 1, Withdrawn: 2})
	f.wantCatalog("grandchild")
}

func TestChildrenComeBackAfterAKillDuringTheDelete(t *testing.T) {
	f := orphans(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	remains := make(chan string, 1)
	f.on("csw:Delete", func(w http.ResponseWriter, r *http.Request) {
		remains <- f.snapshot()
		f.loseReply(w, r)
		cancel()
	})
	if _, err := f.run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a cancellation", err)
	}
	f.wantCatalog("grandchild")

	f.behave()
	f.dir, f.target.Prune = <-remains, false
	f.add("parent") // back unchanged, which the state must not take for published
	f.publish(counts{Inserted: 2, Unchanged: 1})
	f.wantCatalog("child", "grandchild", "parent")
}

func TestChildrenComeBackAfterALostReply(t *testing.T) {
	f := orphans(t)
	f.on("csw:Delete", f.loseReply)
	f.publish(counts{Unchanged: 2, Failed: 1, Gone: 1})
	f.wantCatalog("child", "grandchild")
}

func TestParentStaysWhileAChildCouldNotBeRestored(t *testing.T) {
	for name, child := range map[string][]byte{
		"broken":  []byte("<gmd:MD_Meta"),
		"refused": sample.Entry{UUID: "child", Parent: "parent", Title: "Refused"}.Record(0),
	} {
		t.Run(name, func(t *testing.T) {
			f := orphans(t)
			f.writeBytes("child.xml", child)
			f.publish(counts{Unchanged: 1, Failed: 2, Gone: 1})
			f.wantFailure("parent.xml", "its child child.xml")
			f.wantCatalog("child", "grandchild", "parent")
		})
	}
}

func TestParentOfForeignChildrenStays(t *testing.T) {
	f := orphans(t)
	f.Put(sample.Entry{UUID: "foreign", Parent: "parent"})
	f.publish(counts{Unchanged: 2, Failed: 1, Gone: 1})
	f.wantFailure("parent.xml", "did not publish")
	f.wantCatalog("child", "foreign", "grandchild", "parent")

	f.target.ForcePrune = true
	f.publish(counts{Unchanged: 2, Withdrawn: 1})
	f.wantCatalog("child", "grandchild")
}

func TestRecordsBehindALinkStay(t *testing.T) {
	for _, broken := range []bool{false, true} {
		t.Run(fmt.Sprint("broken=", broken), func(t *testing.T) {
			f := pycsw(t, sample.PycswOptions{})
			f.add("a", "b", "sub/deep/c")
			f.publish(counts{Inserted: 3})
			elsewhere := filepath.Join(t.TempDir(), "sub")
			f.must(os.Rename(f.path("sub"), elsewhere))
			if err := os.Symlink(elsewhere, f.path("sub")); err != nil {
				t.Skip(err)
			}
			if broken {
				f.must(os.RemoveAll(elsewhere))
			}
			f.remove("b.xml")
			f.target.ForcePrune = true
			f.wantMention(f.publish(counts{Unchanged: 1, Withdrawn: 1}).Problems, "such as sub;")
			f.wantCatalog("a", "sub/deep/c")
		})
	}
}

func TestRecordsInAnUnreadableSubfolderStay(t *testing.T) {
	for _, mode := range []os.FileMode{0, 0o444} { // the second can be listed, but its files cannot be opened
		t.Run(mode.String(), func(t *testing.T) {
			f := pycsw(t, sample.PycswOptions{})
			f.add("a", "moved", "sub/c")
			f.publish(counts{Inserted: 3})
			f.add("new")
			f.must(os.Rename(f.path("moved.xml"), f.path("sub/moved.xml")))
			f.must(os.Chmod(f.path("sub"), mode))
			defer os.Chmod(f.path("sub"), 0o755)
			if _, err := os.Stat(f.path("sub/c.xml")); err == nil {
				t.Skip("this user can read everything")
			}
			f.target.Prune = true
			report, err := f.run(f.Context())
			if err != nil || report.Failed == 0 || len(report.Problems) == 0 {
				t.Errorf("got %+v, want a failure and a refused prune", report)
			}
			f.wantCatalog("a", "moved", "new", "sub/c")
		})
	}
}

func TestRecordMovedBehindALinkStaysUnlessForced(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	f.add("a", "b", "c")
	f.publish(counts{Inserted: 3})
	archive, single := t.TempDir(), filepath.Join(t.TempDir(), "c.xml")
	f.must(os.Rename(f.path("b.xml"), filepath.Join(archive, "b.xml")))
	f.must(os.Rename(f.path("c.xml"), single))
	if err := errors.Join(os.Symlink(archive, f.path("archive")), os.Symlink(single, f.path("other.xml"))); err != nil {
		t.Skip(err)
	}
	f.target.Prune = true
	f.wantMention(f.publish(counts{Unchanged: 1}).Problems, "2 behind a link")
	f.target.ForcePrune = true
	f.publish(counts{Unchanged: 1, Withdrawn: 2})
}
