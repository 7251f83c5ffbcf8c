package csw

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/source/paging"
)

// Search is a GetRecords query that the server has accepted.
type Search struct {
	client   *Client
	filter   Filter
	pageSize int
	dialect  dialect
	first    Page
}

// Search asks for the first page. If the server refuses, it finds out whether
// that is because of the wording or of one of the records.
func (c *Client) Search(ctx context.Context, filter Filter, pageSize int) (*Search, error) {
	s := &Search{client: c, filter: filter, pageSize: pageSize}
	var err error
	if s.first, err = s.page(ctx, 1, pageSize); !turnedDown(err) {
		return s, err
	}
	total, err := s.negotiate(ctx, err)
	if err != nil {
		return nil, err
	}
	if s.dialect != (dialect{}) {
		if s.first, err = s.page(ctx, 1, pageSize); !turnedDown(err) {
			return s, err
		}
	}
	s.first = Page{Total: total} // paging narrows down to the record at fault
	return s, nil
}

// Sorted reports whether the server agreed to sort by identifier.
func (s *Search) Sorted() bool { return !s.dialect.unsorted }

// All yields each result once and in order, with an error for whatever is
// missing. It never trusts nextRecord, which few servers get right. It asks for
// none of the first skip positions again.
func (s *Search) All(ctx context.Context, skip int) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		seen := digest.Set{}
		pages := paging.Offsets[Result]{
			Size: s.pageSize, Skip: skip, Fit: s.client.Fit, Ahead: s.client.HTTP.Workers(), Fetch: s.page,
			Divisible: func(err error) bool { return Refused(err) && !Blocked(err) },
			Beyond: func(ctx context.Context, start int) (Page, error) {
				page, err := s.beyond(ctx, start)
				// Some servers answer with a page that they have sent before, stamped anew.
				if page.Total < start && !slices.ContainsFunc(page.Items, func(r Result) bool { return seen.Add(r.ID) }) {
					page.Items = nil
				}
				return page, err
			},
		}
		for result, err := range pages.All(ctx, s.first) {
			seen.Add(result.ID)
			if result.Err != nil {
				err = fmt.Errorf("record %d of the listing: %w", result.Position, result.Err)
			}
			if !yield(result, err) {
				return
			}
		}
	}
}

// Up to 4.2.0, GeoNetwork 4 neither counts nor pages beyond geoNetworkCountCap.
const geoNetworkCountCap = 10_000

// beyond asks for the page after the last record that the server has counted. Many
// refuse that, which must be told from a bad record there and from an outage.
func (s *Search) beyond(ctx context.Context, start int) (Page, error) {
	page, err := s.page(ctx, start, s.pageSize)
	if !turnedDown(err) {
		return page, err
	}
	if !positionText.MatchString(err.Error()) {
		if total, err := s.client.count(ctx, s.query(start, 1)); err == nil {
			return Page{Total: total}, nil
		}
		if _, err := s.client.count(ctx, s.query(1, 1)); err != nil {
			return Page{}, err
		}
	}
	if start-1 == geoNetworkCountCap {
		return Page{}, errors.New("the server counts exactly 10,000 and refuses to go on, as the CSW of GeoNetwork 4.0 to 4.2.0 does " +
			"however many there are; harvest geonetwork lists them all, if the catalog's own search is open")
	}
	return Page{Total: start - 1}, nil
}

// RecordURL is [Client.RecordURL] in the words that the server has accepted.
func (s *Search) RecordURL(id string) string { return s.client.recordURL(id, s.dialect) }

// PositionURL returns a URL whose reply holds just the record at that position.
func (s *Search) PositionURL(position int) string {
	return withQuery(s.client.address(searchByGET), s.query(position, 1).parameters())
}

// page asks for as many of the wanted records as fit into a reply.
func (s *Search) page(ctx context.Context, start, wanted int) (Page, error) {
	count := wanted
	page, err := s.client.getRecords(ctx, s.query(start, count))
	for errors.Is(err, ErrTooMany) {
		count = min(count/2, s.client.Fit())
		page, err = s.client.getRecords(ctx, s.query(start, count))
	}
	page.Narrowed = count < wanted && len(page.Items) == count
	// A record that cannot be converted fills its position, which takes the total
	// from an earlier reply.
	if result, ok := leftOut(err); ok && count == 1 && s.first.Total > 0 {
		page, err = Page{Total: s.first.Total, Items: []Result{result}}, nil
	}
	for i := range page.Items {
		page.Items[i].Position = start + i
	}
	if s.client.WantsOriginals {
		s.client.restoreOriginals(ctx, page.Items)
	}
	return page, err
}

func (s *Search) query(start, count int) getRecords {
	return getRecords{dialect: s.dialect, filter: s.filter, schema: s.client.Schema, resultType: "results", start: start, count: count}
}
