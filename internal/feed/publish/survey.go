package publish

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/record/iso"
)

// file is a record's file as it was just before being read.
type file struct {
	name string
	stamp
}

// candidate is a file that may have to be sent. It holds no content, as there
// may be a million.
type candidate struct {
	file     string
	key      digest.Sum // of its identifier
	original bool       // the identifier was published from this file
}

// findings is what a survey learns of the folder.
type findings struct {
	mu         sync.Mutex
	files      int
	candidates []candidate
	// stranger is an unreadable file that was never published under its name,
	// and so may be any record renamed.
	stranger string
}

// survey finds every file's identifier before anything is sent, so that records
// which share one are never sent over each other.
func (r *run) survey(ctx context.Context) (*findings, error) {
	found := &findings{}
	var walkErr error
	files := func(yield func(file) bool) {
		walkErr = disk.Walk(r.dir.FS(), func(name string, info fs.FileInfo) error {
			if !strings.EqualFold(path.Ext(name), ".xml") {
				return nil
			}
			if found.files++; !yield(file{name, stampOf(info)}) {
				return fs.SkipAll
			}
			return nil
		})
	}
	err := inParallel(ctx, runtime.GOMAXPROCS(0), files, func(_ context.Context, f file) error { return r.examine(f, found) })
	if err = cmp.Or(err, walkErr); err != nil {
		return nil, err
	}
	if found.files == 0 {
		r.notice("the folder holds no records (.xml files)")
	}
	return found, nil
}

func (r *run) examine(f file, found *findings) error {
	before, err := r.state.sentFrom(f.name)
	if err != nil {
		return err
	}
	if r.upToDate(before) && before.stamp == f.stamp {
		return r.keep(*before, f)
	}
	data, err := r.read(f)
	if err == nil && r.upToDate(before) && before.Sum == digest.Bytes(data) {
		return r.keep(*before, f)
	}
	var record *iso.Record
	if err == nil {
		record, err = iso.Parse(data, r.target.Network.MaxXMLDepth)
	}
	switch {
	case err != nil:
		r.fail(f.name, "", err)
		if before == nil {
			found.mu.Lock()
			defer found.mu.Unlock()
			found.stranger = f.name
		}
		return nil
	case record.Identifier == "":
		r.fail(f.name, "", errors.New("the record has no identifier, by which a catalog would know it; give it a fileIdentifier"))
		return nil
	}
	return r.nominate(candidate{file: f.name, key: keyOf(record.Identifier)}, found)
}

func (r *run) nominate(c candidate, found *findings) error {
	before, err := r.state.get(c.key)
	if err != nil {
		return err
	}
	r.state.advance(c.key, seen)
	if c.original = before != nil && before.File == c.file; c.original {
		r.state.advance(c.key, held)
	}
	found.mu.Lock()
	defer found.mu.Unlock()
	found.candidates = append(found.candidates, c)
	return nil
}

// upToDate reports whether e needs no sending as long as its content is the same.
func (r *run) upToDate(e *entry) bool {
	return e != nil && !e.Sum.IsZero() && e.sharing == r.target.sharing() && !r.target.Full
}

// keep counts a record as unchanged, and follows it if its file was touched,
// copied or renamed.
func (r *run) keep(e entry, f file) error {
	r.state.advance(keyOf(e.Identifier), settled)
	r.mu.Lock()
	r.report.Unchanged++
	r.mu.Unlock()
	if f == (file{e.File, e.stamp}) {
		return nil
	}
	e.File, e.stamp = f.name, f.stamp
	return r.state.note(e)
}

func (r *run) read(f file) ([]byte, error) {
	if limit := cmp.Or(r.target.Network.MaxRecordSize, fetch.DefaultMaxSize); f.Size > limit {
		return nil, fmt.Errorf("the file is larger than the limit of %d bytes; raise --max-record-size if that is real", limit)
	}
	return r.dir.ReadFile(f.name)
}

// withoutRivals yields the candidates that have a right to their identifier and
// reports the others. Of several files, only the one that it was published from has.
func (r *run) withoutRivals(all []candidate) iter.Seq[candidate] {
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(bytes.Compare(a.key[:], b.key[:]), strings.Compare(a.file, b.file))
	})
	return func(yield func(candidate) bool) {
		for i, c := range all {
			if rival := r.rival(all, i); rival != "" {
				r.failAsShared(c, rival)
			} else if !yield(c) {
				return
			}
		}
	}
}

// rival names a file that keeps sorted[i] from being sent, if there is one.
func (r *run) rival(sorted []candidate, i int) string {
	c := sorted[i]
	if c.original {
		return ""
	}
	e, _ := r.state.get(c.key) // send will meet the same error
	if e != nil && (r.state.standing(c.key) >= held || r.hasFailed(e.File)) {
		return e.File
	}
	for _, other := range sorted[max(i-1, 0):min(i+2, len(sorted))] {
		if other.key == c.key && other.file != c.file {
			return other.file
		}
	}
	return ""
}

func (r *run) failAsShared(c candidate, rival string) {
	loaded, err := r.load(c)
	if err != nil {
		r.fail(c.file, "", err)
		return
	}
	r.fail(c.file, loaded.Identifier, fmt.Errorf("not sent, as %s has the same identifier; give each record its own", rival))
}
