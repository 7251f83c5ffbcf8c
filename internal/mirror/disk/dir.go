// Package disk is the project's one path to the output folder. Nothing it does
// can reach outside the folder, and a file appears only whole and synced.
package disk

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gofrs/flock"
)

const (
	// StateDir holds everything in a folder that is not for catalogs.
	StateDir = ".harvest"
	// RunsFile has the last run of each source, and so their names.
	RunsFile = StateDir + "/runs.json"
	// Format is the version of what StateDir holds.
	Format = 2

	stagingDir  = StateDir + "/tmp"
	versionFile = StateDir + "/version"
)

// ErrBusy reports a folder that another run is using.
var ErrBusy = errors.New("another harvest is using this folder; wait for it to finish, or use another folder")

// Dir is an open output folder. Names are relative to it, with forward slashes.
type Dir struct {
	path     string
	root     *os.Root // nil for a read-only folder that does not exist
	staging  *os.Root // nil if read-only
	mover    *mover   // nil if read-only
	preview  *Dir     // see PreviewIn
	lock     *flock.Flock
	staged   atomic.Int64
	upgraded bool
}

// Lock opens a folder for writing, creating it if need be. It fails at once if
// the folder is busy or was written by a newer harvest.
func Lock(path string) (*Dir, error) {
	d := &Dir{path: path}
	if err := d.openForWriting(); err != nil {
		d.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

func (d *Dir) openForWriting() (err error) {
	if err := os.MkdirAll(d.path, 0o777); err != nil {
		return err
	}
	if d.root, err = os.OpenRoot(d.path); err != nil {
		return err
	}
	// The folder is usually served on the web, and the state is not for readers.
	if err := d.root.MkdirAll(stagingDir, 0o700); err != nil {
		return err
	}
	d.lock = flock.New(filepath.Join(d.path, StateDir, "lock"))
	if locked, err := d.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return ErrBusy
	}
	if d.staging, err = d.root.OpenRoot(stagingDir); err != nil {
		return err
	}
	if d.mover, err = newMover(d.root); err != nil {
		return err
	}
	if current, err := d.checkFormat(); current || err != nil {
		return err
	}
	d.upgraded = true
	return d.WriteFile(versionFile, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, Format)
		return err
	})
}

// Upgraded reports whether the folder had an earlier format, or none, until it was locked.
func (d *Dir) Upgraded() bool { return d.upgraded }

// Inspect opens a folder read-only, without waiting for or keeping out other
// runs. A folder that does not exist reads as empty. Writes succeed and do
// nothing, so that a dry run takes the same path as a real one.
func Inspect(path string) (*Dir, error) {
	root, err := os.OpenRoot(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	d := &Dir{path: path, root: root}
	if _, err := d.checkFormat(); err != nil {
		d.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

func (d *Dir) checkFormat() (current bool, err error) {
	text, err := d.ReadFile(versionFile)
	if errors.Is(err, fs.ErrPermission) {
		return false, err
	}
	format, _ := strconv.Atoi(strings.TrimSpace(string(text))) // damage is mended, not refused
	if format > Format {
		return false, fmt.Errorf("its state has format %d, from a newer harvest, and this one reads up to %d; upgrade harvest", format, Format)
	}
	return format == Format, nil
}

// Close unlocks the folder.
func (d *Dir) Close() {
	for _, root := range []*os.Root{d.staging, d.root} {
		if root != nil {
			root.Close()
		}
	}
	if d.mover != nil {
		d.mover.close()
	}
	if d.preview != nil {
		d.preview.Close()
	}
	if d.lock != nil {
		d.lock.Close()
	}
}

// ReadOnly reports whether the folder came from Inspect.
func (d *Dir) ReadOnly() bool { return d.staging == nil }

// Path returns where a file is, for messages and callers.
func (d *Dir) Path(name string) string { return filepath.Join(d.path, filepath.FromSlash(name)) }

// Lstat describes a file without following a link.
func (d *Dir) Lstat(name string) (fs.FileInfo, error) {
	if has, removed := d.previewed(name); has && !removed {
		return d.preview.Lstat(name)
	} else if removed || d.root == nil {
		return nil, fs.ErrNotExist
	}
	return d.root.Lstat(name)
}

// IsEmpty reports whether the folder is known to hold nothing but its state.
func (d *Dir) IsEmpty() bool {
	dir, err := os.Open(d.path)
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(2) // after an error there are too few
	return len(names) == 1 && names[0] == StateDir
}

// ReadFile returns a file's content.
func (d *Dir) ReadFile(name string) ([]byte, error) {
	if has, removed := d.previewed(name); has && !removed {
		return d.preview.ReadFile(name)
	} else if removed || d.root == nil {
		return nil, fs.ErrNotExist
	}
	return d.root.ReadFile(name)
}

// FS returns the folder's files, for walking them.
func (d *Dir) FS() fs.FS {
	if d.root == nil {
		return embed.FS{} // empty
	}
	return d.root.FS()
}

// OpenState opens a file of StateDir to read and, unless the folder is
// read-only, to create and write.
func (d *Dir) OpenState(name string) (*os.File, error) {
	switch name = StateDir + "/" + name; {
	case d.root == nil:
		return nil, fs.ErrNotExist
	case d.ReadOnly():
		return d.root.Open(name)
	}
	return d.root.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o666)
}

// Rename gives a file another name in the same subfolder.
func (d *Dir) Rename(from, to string) error { return d.root.Rename(from, to) }

// Remove deletes a file, and the subfolders that this leaves empty.
func (d *Dir) Remove(name string) error {
	if d.ReadOnly() {
		return d.previewRemoval(name)
	}
	if err := d.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		if info, err := d.root.Lstat(parent); err != nil || !info.IsDir() || d.root.Remove(parent) != nil {
			break
		}
	}
	return nil
}
