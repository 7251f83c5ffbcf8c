package store

import (
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/state"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lock(t *testing.T) *disk.Dir {
	dir, err := disk.Lock(t.TempDir())
	check(t, err)
	t.Cleanup(dir.Close)
	return dir
}

// open stops the committer, so that a test decides how far a commit gets.
func open(t *testing.T, dir *disk.Dir) *Store {
	s, err := Open(dir, state.NewIndex(), func(state.ID, *state.Entry) {})
	check(t, err)
	close(s.stop)
	s.committer.Wait()
	t.Cleanup(s.log.Close)
	return s
}

// writing returns the change that gives a record a file, which holds its own name.
func writing(t *testing.T, s *Store, key, name string) Change {
	after := &state.Entry{Source: digest.Strings("source"), Key: digest.Strings(key), File: state.File{Name: name}}
	id := s.index.Add(after.Source, after.Key)
	staged, err := s.Stage(after, []byte(name), time.Time{})
	check(t, err)
	before := s.Entry(id)
	return Change{ID: id, Before: before, After: after, Staged: staged, RemoveOld: before != nil && before.Name != name}
}

// requireFiles also requires the entries to describe just those files.
func requireFiles(t *testing.T, s *Store, want ...string) {
	t.Helper()
	var files, described []string
	entries, _ := os.ReadDir(s.dir.Path(""))
	for _, entry := range entries[1:] {
		files = append(files, entry.Name())
	}
	for id := range s.index.All {
		if e := s.Entry(id); e != nil && s.Read(e.File) != nil {
			described = append(described, e.Name)
		}
	}
	slices.Sort(described)
	if leftovers, _ := s.dir.Leftovers(); !slices.Equal(files, want) || !slices.Equal(described, want) || len(leftovers) > 0 {
		t.Fatalf("files %v, described %v and leftovers %v; want %v", files, described, leftovers, want)
	}
}

// The record changes and is renamed at once, which takes every step of a commit.
func TestACrashAtEachStepOfACommitLeavesOneCurrentFile(t *testing.T) {
	steps := []func(*Store) error{
		func(s *Store) error { return s.log.Flush(s.log.Size()) },
		func(s *Store) error { return s.dir.Place(s.batch[0].Staged, "new.xml") },
		func(s *Store) error { return s.dir.Remove("old.xml") },
	}
	for done, want := range []string{"old.xml", "new.xml", "new.xml", "new.xml"} {
		dir := lock(t)
		s := open(t, dir)
		check(t, errors.Join(s.Submit(writing(t, s, "key", "old.xml")), s.Commit()))
		check(t, s.Submit(writing(t, s, "key", "new.xml")))
		for _, step := range steps[:done] {
			check(t, step(s))
		}
		requireFiles(t, open(t, dir), want)
	}
}

// A full disk cuts the journal off anywhere.
func TestARemovalThatIsCutOffLeavesNoFileWithoutAnEntry(t *testing.T) {
	for written, size := int64(0), int64(1); written <= size; written += 13 {
		dir := lock(t)
		s := open(t, dir)
		added := writing(t, s, "key", "a.xml")
		check(t, errors.Join(s.Submit(added), s.Commit()))
		start := s.log.Size()
		check(t, s.Submit(Change{ID: added.ID, Before: added.After, RemoveOld: true}))
		size = s.log.Size() - start + 12
		check(t, s.log.Flush(min(start+written, s.log.Size())))

		if s = open(t, dir); s.Entry(added.ID) != nil {
			requireFiles(t, s, "a.xml")
		} else {
			requireFiles(t, s)
		}
	}
}

func TestANameThatPassesToAnotherRecordIsNotRemoved(t *testing.T) {
	dir := lock(t)
	s := open(t, dir)
	first := writing(t, s, "first", "a.xml")
	check(t, errors.Join(s.Submit(first), s.Commit()))
	check(t, s.Submit(Change{ID: first.ID, Before: first.After, RemoveOld: true}))
	check(t, errors.Join(s.Submit(writing(t, s, "second", "a.xml")), s.Commit()))
	requireFiles(t, s, "a.xml")
	requireFiles(t, open(t, dir), "a.xml") // as after a crash, with the removal still in the journal
}

func TestAWriteThatTheDiskRefusesIsReported(t *testing.T) {
	s := open(t, lock(t))
	var reported error
	change := writing(t, s, "key", "a.xml")
	change.Done = func(err error) { reported = err }
	check(t, s.Submit(change))
	s.log.Close()
	if _, refused := errors.AsType[*WriteError](s.Commit()); !refused || reported == nil {
		t.Errorf("the commit went through without a journal, and reported %v", reported)
	}
}
