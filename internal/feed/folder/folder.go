// Package folder reads a folder of records for the check, the index and
// publishing, so that they agree on what it holds. It changes nothing.
package folder

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/memory"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/record/iso"
)

// Reader reads the .xml files in a folder and its subfolders.
type Reader struct {
	Path       string
	MaxSize    int64 // of a file, in bytes; zero means fetch.DefaultMaxSize
	MaxDepth   int   // of its elements; zero means the scanner's default
	WithHidden bool  // also visit what is in lost+found or has a leading dot
	// Preview, if set, is a dry run's [disk.Dir.PreviewIn]. The folder is then read as
	// that run would have left it.
	Preview string
}

// Entry is an .xml file, or a subfolder that was not entered.
type Entry struct {
	Name    string // below the folder, with slashes
	Size    int64
	ModTime int64 // Unix nanoseconds

	// IsFolder marks a subfolder that has an Err, or a link that leads to no file.
	// Links to folders are never entered, as they may loop.
	IsFolder bool
	IsLink   bool
	IsHidden bool
	Err      error // why it cannot be read, if that is known without opening it

	reader    *Reader
	previewed bool // it is in the reader's Preview
	buffer    *bytes.Buffer
	claim     *memory.Claim
}

// ErrTooLarge is wrapped by the error for a file over the size limit.
var ErrTooLarge = errors.New("the file is larger than the limit")

// Walk visits each entry once, concurrently and in no order, and stops at the
// first error that visit returns. It opens no file that visit does not read, and
// holds no whole directory, which may have a million names, in memory.
func (r *Reader) Walk(ctx context.Context, visit func(Entry) error) error {
	const batch = 256
	group, ctx := errgroup.WithContext(ctx)
	entries := make(chan Entry, batch)
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() (err error) {
			var buffer bytes.Buffer
			for e := range entries {
				if e.reader, e.buffer = r, &buffer; e.describe() {
					err = visitWithinBudget(e, visit)
				}
				if err != nil || ctx.Err() != nil {
					break
				}
			}
			return cmp.Or(err, context.Cause(ctx))
		})
	}
	var list func(parent Entry) error
	list = func(parent Entry) error {
		dir, err := os.Open(r.path(parent))
		if err != nil {
			return WithoutPath(err)
		}
		defer dir.Close()
		for ctx.Err() == nil {
			children, err := dir.ReadDir(batch)
			if err == io.EOF {
				break
			} else if err != nil {
				return WithoutPath(err)
			}
			for _, child := range children {
				e := Entry{Name: path.Join(parent.Name, child.Name()), IsFolder: child.IsDir(), IsLink: child.Type()&fs.ModeSymlink != 0}
				if e.previewed = parent.previewed; !e.previewed && r.isPreviewed(e.Name) {
					continue
				}
				e.IsHidden = parent.IsHidden || strings.HasPrefix(child.Name(), ".") || child.Name() == "lost+found"
				if e.IsHidden && !r.WithHidden || child.Name() == disk.StateDir {
					continue
				}
				if e.IsFolder {
					e.Err = list(e)
				}
				if e.Err != nil || e.IsLink || !e.IsFolder && isXML(e.Name) {
					select {
					case entries <- e:
					case <-ctx.Done():
					}
				}
			}
		}
		return nil
	}
	err := r.Check()
	for _, root := range r.roots() {
		if err == nil {
			err = r.unreadable(list(root))
		}
	}
	close(entries)
	return cmp.Or(group.Wait(), err)
}

func visitWithinBudget(e Entry, visit func(Entry) error) error {
	const maxReusedBuffer = 4 << 20
	if e.Size > maxReusedBuffer {
		e.buffer = new(bytes.Buffer)
	}
	claim := memory.Files.Claim()
	defer claim.Release()
	return visit(e.Under(claim))
}

// Under returns the entry with a claim, on which Read waits for room in memory.
// The entries of a walk have one.
func (e Entry) Under(claim *memory.Claim) Entry {
	e.claim = claim
	return e
}

// reserve needs no context, as the holders of the room give it up when theirs ends.
func (e Entry) reserve(n int64) {
	if e.claim != nil {
		_ = e.claim.Reserve(context.Background(), n)
	}
}

