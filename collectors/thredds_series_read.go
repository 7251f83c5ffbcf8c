package collectors

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unique"

	"golang.org/x/sync/errgroup"

	"github.com/harvest/harvest/internal/memory"
	"github.com/harvest/harvest/internal/record/build"
)

// seriesFile is what it takes to read one file of a series. Its URLs are kept as
// their folders, which many files share, and the name that they end in.
type seriesFile struct {
	folders  unique.Handle[endpoints]
	name     string
	metadata *Metadata
}

func (e *endpoints) urls() []*string {
	return slices.DeleteFunc([]*string{&e.DAP2, &e.DAP4, &e.iso}, func(url *string) bool { return *url == "" })
}

func (e endpoints) String() string { return cmp.Or(e.DAP2, e.DAP4, e.iso) }

func newSeriesFile(at endpoints, metadata *Metadata) seriesFile {
	_, name := path.Split(at.String())
	if slices.ContainsFunc(at.urls(), func(url *string) bool { return !strings.HasSuffix(*url, name) }) {
		name = ""
	}
	for _, url := range at.urls() {
		*url = strings.TrimSuffix(*url, name)
	}
	return seriesFile{unique.Make(at), strings.Clone(name), metadata}
}

func (f seriesFile) endpoints() endpoints {
	at := f.folders.Value()
	for _, url := range at.urls() {
		*url += f.name
	}
	return at
}

func failWith(err error) ObtainFunc {
	return func(context.Context, *Session, Ref, Validators, func([]byte) error) (Validators, error) {
		return Validators{}, err
	}
}

// obtain returns what builds the record of the series. latest are the ways to its last file.
func (s *series) obtain(identifier string, latest []Access) ObtainFunc {
	// Catalogs of several hosts arrive in any order, and the record must not show it.
	slices.SortFunc(s.between, func(a, b seriesFile) int {
		return cmp.Or(strings.Compare(a.folders.Value().String(), b.folders.Value().String()), strings.Compare(a.name, b.name))
	})
	return func(ctx context.Context, session *Session, ref Ref, _ Validators, accept func([]byte) error) (Validators, error) {
		whole, err := s.read(ctx, session)
		if err != nil {
			return Validators{}, err
		}
		links := catalogLinks(s.top.url)
		for _, link := range build.DataLinks(latest) {
			link.Name += ", latest file"
			links = append(links, link)
		}
		entry := build.Entry{Identifier: identifier, ID: ref.ID, Name: ref.Name, Modified: ref.Modified, Metadata: ref.Metadata, Links: links}
		return Validators{}, accept(whole.Record(entry))
	}
}

// read reads the first and the last file, and the others if those two differ.
func (s *series) read(ctx context.Context, session *Session) (*build.Series, error) {
	files := []seriesFile{s.first.seriesFile}
	if s.last != s.first {
		files = append(files, s.last.seriesFile)
	}
	ends, err := readFiles(ctx, session, files)
	if err != nil {
		return nil, err
	}
	whole := &build.Series{Files: len(files) + len(s.between), First: s.first.dataset.Name, Last: s.last.dataset.Name}
	if whole.Add(ends[0]); len(ends) == 1 {
		return whole, nil
	}
	if !build.Alike(ends[0], ends[1]) {
		const filesPerWorker = 32 // bounds the headers in memory
		for part := range slices.Chunk(s.between, filesPerWorker*session.Workers()) {
			contents, err := readFiles(ctx, session, part)
			if err != nil {
				return nil, err
			}
			for _, content := range contents {
				whole.Add(content)
			}
		}
	}
	whole.Add(ends[1])
	return whole, nil
}

func readFiles(ctx context.Context, session *Session, files []seriesFile) ([]build.Content, error) {
	contents := make([]build.Content, len(files))
	reads, ctx := errgroup.WithContext(memory.With(ctx, nil)) // each reply is let go as soon as it is read
	reads.SetLimit(max(session.Workers(), 2))
	for i, file := range files {
		reads.Go(func() (err error) {
			at := file.endpoints()
			if contents[i], err = at.read(ctx, session, file.metadata); err != nil {
				return fmt.Errorf("its file %s: %w", at, err)
			}
			return nil
		})
	}
	return contents, reads.Wait()
}
