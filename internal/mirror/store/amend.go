package store

import "github.com/harvest/harvest/internal/mirror/state"

// Amend changes an entry, perhaps its source and key too, and leaves no trace of
// what it was. Of two entries that become one, that with a file or else the one
// checked last stays. Call it before any change is submitted; loaded is as for [Open].
func (s *Store) Amend(id state.ID, loaded func(state.ID, *state.Entry), change func(*state.Entry)) {
	before := s.Entry(id)
	var after, rival *state.Entry
	to := id
	if before != nil {
		after = before.Clone()
		change(after)
		if to = s.index.Add(after.Source, after.Key); to != id {
			rival = s.Entry(to)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mustCompact = true; before == nil {
		return
	}
	if !rival.HasFile() || after.HasFile() && rival.Checked < after.Checked {
		s.append(to, &line{Entry: *after})
		loaded(to, after)
	}
	if to != id {
		s.append(id, &line{Entry: state.Entry{Source: before.Source, Key: before.Key}, Deleted: true})
		loaded(id, nil)
	}
}
