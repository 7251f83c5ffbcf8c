package folder

import (
	"os"
	"slices"
	"testing"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// session opens the folder with its committer stopped, so that a test decides
// how far a commit gets.
func session(t *testing.T, dir *disk.Dir) (*Folder, *Source) {
	f, err := Open(dir)
	check(t, err)
	close(f.stop)
	f.committer.Wait()
	t.Cleanup(f.log.Close)
	s, err := f.Source(SourceConfig{Name: "source", Chain: digest.Strings("chain"), Report: func(Change) {}})
	check(t, err)
	return f, s
}

func store(t *testing.T, s *Source, name string) {
	record, err := iso.Parse(sample.Entry{UUID: "id", Title: name}.Record(0), 0)
	check(t, err)
	item, _ := s.List("key", "", "")
	_, err = s.Store(item, Offer{Record: record, Name: name, Origin: Origin{Listing: digest.Strings(name)}})
	check(t, err)
}

// The record changes and is renamed at once, which takes every step of a commit.
func TestACrashAtEachStepOfACommitLeavesOneCurrentFile(t *testing.T) {
	steps := []func(*Folder) error{
		func(f *Folder) error { return f.log.Flush(f.log.Size()) },
		func(f *Folder) error { return f.dir.Place(f.batch[0].staged, "new.xml") },
		func(f *Folder) error { return f.dir.Remove("old.xml") },
	}
	for done, want := range []string{"old.xml", "new.xml", "new.xml", "new.xml"} {
		dir := lock(t)
		f, s := session(t, dir)
		store(t, s, "old.xml")
		check(t, f.commit())

		f, s = session(t, dir)
		store(t, s, "new.xml")
		for _, step := range steps[:done] {
			check(t, step(f))
		}

		_, s = session(t, dir)
		entries, _ := os.ReadDir(dir.Path(""))
		leftovers, _ := dir.Leftovers()
		if len(entries) != 2 || !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == want }) || len(leftovers) > 0 {
			t.Errorf("after %d steps: files %v and leftovers %v, want %s alone", done, entries, leftovers, want)
		}
		if item, _ := s.List("key", "", ""); !s.Current(item, digest.Strings(want)) {
			t.Errorf("after %d steps: %s would be fetched again", done, want)
		}
	}
}
