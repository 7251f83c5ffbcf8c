package folder

import (
	"slices"

	"github.com/harvest/harvest/internal/mirror/digest"
)

// Census counts one source's files.
type Census struct {
	Files int
	// MissingID and SharedID count those without an identifier, and those whose
	// identifier another file in the folder has too.
	MissingID, SharedID int
}

// Census counts the files as they stand, by source ID.
func (f *Folder) Census() map[digest.Sum]Census {
	f.mu.Lock()
	defer f.mu.Unlock()
	identifiers := make([]uint64, 0, f.count)
	for _, s := range f.all {
		identifiers = append(identifiers, s.identifier)
	}
	slices.Sort(identifiers)
	bySource := map[digest.Sum]Census{}
	for _, s := range f.all {
		if s.name.IsZero() {
			continue
		}
		census := bySource[s.source]
		census.Files++
		if i, _ := slices.BinarySearch(identifiers, s.identifier); s.identifier == 0 {
			census.MissingID++
		} else if i+1 < len(identifiers) && identifiers[i+1] == s.identifier {
			census.SharedID++
		}
		bySource[s.source] = census
	}
	return bySource
}

// Overlaps reports which other sources have an entry for a record that this one
// has listed.
func (s *Source) Overlaps() map[digest.Sum]bool {
	f, others := s.f, map[digest.Sum]bool{}
	f.mu.Lock()
	defer f.mu.Unlock()
	for id, slot := range f.all {
		if slot.source != s.id || slot.marks&listed == 0 {
			continue
		}
		for _, other := range f.sameRecord(id) {
			if other.at.Size > 0 {
				others[other.source] = true
			}
		}
	}
	return others
}