// Check reports a path that is missing or is no folder.
func (r *Reader) Check() error {
	info, err := os.Stat(r.Path)
	if errors.Is(err, fs.ErrNotExist) && r.Preview != "" {
		info, err = os.Stat(r.Preview)
	}
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder: name the folder that holds the records", r.Path)
	}
	return r.unreadable(WithoutPath(err))
}

func (r *Reader) unreadable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read the folder %s: %w", r.Path, err)
}

// File returns the entry of a file that a walk has named, as it is now.
func (r *Reader) File(name string) Entry {
	e := Entry{Name: name, previewed: r.isPreviewed(name), reader: r, buffer: new(bytes.Buffer)}
	e.describe()
	return e
}

// describe completes e from the disk, and reports whether it is one to visit.
func (e *Entry) describe() bool {
	if e.IsFolder {
		return true
	}
	info, err := os.Stat(e.reader.path(*e))
	switch {
	case err != nil:
		e.Err, e.IsFolder = WithoutPath(err), !isXML(e.Name)
		return e.IsLink || !errors.Is(err, fs.ErrNotExist)
	case e.previewed && info.Size() == 0: // it would be removed
		return false
	case info.IsDir():
		e.IsFolder = true
	case !info.Mode().IsRegular(): // opening a named pipe would wait for a writer
		e.Err = errors.New("not a regular file")
	}
	e.Size, e.ModTime = info.Size(), info.ModTime().UnixNano()
	return e.IsFolder || isXML(e.Name)
}

// Read returns the file's record and its bytes as stored. The bytes come also if
// they are no record. In a walk, both are valid only until visit returns.
func (e Entry) Read() (*iso.Record, []byte, error) {
	limit := cmp.Or(e.reader.MaxSize, fetch.DefaultMaxSize)
	if e.Err != nil {
		return nil, nil, e.Err
	} else if e.Size > limit {
		return nil, nil, fmt.Errorf("%w of %d bytes; raise --max-record-size if that is real", ErrTooLarge, limit)
	}
	file, err := os.Open(e.reader.path(e))
	if err != nil {
		return nil, nil, WithoutPath(err)
	}
	defer file.Close()
	e.reserve(e.Size)
	e.buffer.Reset()
	e.buffer.Grow(int(e.Size) + bytes.MinRead)
	if _, err := e.buffer.ReadFrom(io.LimitReader(file, limit)); err != nil {
		return nil, nil, WithoutPath(err)
	}
	e.reserve(memory.ToEdit(e.buffer.Bytes()))
	record, err := iso.Parse(e.buffer.Bytes(), e.reader.MaxDepth)
	return record, e.buffer.Bytes(), err
}

// Skipped is a set of entries that were not read or entered, by name.
type Skipped map[string]bool

// Covering returns the member that name is or is below, or "".
func (s Skipped) Covering(name string) string {
	for ; len(s) > 0 && name != path.Dir(name); name = path.Dir(name) {
		if s[name] {
			return name
		}
	}
	return ""
}

// path does not clean r.Path, in which ".." may follow a link.
func (r *Reader) path(e Entry) string {
	if e.previewed {
		return filepath.Join(r.Preview, filepath.FromSlash(e.Name))
	}
	return r.Path + "/" + filepath.FromSlash(e.Name)
}

// PreviewPath returns where the content of an entry is if a dry run has made it, or else "".
func (e Entry) PreviewPath() string {
	if !e.previewed {
		return ""
	}
	return e.reader.path(e)
}

func (r *Reader) isPreviewed(name string) bool {
	if r.Preview == "" {
		return false
	}
	info, err := os.Stat(r.path(Entry{Name: name, previewed: true}))
	return err == nil && !info.IsDir()
}

// roots returns the folder and its preview. In a dry run, either may be absent.
func (r *Reader) roots() []Entry {
	if r.Preview == "" {
		return []Entry{{}}
	}
	return slices.DeleteFunc([]Entry{{}, {previewed: true}}, func(root Entry) bool {
		_, err := os.Stat(r.path(root))
		return errors.Is(err, fs.ErrNotExist)
	})
}

func isXML(name string) bool { return strings.EqualFold(path.Ext(name), ".xml") }

// WithoutPath words err for a caller that names the file already.
func WithoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
