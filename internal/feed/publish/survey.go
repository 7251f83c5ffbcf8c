package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/harvest/harvest/internal/feed/folder"
	"github.com/harvest/harvest/internal/mirror/digest"
)

// candidate is a file that may have to be sent. It holds no content, as there
// may be a million.
type candidate struct {
	file string
	key  digest.Sum // of its identifier
	size int32      // in bytes, up to maxBatchBytes
}

func newCandidate(file, identifier string, size int64) candidate {
	return candidate{file, keyOf(identifier), int32(min(size, maxBatchBytes))}
}

// findings is what a survey learns of the folder.
type findings struct {
	complete   bool // the survey reached its end
	published  int  // records in the state before the run
	files      int
	handedOver int // records that have left, and that another folder holds
	candidates []candidate
	skipped    folder.Skipped // links and unreadable subfolders
	// linked are missing records that turned up behind a link, with the link's path.
	linked map[digest.Sum]string
	// unidentified is an unreadable subfolder, or an unreadable file that was never
	// published under its name. Any missing record may have moved there.
	unidentified string
}

// survey finds every file's identifier before anything is sent, so that records
// which share one are never sent over each other.
func (r *run) survey(ctx context.Context) error {
	r.published, r.skipped, r.linked = len(r.state.records), folder.Skipped{}, map[digest.Sum]string{}
	if err := r.reader.Walk(ctx, r.examine); err != nil {
		return err
	}
	if r.complete = true; r.files == 0 {
		r.notice("the folder holds no records (.xml files)")
	}
	return nil
}

func (r *run) examine(f folder.Entry) error {
	r.mu.Lock()
	if f.IsLink || f.IsFolder {
		r.skipped[f.Name] = true
	} else {
		r.files++
	}
	r.mu.Unlock()
	if f.IsLink {
		return nil
	} else if f.IsFolder {
		r.failUnidentified(f.Name+"/", fmt.Errorf("cannot read the folder: %w", f.Err))
		return nil
	}

	before, err := r.state.sentFrom(f.Name)
	if err != nil {
		return err
	}
	if r.upToDate(before) && before.stamp == stampOf(f) {
		return r.keep(*before, f)
	}
	record, data, err := f.Read()
	switch {
	case err != nil && before == nil:
		r.failUnidentified(f.Name, err)
	case err != nil:
		r.fail(f.Name, "", err)
	case r.upToDate(before) && before.Sum == digest.Bytes(data):
		return r.keep(*before, f)
	case record.Identifier == "":
		r.fail(f.Name, "", errors.New("the record has no identifier, by which a catalog would know it; give it a fileIdentifier"))
	default:
		return r.addCandidate(newCandidate(f.Name, record.Identifier, f.Size))
	}
	return nil
}

func (r *run) failUnidentified(name string, err error) {
	r.fail(name, "", err)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unidentified = name
}

func (r *run) addCandidate(c candidate) error {
	before, err := r.state.get(c.key)
	if r.state.advance(c.key, found); before != nil && before.File == c.file {
		r.state.advance(c.key, inPlace)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.candidates = append(r.candidates, c)
	return err
}

func stampOf(f folder.Entry) stamp { return stamp{f.Size, f.ModTime} }

// upToDate reports whether e needs no sending as long as its content is the same.
func (r *run) upToDate(e *entry) bool {
	return e != nil && !e.Sum.IsZero() && e.sharing == r.target.sharing() && !r.target.Full
}

// keep counts a record as unchanged, and follows it if its file was touched,
// copied or renamed.
func (r *run) keep(e entry, f folder.Entry) error {
	r.state.advance(keyOf(e.Identifier), current)
	r.mu.Lock()
	r.report.Unchanged++
	r.mu.Unlock()
	if r.state.readOnly || e.File == f.Name && e.stamp == stampOf(f) {
		return nil
	}
	e.File, e.stamp = f.Name, stampOf(f)
	return r.state.note(e)
}
