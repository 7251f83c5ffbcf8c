package folder

import "fmt"

// Inherit makes the files of the named source this one's, and ends that source.
// Call it when every source of the run is known, before any of them lists.
func (s *Source) Inherit(name string) error {
	f, former := s.f, SourceID(name)
	if f.sources[former] != nil {
		return fmt.Errorf("cannot replace the source %q, as it is part of this run", name)
	}
	f.mu.Lock()
	for id, slot := range f.all {
		if slot.source != former {
			continue
		}
		theirs := f.entry(id)
		if theirs == nil || theirs.File == "" {
			f.delete(id)
			continue
		}
		heir := f.findOrAdd(s.id, slot.key)
		if own := f.entry(heir); own != nil && own.File != "" && !f.isAbsent(own.File) {
			s.enqueueRemoval(id, theirs, "this source has the same record")
			if own.Wanted == theirs.File {
				f.lose(theirs.File, heir) // so that it gets the name when the run settles
			}
			continue
		}
		before := f.slot(heir).name
		f.delete(id)
		theirs.Source = s.id
		f.put(heir, theirs)
		f.releaseName(heir, before)
	}
	f.mu.Unlock()
	return f.commit()
}
