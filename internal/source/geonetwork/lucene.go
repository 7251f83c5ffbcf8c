package geonetwork

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/source/csw"
	"github.com/harvest/harvest/internal/source/paging"
)

// searchLucene lists a catalog of version 2 or 3. Its search takes one box, one
// uuid and one language, so each is a search of its own.
func (s *Site) searchLucene(ctx context.Context, query Query) (Entries, error) {
	if err := s.findLanguages(ctx); err != nil {
		return nil, err
	}
	var searches []Entries
	for _, language := range s.languages {
		for _, criteria := range s.luceneCriteria(query) {
			pages := paging.Offsets[Entry]{Size: pageSize, Ahead: s.pagesAhead(), Fetch: s.lucenePages(language, criteria)}
			first, err := pages.Fetch(ctx, 1, pageSize)
			if err != nil {
				return nil, err
			}
			searches = append(searches, pages.All(ctx, first))
		}
	}
	if len(searches) == 1 {
		return searches[0], nil
	}
	return union(searches), nil
}

// pagesAhead is none for 2.6, where a search closes the index reader of the
// session's last one, even if that is still running.
func (s *Site) pagesAhead() int {
	if s.Version.Before(2, 8, 0) {
		return 0
	}
	return s.client.Workers()
}

// luceneCriteria names nothing that it need not: an unknown parameter becomes a
// criterion that no record meets.
func (s *Site) luceneCriteria(query Query) []url.Values {
	common := url.Values{"sortBy": {"_id"}, "sortOrder": {"reverse"}} // which is ascending
	for name, value := range map[string]string{"any": query.Text, "_id": s.ID} {
		if value != "" {
			common.Set(name, value)
		}
	}
	return withEach(withEach([]url.Values{common}, query.UUIDs, setUUID), query.Boxes, setBox)
}

// withEach returns a copy of every search for each of the options, if there are any.
func withEach[T any](searches []url.Values, options []T, set func(url.Values, T)) (each []url.Values) {
	if len(options) == 0 {
		return searches
	}
	for _, search := range searches {
		for _, option := range options {
			each = append(each, maps.Clone(search))
			set(each[len(each)-1], option)
		}
	}
	return each
}

func setUUID(criteria url.Values, uuid string) { criteria.Set("uuid", uuid) }

func setBox(criteria url.Values, box csw.Box) {
	criteria.Set("relation", "overlaps")
	for name, degrees := range map[string]float64{"westBL": box.West, "southBL": box.South, "eastBL": box.East, "northBL": box.North} {
		criteria.Set(name, strconv.FormatFloat(degrees, 'f', -1, 64))
	}
}

func (s *Site) lucenePages(language string, criteria url.Values) func(context.Context, int, int) (paging.Page[Entry], error) {
	return func(ctx context.Context, start, count int) (paging.Page[Entry], error) {
		return s.lucenePage(ctx, s.ask, s.serviceIn(language, fmt.Sprintf("q?from=%d&to=%d&%s", start, start+count-1, criteria.Encode())))
	}
}

func (s *Site) lucenePage(ctx context.Context, send sender, address string) (page paging.Page[Entry], err error) {
	err = send(ctx, s.request(address, xmlType), func(body []byte) error {
		page, err = parseLucene(body)
		return err
	})
	return page, err
}

func parseLucene(body []byte) (page paging.Page[Entry], err error) {
	const wanted = "search results"
	root, err := reply.Parse(body, wanted, "response")
	if err != nil {
		return page, err
	}
	summary := root.SelectElement("summary")
	if summary == nil {
		return page, reply.Unexpected(body, wanted+" with their total")
	}
	if page.Total, err = strconv.Atoi(summary.SelectAttr("count")); err != nil {
		return page, fmt.Errorf("the search results have the total %.40q", summary.SelectAttr("count"))
	}
	for _, info := range xmlquery.Find(root, "*/*[local-name()='info']") {
		page.Items = append(page.Items, Entry{
			UUID: childText(info, "uuid"), ID: childText(info, "id"),
			Schema: childText(info, "schema"), ChangeDate: childText(info, "changeDate"),
		})
	}
	return page, nil
}

func childText(parent *xmlquery.Node, name string) string {
	for child := parent.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == xmlquery.ElementNode && child.Data == name {
			return strings.TrimSpace(child.InnerText())
		}
	}
	return ""
}

func union(searches []Entries) Entries {
	return func(yield func(Entry, error) bool) {
		seen := digest.Set{}
		for _, entries := range searches {
			for entry, err := range entries {
				if (err != nil || seen.Add(entry.UUID)) && !yield(entry, err) {
					return
				}
			}
		}
	}
}
