package folder

import (
	"errors"
	"io/fs"

	"github.com/harvest/harvest/internal/record/iso"
)

// examine looks at a name that no source owns. If a file there is the offered
// record, in whatever version, it is returned.
func (f *Folder) examine(name string, o *Offer) (same *iso.Record, free bool, err error) {
	info, err := f.dir.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, true, nil
	} else if err != nil {
		return nil, false, err
	}
	found := f.parse(name, info)
	switch {
	case found == nil:
	case found.Identifier != "" && (found.Identifier == o.Identifier || found.Identifier == o.Record.Identifier),
		found.Identifier == "" && o.Identifier == "" && (found.Title == "" || found.Title == o.Record.Title):
		if int64(len(found.Bytes)) != info.Size() { // in another encoding, so not to be kept as it is
			found.Bytes = nil
		}
		return found, false, nil
	}
	return nil, false, nil
}

// holdsContent reports whether the file found needs no rewriting.
func (p placement) holdsContent(o *Offer) bool {
	record := o.Record
	if o.Stamp && p.found.DateStamp != "" {
		if restamped, err := record.WithDateStamp(p.found.DateStamp); err == nil {
			record = restamped
		}
	}
	return p.found.Bytes != nil && p.found.Fingerprint(o.Volatile) == record.Fingerprint(o.Volatile)
}

// parse returns the record in a file, or nil if there is none.
func (f *Folder) parse(name string, info fs.FileInfo) *iso.Record {
	const largest = 1 << 30
	if !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	data, err := f.dir.ReadFile(name)
	if err != nil {
		return nil
	}
	record, _ := iso.Parse(data, 0)
	return record
}
