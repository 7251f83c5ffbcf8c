package geonetwork

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/source/csw"
	"github.com/harvest/harvest/internal/source/paging"
)

// searchElastic lists a catalog of version 4. Going on from the last uuid
// escapes the window that limits offsets.
func (s *Site) searchElastic(ctx context.Context, query Query) (Entries, error) {
	next := func(ctx context.Context, last Entry) (page paging.Page[Entry], err error) {
		req := s.post(s.API("search/records/_search"), jsonType, s.elasticRequest(query, last.sortValues))
		err = s.ask(ctx, req, func(body []byte) error {
			page, err = parseElastic(body)
			return err
		})
		return page, err
	}
	first, err := next(ctx, Entry{})
	return paging.After(ctx, first, next), err
}

// elasticRequest always has a query whose filter is an array. Without a query
// the server forgets its privileges, and anything but an array it replaces.
func (s *Site) elasticRequest(query Query, after json.RawMessage) []byte {
	filters := []string{`{"term":{"isTemplate":"n"}}`}
	if len(query.UUIDs) > 0 {
		filters = append(filters, fmt.Sprintf(`{"terms":{"uuid":%s}}`, quote(query.UUIDs)))
	}
	if s.ID != "" {
		filters = append(filters, fmt.Sprintf(`{"term":{"id":%s}}`, quote(s.ID)))
	}
	if query.Text != "" { // the field is any in 4.0, and one for each language later
		filters = append(filters, fmt.Sprintf(`{"multi_match":{"query":%s,"fields":["any","any.*"],"operator":"and"}}`, quote(query.Text)))
	}
	var shapes []string
	for _, b := range query.Boxes {
		shapes = append(shapes, fmt.Sprintf(
			`{"geo_shape":{"geom":{"shape":{"type":"envelope","coordinates":[[%g,%g],[%g,%g]]},"relation":"intersects"}}}`,
			b.West, b.North, b.East, b.South))
	}
	if len(shapes) > 1 {
		shapes = []string{`{"bool":{"minimum_should_match":1,"should":[` + strings.Join(shapes, ",") + `]}}`}
	}
	body := fmt.Appendf(nil, `{"size":%d,"track_total_hits":true,"sort":[{"uuid":"asc"}],"query":{"bool":{"filter":[%s]}},`+
		`"_source":{"includes":["uuid","id","documentStandard","changeDate","isTemplate","draft","resourceTitleObject"]}`,
		pageSize, strings.Join(append(filters, shapes...), ","))
	if after != nil {
		body = fmt.Appendf(body, `,"search_after":%s`, after)
	}
	return append(body, '}')
}

func quote[T string | []string](text T) []byte {
	quoted, _ := json.Marshal(text) // every string has a JSON form
	return quoted
}

type elasticReply struct {
	TimedOut bool                 `json:"timed_out"`
	Shards   struct{ Failed int } `json:"_shards"`
	Hits     struct {
		Total *struct {
			Value    int
			Relation string
		}
		Hits []struct {
			ID     string `json:"_id"`
			Sort   json.RawMessage
			Source struct {
				UUID, DocumentStandard, ChangeDate, IsTemplate, Draft field[string]

				ID    field[json.Number]
				Title field[struct{ Default string }] `json:"resourceTitleObject"`
			} `json:"_source"`
		}
	}
}

// field is a value, or the first of an array: a field indexed twice becomes one.
type field[T any] struct{ value T }

// UnmarshalJSON leaves a value of another type empty, so that one badly indexed
// record does not cost the whole listing.
func (f *field[T]) UnmarshalJSON(data []byte) error {
	var values []T
	if data[0] != '[' {
		_ = json.Unmarshal(data, &f.value)
	} else if json.Unmarshal(data, &values) == nil && len(values) > 0 {
		f.value = values[0]
	}
	return nil
}

func parseElastic(body []byte) (page paging.Page[Entry], err error) {
	const wanted = "search results"
	var found elasticReply
	switch err := decodeJSON(body, wanted, &found); {
	case err != nil:
		return page, err
	case found.Hits.Total == nil:
		return page, reply.Unexpected(body, wanted)
	case found.TimedOut || found.Shards.Failed > 0:
		return page, csw.Retryable(errors.New("the catalog's index answered only in part; try again later"))
	}
	page.Total, page.Uncounted = found.Hits.Total.Value, found.Hits.Total.Relation == "gte"
	for _, hit := range found.Hits.Hits {
		source := hit.Source
		page.Items = append(page.Items, Entry{
			UUID: cmp.Or(source.UUID.value, hit.ID), ID: source.ID.value.String(), Schema: source.DocumentStandard.value,
			ChangeDate: source.ChangeDate.value, Title: source.Title.value.Default,
			template: cmp.Or(source.IsTemplate.value, "n") != "n", draft: source.Draft.value == "y", sortValues: hit.Sort,
		})
	}
	return page, nil
}
