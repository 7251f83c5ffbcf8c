package plan

import (
	"slices"

	"github.com/harvest/harvest/internal/mirror/digest"
)

// Census counts one source's files.
type Census struct {
	Files int
	// Own counts those that no other source has.
	Own int
	// MissingID and SharedID count those without an identifier, and those whose
	// identifier another file in the folder has too.
	MissingID, SharedID int
}

// Census counts the files as they stand, by source.
func (p *Plan) Census() map[digest.Sum]Census {
	identifiers := make([]hash, 0, len(p.names))
	for _, id := range p.names {
		identifiers = append(identifiers, p.rows.At(id).identifier)
	}
	slices.Sort(identifiers)
	bySource := map[digest.Sum]Census{}
	for id := range p.index.All {
		r := p.rows.At(id)
		if r.name == 0 {
			continue
		}
		census := bySource[p.index.Source(id)]
		if census.Files++; len(p.sharers(id)) == 0 {
			census.Own++
		}
		if i, _ := slices.BinarySearch(identifiers, r.identifier); r.identifier == 0 {
			census.MissingID++
		} else if i+1 < len(identifiers) && identifiers[i+1] == r.identifier {
			census.SharedID++
		}
		bySource[p.index.Source(id)] = census
	}
	return bySource
}
