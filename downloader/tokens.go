package downloader

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/changelog"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/state"
)

// Format 1 kept the tokens in URLs' queries: in the URLs themselves, in the names
// of sources, and in the keys of a list's records. This file migrates them.

// nameWithoutTokens returns what a source of format 1 is called today.
func nameWithoutTokens(former string) string {
	words := strings.Split(former, " ")
	for i, word := range words {
		// Without a query, the name of a THREDDS source lacks these endings.
		if words[i] = fetch.WithoutTokens(word); words[i] != word && words[0] == "thredds" {
			words[i] = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(words[i], "catalog.xml"), "/"), "/catalog")
		}
	}
	return strings.Join(words, " ")
}

// tokenMigration finds the entries to migrate while a folder is being opened.
type tokenMigration struct {
	renamed map[digest.Sum]digest.Sum // sources
	ids     []state.ID
}

func (m *tokenMigration) examine(id state.ID, e *state.Entry) {
	if e != nil && (!m.renamed[e.Source].IsZero() || fetch.WithoutTokens(e.URL) != e.URL) {
		m.ids = append(m.ids, id)
	}
}

func (m *tokenMigration) apply(f *folder) error {
	if len(m.ids) == 0 && len(m.renamed) == 0 && !f.dir.Upgraded() {
		return nil
	}
	// Where only a token tells the URLs of a list apart, it is still part of their keys.
	type record struct{ source, key digest.Sum }
	formerKeys, ambiguous := map[record]digest.Sum{}, map[record]bool{}
	for _, id := range m.ids {
		if e := f.Entry(id); e != nil {
			now := record{e.Source, keyWithoutTokens(e)}
			formerKeys[now] = cmp.Or(formerKeys[now], e.Key)
			ambiguous[now] = ambiguous[now] || formerKeys[now] != e.Key
		}
	}
	for _, id := range m.ids {
		f.store.Amend(id, f.plan.Load, func(e *state.Entry) {
			if key := keyWithoutTokens(e); !ambiguous[record{e.Source, key}] {
				e.Key = key
			}
			e.Source, e.URL = cmp.Or(m.renamed[e.Source], e.Source), fetch.WithoutTokens(e.URL)
		})
	}
	return changelog.Rewrite(f.dir, func(line *changelog.Line) bool {
		line.Source, line.URL, line.Reason = nameWithoutTokens(line.Source), fetch.WithoutTokens(line.URL), fetch.WithoutTokens(line.Reason)
		return true
	})
}

func keyWithoutTokens(e *state.Entry) digest.Sum {
	keyOf := func(u *url.URL) digest.Sum {
		return digest.Strings(fetch.HostName(u) + u.Path + strings.TrimSuffix("?"+u.RawQuery, "?"))
	}
	if u, err := url.Parse(e.URL); err == nil && keyOf(u) == e.Key {
		return keyOf(fetch.Bare(u))
	}
	return e.Key
}

// dropTokens migrates the last runs, and returns the sources that it renames.
// Each token made a source of its own, so several may become one.
func (h *history) dropTokens() (renamed map[digest.Sum]digest.Sum) {
	renamed = map[digest.Sum]digest.Sum{}
	former := h.runs
	h.runs = nil
	for _, r := range former {
		if name := nameWithoutTokens(r.Source); name != r.Source {
			renamed[state.SourceID(r.Source)], r.Source = state.SourceID(name), name
		}
		r.Reason = fetch.WithoutTokens(r.Reason)
		for _, texts := range [][]string{r.Problems, r.Notices} {
			for i, text := range texts {
				texts[i] = fetch.WithoutTokens(text)
			}
		}
		for _, group := range r.Failures {
			for i, failure := range group.First {
				group.First[i].URL, group.First[i].Cause = fetch.WithoutTokens(failure.URL), fetch.WithoutTokens(failure.Cause)
			}
		}
		if other := h.last(r.Source); other.Source == "" {
			h.runs = append(h.runs, r)
		} else if other.Started.Before(r.Started) {
			*other = *r
		}
	}
	return renamed
}
