package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/filename"
)

const (
	// Syncing a batch costs little more than syncing one file.
	batchSize     = 512
	batchInterval = 500 * time.Millisecond
	// maxBatch is where a slow disk starts to hold the harvest back.
	maxBatch = 4 * batchSize
)

// write is a change to the files that the journal is to announce and commit to
// carry out.
type write struct {
	id     slotID
	source *Source
	before *Entry // or nil
	after  *Entry // nil for a removal
	staged disk.Staged
	change Change
}

// obsoletes reports whether the write leaves the entry's old file behind.
func (w *write) obsoletes() bool {
	return w.before != nil && w.before.File != "" && (w.after == nil || w.after.File != w.before.File)
}

// enqueue records a write. The caller holds f.mu.
func (f *Folder) enqueue(w *write) {
	if w.after == nil {
		f.delete(w.id)
	} else {
		f.put(w.id, w.after)
	}
	if w.obsoletes() {
		stored := Stored{File: w.before.File, Identifier: w.before.Identifier}
		f.log.Append(&line{Entry: Entry{Source: w.before.Source, Key: w.before.Key, Stored: stored}, Obsolete: true})
		f.obsolete = true
	}
	if f.batch = append(f.batch, w); len(f.batch) == batchSize {
		select {
		case f.wake <- struct{}{}:
		default:
		}
	}
}

// submit enqueues a write, and waits if the disk is behind.
func (f *Folder) submit(w *write) error {
	f.mu.Lock()
	f.enqueue(w)
	behind, err := len(f.batch) >= maxBatch, f.err
	f.mu.Unlock()
	if behind {
		return f.commit()
	}
	return err
}

func (f *Folder) commitUntilStopped() {
	ticker := time.NewTicker(batchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-f.stop:
			return
		case <-f.wake:
		case <-ticker.C:
		}
		_ = f.commit() // kept in f.err for the next caller
	}
}

// WriteError reports a folder that cannot take any more, such as a full disk.
type WriteError struct {
	Dir string
	Err error
}

func (e *WriteError) Error() string {
	cause := e.Err
	if inner, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = inner.Err // the staged file's name would only mislead
	}
	return fmt.Sprintf("cannot write to %s: %v; the files there are whole, so mend that and run again", e.Dir, cause)
}

func (e *WriteError) Unwrap() error { return e.Err }

func (f *Folder) writeError(err error) error { return &WriteError{f.dir.Path(""), err} }

// commit carries out the batch: data first, then the journal, then the names.
// Whenever it stops, the journal describes only content that is on the disk, in
// place or staged for the next run to place.
func (f *Folder) commit() error {
	f.committing.Lock()
	defer f.committing.Unlock()
	f.mu.Lock()
	for _, w := range f.batch {
		f.yieldContestedName(w)
	}
	batch, journalSize, err := f.batch, f.log.Size(), f.err
	f.batch = nil
	f.mu.Unlock()

	var staged []disk.Staged
	for _, w := range batch {
		if w.after != nil {
			staged = append(staged, w.staged)
		}
	}
	if err == nil {
		err = f.dir.Sync(staged)
	}
	if err != nil {
		for _, file := range staged {
			f.dir.Discard(file)
		}
	} else if err = f.log.Flush(journalSize); err == nil {
		return f.apply(batch)
	}
	// The journal is not flushed again, so this only keeps the census true.
	for _, w := range slices.Backward(batch) {
		f.revert(w)
	}
	return f.fail(err)
}

func (f *Folder) fail(err error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil {
		f.err = f.writeError(err)
	}
	return f.err
}

func (f *Folder) apply(batch []*write) error {
	var placed, removed []string
	for _, w := range batch {
		if w.after == nil {
			continue
		}
		if err := f.dir.Place(w.staged, w.after.File); err != nil {
			f.undo(w, err)
		}
		placed = append(placed, w.after.File)
	}
	// A new name must be durable before the old one goes.
	if err := f.dir.SyncNames(placed); err != nil {
		return f.fail(err)
	}
	for _, w := range batch {
		if w.obsoletes() && w.change.Kind != Failed {
			f.retire(w)
			removed = append(removed, w.before.File)
		}
	}
	if err := f.dir.SyncNames(removed); err != nil {
		return f.fail(err)
	}
	for _, w := range batch {
		w.source.report(w.change)
	}
	return nil
}

func (f *Folder) retire(w *write) {
	f.mu.Lock()
	foreign, err := f.removeObsolete(w.before)
	if err == nil || w.after != nil {
		f.releaseName(w.id, filename.Key(w.before.File))
	}
	f.mu.Unlock()
	switch {
	case err != nil && w.after == nil:
		f.undo(w, err)
	case err != nil:
		w.change.Reason = "the old file stays: " + err.Error()
	case foreign && w.after == nil:
		w.change.Kind, w.change.Uncounted = Unchanged, true
		w.change.Reason = "not removed, as someone has put another record in its place"
	}
}

// undo turns a write that the file system refused into that record's failure.
func (f *Folder) undo(w *write, err error) {
	f.dir.Discard(w.staged)
	f.revert(w)
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		err = link.Err
	}
	w.change.Kind, w.change.Err = Failed, fmt.Errorf("cannot change %s: %w", w.change.File, err)
}

// revert gives a write's slot the entry that it had before.
func (f *Folder) revert(w *write) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if w.before == nil {
		f.delete(w.id)
	} else {
		f.put(w.id, w.before)
	}
	if w.after != nil {
		f.releaseName(w.id, filename.Key(w.after.File))
	}
}

// removeObsolete removes the file that old had, unless that could lose
// something. The caller holds f.mu.
func (f *Folder) removeObsolete(old *Entry) (foreign bool, err error) {
	info, err := f.dir.Lstat(old.File)
	if err != nil || info.IsDir() {
		return false, nil
	}
	if successor := f.entry(f.find(old.Source, old.Key)); successor != nil && successor.File != "" {
		if _, err := f.dir.Lstat(successor.File); err != nil {
			return false, nil
		}
	}
	// Where case is ignored, a name that changed only in case is still this file.
	if owner := f.entry(f.names[filename.Key(old.File)]); owner != nil {
		if current, err := f.dir.Lstat(owner.File); err == nil && os.SameFile(info, current) {
			return false, nil
		}
	}
	if !old.matches(info) {
		if record := f.parse(old.File, info); record != nil && record.Identifier != old.Identifier {
			return true, nil
		}
	}
	return false, f.dir.Remove(old.File)
}
