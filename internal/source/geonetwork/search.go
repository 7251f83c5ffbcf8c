package geonetwork

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/source/csw"
)

// pageSize is asked of both searches. An entry is a few hundred bytes.
const pageSize = 1000

// Query narrows a search. The zero value matches every record.
type Query struct {
	UUIDs []string // one must be the record's
	Text  string
	Boxes []csw.Box // one must be touched
}

// Entry is what a search tells of a record.
type Entry struct {
	UUID, ID   string
	Schema     string
	ChangeDate string // as the server wrote it
	Title      string // from 4.0 on

	template, draft bool
	sortValues      json.RawMessage
}

// Identity keeps a working copy apart from the record whose uuid it shares.
func (e Entry) Identity() digest.Sum { return digest.Strings(e.UUID, fmt.Sprint(e.draft)) }

// Entries is a listing. It is complete exactly when it yields no error.
type Entries = iter.Seq2[Entry, error]

// ErrBlocked says that the native search is closed or absent.
var ErrBlocked = errors.New("the catalog's search is blocked")

// Search asks for the first page of the catalog, or of the one record that the
// Location names, and returns all entries but templates and working copies.
// If the version was unknown, the search that answers settles its generation.
func (s *Site) Search(ctx context.Context, query Query) (Entries, error) {
	if s.UUID != "" {
		query.UUIDs = []string{s.UUID}
	}
	var entries Entries
	var err error
	unknown := !s.Version.Known()
	if !s.Version.Before(4, 0, 0) {
		if entries, err = s.searchElastic(ctx, query); unknown && err == nil {
			s.Version.Major = 4
		}
	}
	if unknown && (csw.Blocked(err) || csw.Refused(err)) || s.Version.Before(4, 0, 0) {
		entries, err = s.searchLucene(ctx, query)
	}
	switch {
	case err == nil:
		return s.published(entries), nil
	case csw.Blocked(err) && !s.badLogin(err), unknown && csw.Refused(err) && !errors.Is(err, errNoPortal):
		return nil, fmt.Errorf("%w (%w)", ErrBlocked, err)
	}
	return nil, err
}

// published checks again what the server was asked to filter by, as versions
// differ in which criteria they ignore.
func (s *Site) published(entries Entries) Entries {
	return func(yield func(Entry, error) bool) {
		for e, err := range entries {
			unwanted := e.template || e.draft || s.UUID != "" && e.UUID != s.UUID || s.ID != "" && e.ID != s.ID
			if err == nil && e.UUID == "" {
				err = fmt.Errorf("the record with the id %q is listed without a uuid", e.ID)
			}
			if (err != nil || !unwanted) && !yield(e, err) {
				return
			}
		}
	}
}
