package disk

import "time"

// PreviewIn has a read-only folder keep its would-be files in another, at path. That
// gets each file that is placed, and an empty one for each that is removed.
// [Dir.Lstat] and [Dir.ReadFile] then show the folder as it would be. State stays unwritten.
func (d *Dir) PreviewIn(path string) (err error) {
	d.preview, err = Lock(path)
	return err
}

// previewed reports whether the preview has the last word on a file, and whether that is its removal.
func (d *Dir) previewed(name string) (has, removed bool) {
	if d.preview == nil {
		return false, false
	}
	info, err := d.preview.Lstat(name)
	has = err == nil && !info.IsDir()
	return has, has && info.Size() == 0
}

func (d *Dir) previewRemoval(name string) error {
	if d.preview == nil {
		return nil
	}
	empty, err := d.preview.Stage("removed", nil, time.Time{})
	if err != nil {
		return err
	}
	return d.preview.Place(empty, name)
}
