package check

import (
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/store"
)

// addOrigins gives the files of a harvested folder their source and URL. files is
// in the order of paths.
func addOrigins(dir string, files []File) {
	for origin := range store.Origins(dir) {
		at, found := slices.BinarySearchFunc(files, origin.File, func(f File, path string) int { return strings.Compare(f.Path, path) })
		if !found {
			continue
		}
		// Of sources that share a file, the first by name is shown.
		if f := &files[at]; f.Source == "" || origin.Source != "" && origin.Source < f.Source {
			f.Source, f.URL = origin.Source, fetch.Redact(origin.URL)
		}
	}
}
