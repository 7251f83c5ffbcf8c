package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/mirror/state"
)

const (
	// Syncing a batch costs little more than syncing one file.
	batchSize     = 512
	batchInterval = 500 * time.Millisecond
	// maxBatch is where a slow disk starts to hold the harvest back.
	maxBatch = 4 * batchSize
)

// Change replaces one entry, and the files that go with it.
type Change struct {
	ID state.ID
	// Before is nil for a new entry, and After for one that ends.
	Before, After *state.Entry
	// Staged, if set, is the content of After's file, from [Store.Stage].
	Staged disk.Staged
	// RemoveOld asks for Before's file to be removed.
	RemoveOld bool
	// Done, if set, is called once the change is durable, or with the error for
	// which it was undone. It must not submit changes.
	Done func(error)
}

// pending is a change that the journal has, and the files do not yet show.
type pending struct {
	Change
	err error
}

// Stage writes the content of an entry's file, and describes it in the entry.
// A modTime that is not zero is given to the file.
func (s *Store) Stage(entry *state.Entry, data []byte, modTime time.Time) (disk.Staged, error) {
	staged, err := s.dir.Stage(entry.Key.String(), data, modTime)
	if err != nil {
		return staged, NewWriteError(s.dir, err)
	}
	entry.Size, entry.Sum, entry.ModTime = int64(len(data)), digest.Bytes(data), staged.ModTime.UnixNano()
	return staged, nil
}

// Submit records a change, which [Store.Entry] shows at once and a later commit
// makes durable. It waits if the disk is behind. Its error is a [*WriteError].
func (s *Store) Submit(c Change) error {
	s.mu.Lock()
	if c.RemoveOld {
		// This line comes first: were it lost after the entry's, nothing would name the file.
		s.log.Append(&line{Entry: state.Entry{Source: c.Before.Source, Key: c.Before.Key, File: state.File{Name: c.Before.Name}}, Obsolete: true})
		s.mustCompact = true
	}
	s.append(c.ID, lineOf(c.Before, c.After))
	if c.Done != nil || c.RemoveOld || c.Staged.Name != "" {
		s.batch = append(s.batch, &pending{Change: c})
	}
	waiting, err := len(s.batch), s.err
	s.mu.Unlock()
	switch {
	case waiting >= maxBatch:
		return s.Commit()
	case waiting == batchSize:
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
	return err
}

func lineOf(before, after *state.Entry) *line {
	if after == nil {
		return &line{Entry: state.Entry{Source: before.Source, Key: before.Key}, Deleted: true}
	}
	return &line{Entry: *after}
}

func (s *Store) commitUntilStopped() {
	ticker := time.NewTicker(batchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.stop:
			return
		case <-s.wake:
		case <-ticker.C:
		}
		_ = s.Commit() // kept in s.err for the next caller
	}
}

// WriteError reports a folder that cannot take any more, such as a full disk.
type WriteError struct {
	Dir string
	Err error
}

// NewWriteError says that err keeps dir from being written.
func NewWriteError(dir *disk.Dir, err error) error { return &WriteError{dir.Path(""), err} }

func (e *WriteError) Error() string {
	cause := e.Err
	if inner, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = inner.Err // the staged file's name would only mislead
	}
	return fmt.Sprintf("cannot write to %s: %v; the files there are whole, so mend that and run again", e.Dir, cause)
}

func (e *WriteError) Unwrap() error { return e.Err }

// Commit carries out what was submitted: data first, then the journal, then the
// names. Wherever it stops, the journal describes only content that is on the
// disk, in place or staged for the next run to place.
func (s *Store) Commit() error {
	s.committing.Lock()
	defer s.committing.Unlock()
	s.mu.Lock()
	batch, journalSize, err := s.batch, s.log.Size(), s.err
	s.batch = nil
	s.mu.Unlock()

	var staged []disk.Staged
	for _, p := range batch {
		if p.Staged.Name != "" {
			staged = append(staged, p.Staged)
		}
	}
	if err == nil {
		err = s.dir.Sync(staged)
	}
	if err != nil {
		for _, file := range staged {
			s.dir.Discard(file)
		}
	} else if err = s.log.Flush(journalSize); err == nil {
		err = s.apply(batch)
	}
	if err != nil {
		err = s.fail(err)
		for _, p := range batch {
			p.err = err
		}
		slices.Reverse(batch) // so that callers can undo them in turn
	}
	for _, p := range batch {
		if p.Done != nil {
			p.Done(p.err)
		}
	}
	return err
}

func (s *Store) fail(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = NewWriteError(s.dir, err)
	}
	return s.err
}

// apply places the batch's files, and then removes those that it leaves behind.
func (s *Store) apply(batch []*pending) error {
	var placed, removed []string
	for _, p := range batch {
		if p.Staged.Name == "" {
			continue
		}
		if err := s.dir.Place(p.Staged, p.After.Name); err != nil {
			s.undo(p, p.After.Name, err)
		} else {
			placed = append(placed, p.After.Name)
		}
	}
	// A new name must be durable before the old one goes.
	if err := s.dir.SyncNames(placed); err != nil {
		return err
	}
	if !slices.ContainsFunc(batch, func(p *pending) bool { return p.RemoveOld }) {
		return nil
	}
	placedLater := map[digest.Sum]string{}
	for _, p := range slices.Backward(batch) {
		if p.err == nil && p.Staged.Name != "" {
			placedLater[filename.Key(p.After.Name)] = p.After.Name
		}
		if p.err != nil || !p.RemoveOld {
			continue
		}
		// A record that has its new file is not failed for an old one that will not go.
		if err := s.remove(p.Before.Name, p.After, placedLater[filename.Key(p.Before.Name)]); err != nil && !p.After.HasFile() {
			s.undo(p, p.Before.Name, err)
		}
		removed = append(removed, p.Before.Name)
	}
	return s.dir.SyncNames(removed)
}

// undo takes back a change that the file system refused.
func (s *Store) undo(p *pending, name string, err error) {
	s.dir.Discard(p.Staged)
	s.mu.Lock()
	s.append(p.ID, lineOf(p.After, p.Before))
	s.mu.Unlock()
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		err = link.Err
	}
	p.err = fmt.Errorf("cannot change %s: %w", name, err)
}

// remove deletes a file, unless its record's new file is not there, or it is
// the file called inUse: where case is ignored, two names can be one file.
func (s *Store) remove(name string, successor *state.Entry, inUse string) error {
	info, err := s.dir.Lstat(name)
	if err != nil || info.IsDir() {
		return nil
	}
	if successor.HasFile() {
		if _, err := s.dir.Lstat(successor.Name); err != nil {
			return nil
		}
	}
	if current, err := s.dir.Lstat(inUse); err == nil && os.SameFile(info, current) {
		return nil
	}
	return s.dir.Remove(name)
}
