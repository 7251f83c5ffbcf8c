package store

import (
	"path"
	"strings"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/filename"
)

// recover finishes an interrupted commit. It places the staged files that the
// journal describes, deletes the others, and removes the obsolete files.
func (s *Store) recover(obsolete []*line) error {
	leftovers, err := s.dir.Leftovers()
	if err != nil {
		return err
	}
	var touched []string
	for _, staged := range leftovers {
		if name := s.destination(staged); name != "" && s.dir.Place(staged, name) == nil {
			touched = append(touched, name)
		} else {
			s.dir.Discard(staged)
		}
	}
	inUse := s.namesInUse(obsolete)
	for _, l := range obsolete {
		successor := s.Entry(s.index.Find(l.Source, l.Key))
		_ = s.remove(l.Name, successor, inUse[filename.Key(l.Name)]) // a file that stays is no longer ours
		touched = append(touched, l.Name)
	}
	return s.dir.SyncNames(touched)
}

// destination returns the name under which the journal describes a staged file,
// or "". The file's own name starts with its record's key.
func (s *Store) destination(staged disk.Staged) string {
	var key digest.Sum
	label, _, _ := strings.Cut(path.Base(staged.Name), ".")
	if key.UnmarshalText([]byte(label)) != nil {
		return ""
	}
	for id := range s.index.WithKey(key) {
		if entry := s.Entry(id); entry.HasFile() {
			file := entry.File
			file.Name = staged.Name
			if info, err := s.dir.Lstat(file.Name); err == nil && Untouched(file, info) && s.Read(file) != nil {
				return entry.Name
			}
		}
	}
	return ""
}

// namesInUse returns the names that entries have in place of the obsolete
// ones, by [filename.Key].
func (s *Store) namesInUse(obsolete []*line) map[digest.Sum]string {
	if len(obsolete) == 0 {
		return nil
	}
	names := map[digest.Sum]string{}
	for _, l := range obsolete {
		names[filename.Key(l.Name)] = ""
	}
	for id := range s.index.All {
		if entry := s.Entry(id); entry.HasFile() {
			if _, asked := names[filename.Key(entry.Name)]; asked {
				names[filename.Key(entry.Name)] = entry.Name
			}
		}
	}
	return names
}
