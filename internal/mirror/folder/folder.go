// Package folder keeps an output folder and its state in step, through crashes.
// It decides which record gets which file, what has changed and what may be
// removed; docs/architecture.md gives the invariants and the order of writes.
package folder

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/mirror/journal"
)

const journalName = "records.log"

// Folder is an open output folder, shared by the sources that write to it.
type Folder struct {
	dir *disk.Dir
	log *journal.Log[line]
	// startedEmpty is set if the folder had no files when it was opened.
	startedEmpty bool

	mu sync.Mutex
	index
	sources  map[digest.Sum]*Source
	contests map[digest.Sum]*contest
	batch    []*write
	obsolete bool  // the journal has Obsolete lines
	err      error // the folder can no longer be written

	listings sync.WaitGroup // the sources that are still listing

	committing sync.Mutex
	wake, stop chan struct{}
	committer  sync.WaitGroup
}

// Open reads the state of dir and finishes what a crash left half done. Call
// Close before closing dir.
func Open(dir *disk.Dir) (*Folder, error) {
	f := &Folder{
		dir: dir, startedEmpty: dir.IsEmpty(), index: newIndex(), sources: map[digest.Sum]*Source{}, contests: map[digest.Sum]*contest{},
		wake: make(chan struct{}, 1), stop: make(chan struct{}),
	}
	var obsolete []*line
	var err error
	f.log, err = journal.Open(dir, journalName, func(at journal.Position, l *line) {
		if l.Obsolete {
			obsolete = append(obsolete, l)
			return
		}
		id := f.findOrAdd(l.Source, l.Key)
		before := f.slot(id).name
		f.set(id, at, l)
		f.releaseName(id, before)
	})
	if err != nil {
		return nil, fmt.Errorf("reading the state of %s: %w", dir.Path(""), err)
	}
	if err := f.recover(obsolete); err != nil {
		f.log.Close()
		return nil, fmt.Errorf("clearing up after an earlier run in %s: %w", dir.Path(""), err)
	}
	f.expireSharers()
	f.committer.Go(f.commitUntilStopped)
	return f, nil
}

// StateWasDamaged reports whether the state was unreadable and starts afresh.
func (f *Folder) StateWasDamaged() bool { return f.log.Damaged > 0 }

// recover places the staged files that the journal vouches for, deletes the
// others, and removes the files that were to be removed.
func (f *Folder) recover(obsolete []*line) error {
	leftovers, err := f.dir.Leftovers()
	if err != nil {
		return err
	}
	var touched []string
	for _, staged := range leftovers {
		if entry := f.vouchingFor(staged); entry != nil && f.dir.Place(staged, entry.File) == nil {
			touched = append(touched, entry.File)
		} else {
			f.dir.Discard(staged)
		}
	}
	for _, l := range obsolete {
		_, _ = f.removeObsolete(&l.Entry) // what cannot be removed stays, as a file of nobody's
		f.obsolete, touched = true, append(touched, l.File)
	}
	return f.dir.SyncNames(touched)
}

func (f *Folder) vouchingFor(staged disk.Staged) *Entry {
	var key digest.Sum
	label, _, _ := strings.Cut(path.Base(staged.Name), ".")
	info, err := f.dir.Lstat(staged.Name)
	if err != nil || key.UnmarshalText([]byte(label)) != nil {
		return nil
	}
	for id := f.byKey[key]; id != 0; id = f.slot(id).sameKey {
		if entry := f.entry(id); entry != nil && entry.matches(info) && f.read(staged.Name, entry.Sum) != nil {
			return entry
		}
	}
	return nil
}

// entry returns a slot's entry, or nil. State that cannot be read only costs a fetch.
func (f *Folder) entry(id slotID) *Entry {
	if id == 0 || f.slot(id).at.Size == 0 {
		return nil
	}
	l, err := f.log.Read(f.slot(id).at)
	if err != nil {
		return nil
	}
	return &l.Entry
}

func (f *Folder) put(id slotID, entry *Entry) {
	l := &line{Entry: *entry}
	f.set(id, f.log.Append(l), l)
}

func (f *Folder) delete(id slotID) {
	s := f.slot(id)
	l := &line{Entry: Entry{Source: s.source, Key: s.key}, Deleted: true}
	f.set(id, f.log.Append(l), l)
}

// read returns a file's content if it has the given sum, or else nil.
func (f *Folder) read(name string, sum digest.Sum) []byte {
	if info, err := f.dir.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if data, err := f.dir.ReadFile(name); err == nil && digest.Bytes(data) == sum {
		return data
	}
	return nil
}

// Owns reports whether some source wrote the named file.
func (f *Folder) Owns(name string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.names[filename.Key(name)] != 0
}

// Settle waits for every write, gives contested names their final owners and
// reports the last changes. Call it when all sources are done.
func (f *Folder) Settle() error {
	if err := f.commit(); err != nil {
		return err
	}
	return errors.Join(f.settleNames(), f.commit())
}

// Close makes the state durable, and compacts it if that is due.
func (f *Folder) Close() error {
	close(f.stop)
	f.committer.Wait()
	defer f.log.Close()
	if err := f.commit(); err != nil {
		return err
	}
	var live int64
	for _, s := range f.all {
		live += int64(s.at.Size)
	}
	if !f.obsolete && f.log.Damaged == 0 && f.log.Size() <= 2*live {
		return nil
	}
	return f.log.Compact(func(yield func(journal.Position) bool) {
		for _, s := range f.all {
			if !yield(s.at) {
				return
			}
		}
	})
}
