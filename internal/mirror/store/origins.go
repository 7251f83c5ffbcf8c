package store

import (
	"encoding/json"
	"iter"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/journal"
	"github.com/harvest/harvest/internal/mirror/state"
)

// Origin says where a file came from.
type Origin struct {
	File   string
	Source string // the source's name, if a run of it is remembered
	URL    string
}

// Origins ranges over a folder's files, once for each source that has one. It
// takes no lock and changes nothing, so it can be used during a harvest. What is
// missing from the state, or cannot be read, is left out.
func Origins(path string) iter.Seq[Origin] {
	return func(yield func(Origin) bool) {
		dir, err := disk.Inspect(path)
		if err != nil {
			return
		}
		defer dir.Close()
		index := state.NewIndex()
		var lines state.Table[journal.Position]
		log, err := journal.Open(dir, journalName, func(at journal.Position, l *line) {
			if l.Deleted || l.Released || !l.HasFile() {
				at = journal.Position{}
			}
			if !l.Obsolete {
				*lines.At(index.Add(l.Source, l.Key)) = at
			}
		})
		if err != nil {
			return
		}
		defer log.Close()
		names := sourceNames(dir)
		for id := range index.All {
			if at := *lines.At(id); at.Size > 0 {
				if l, err := log.Read(at); err == nil && !yield(Origin{l.Name, names[l.Source], l.URL}) {
					return
				}
			}
		}
	}
}

// sourceNames undoes the hashes that entries have for their sources.
func sourceNames(dir *disk.Dir) map[digest.Sum]string {
	var runs []struct{ Source string }
	if data, err := dir.ReadFile(disk.RunsFile); err != nil || json.Unmarshal(data, &runs) != nil {
		return nil
	}
	names := map[digest.Sum]string{}
	for _, run := range runs {
		names[state.SourceID(run.Source)] = run.Source
	}
	return names
}
