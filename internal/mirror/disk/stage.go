package disk

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// plainFile means nothing for a regular file, and spares the four system calls by
// which package os would set that mode and take it back.
const plainFile = syscall.O_NONBLOCK

// Staged is a file that is written but not yet in its place.
type Staged struct {
	// Name is relative to the folder. It starts with the label given to Stage
	// and never ends in .xml.
	Name    string
	ModTime time.Time
}

// Stage writes data to a new staged file, without syncing it. A modTime that
// is not zero is given to the file.
func (d *Dir) Stage(label string, data []byte, modTime time.Time) (Staged, error) {
	if d.preview != nil {
		return d.preview.Stage(label, data, modTime)
	}
	return d.stage(label, func(file *os.File, name string) error {
		if _, err := file.Write(data); err != nil || modTime.IsZero() {
			return err
		}
		return d.staging.Chtimes(name, time.Time{}, modTime)
	})
}

func (d *Dir) stage(label string, fill func(file *os.File, name string) error) (Staged, error) {
	if d.ReadOnly() {
		return Staged{}, nil
	}
	var name string
	var file *os.File
	err := fs.ErrExist
	for errors.Is(err, fs.ErrExist) { // a killed run may have left the name
		name = label + "." + strconv.FormatInt(d.staged.Add(1), 10)
		file, err = d.staging.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|plainFile, 0o666)
	}
	if err != nil {
		return Staged{}, err
	}
	staged := Staged{Name: stagingDir + "/" + name}
	err = fill(file, name)
	info, statErr := file.Stat()
	if err := errors.Join(err, statErr, file.Close()); err != nil {
		d.Discard(staged)
		return Staged{}, err
	}
	staged.ModTime = info.ModTime()
	return staged, nil
}

// Discard deletes a staged file. One that stays is cleared by a later run.
func (d *Dir) Discard(staged Staged) {
	if d.preview != nil {
		d.preview.Discard(staged)
	} else if staged.Name != "" {
		_ = d.root.Remove(staged.Name)
	}
}

// Leftovers lists the files that an earlier run staged and did not place.
func (d *Dir) Leftovers() ([]Staged, error) {
	if d.ReadOnly() {
		return nil, nil
	}
	dir, err := d.staging.Open(".")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0) // no more than the names, as there may be a million
	staged := make([]Staged, len(names))
	for i, name := range names {
		staged[i].Name = stagingDir + "/" + name
	}
	return staged, err
}

// Sync brings staged files to the disk.
func (d *Dir) Sync(files []Staged) error {
	if d.ReadOnly() {
		return nil
	}
	if synced, err := d.syncFileSystem(len(files)); synced {
		return err
	}
	var group errgroup.Group
	group.SetLimit(16) // the file system merges syncs that wait together
	for _, staged := range files {
		group.Go(func() error { return d.sync(staged.Name, os.O_WRONLY) })
	}
	return group.Wait()
}

// Place renames a synced staged file to name, replacing what is there.
func (d *Dir) Place(staged Staged, name string) error {
	if d.preview != nil && staged.Name != "" {
		return d.preview.Place(staged, name)
	} else if d.ReadOnly() {
		return nil
	}
	err := d.mover.move(staged, name)
	if errors.Is(err, fs.ErrNotExist) {
		if err = d.root.MkdirAll(path.Dir(name), 0o777); err == nil {
			err = d.mover.move(staged, name)
		}
	}
	return err
}

// SyncNames makes it durable that the named files were placed or removed.
func (d *Dir) SyncNames(names []string) error {
	if d.ReadOnly() || runtime.GOOS == "windows" { // Windows cannot sync a folder, and journals renames itself
		return nil
	}
	parents := map[string]bool{}
	for _, name := range names {
		for parent := path.Dir(name); !parents[parent]; parent = path.Dir(parent) {
			parents[parent] = true
		}
	}
	if synced, err := d.syncFileSystem(len(parents)); synced {
		return err
	}
	for parent := range parents {
		// Some network file systems cannot sync a folder; the files themselves are safe.
		if err := d.sync(parent, os.O_RDONLY); err != nil && !errors.Is(err, fs.ErrNotExist) && !cannotSync(err) {
			return err
		}
	}
	return nil
}

func cannotSync(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL)
}

func (d *Dir) sync(name string, flag int) error {
	file, err := d.root.OpenFile(name, flag|plainFile, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// WriteFile replaces one file atomically and durably with what write produces.
func (d *Dir) WriteFile(name string, write func(io.Writer) error) error {
	staged, err := d.stage("file", func(file *os.File, _ string) error {
		buffered := bufio.NewWriterSize(file, 64<<10)
		if err := write(buffered); err != nil {
			return err
		}
		if err := buffered.Flush(); err != nil {
			return err
		}
		return file.Sync()
	})
	if err != nil {
		return err
	}
	if err := d.Place(staged, name); err != nil {
		d.Discard(staged)
		return err
	}
	return d.SyncNames([]string{name})
}
