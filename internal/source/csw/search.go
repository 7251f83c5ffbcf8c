package csw

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/source/paging"
)

// Search is a GetRecords query that the server has accepted.
type Search struct {
	client   *Client
	filter   Filter
	pageSize int
	style    queryStyle
	first    Page
}

// queryStyle is how a GetRecords is sent. The zero value is a sorted POST.
type queryStyle struct{ get, unsorted bool }

// stylesAfter returns, best first, those that are worth trying once a sorted
// POST has failed with err.
func stylesAfter(err error) []queryStyle {
	byGET := []queryStyle{{get: true}, {get: true, unsorted: true}}
	switch {
	case Blocked(err):
		return byGET
	case Refused(err) && !errors.Is(err, errSchema):
		return append([]queryStyle{{}, {unsorted: true}}, byGET...)
	}
	return nil
}

// Search asks for the first page. If the server refuses, it finds out whether
// that is because of the sort, the POST or one of the records.
func (c *Client) Search(ctx context.Context, filter Filter, pageSize int) (*Search, error) {
	s := &Search{client: c, filter: filter, pageSize: pageSize}
	var refused error
	if s.first, refused = s.page(ctx, 1, pageSize); refused == nil {
		return s, nil
	}
	for _, s.style = range stylesAfter(refused) {
		total, err := s.count(ctx)
		if err == nil {
			return s, s.restart(ctx, total)
		}
		if !Refused(err) && !Blocked(err) {
			return nil, err
		}
	}
	return nil, refused
}

// count asks for the total in a way that no bad record can make fail: GeoNetwork
// converts records even to count them, and can give them all as Dublin Core.
func (s *Search) count(ctx context.Context) (int, error) {
	query := s.query(1, 1)
	query.schema, query.resultType = Namespace, "hits"
	page, err := s.send(ctx, query)
	return page.Total, err
}

// restart asks for the first page in the style that worked. If one record makes
// that page fail, paging starts from the total alone and narrows down to that record.
func (s *Search) restart(ctx context.Context, total int) (err error) {
	if s.style != (queryStyle{}) {
		if s.first, err = s.page(ctx, 1, s.pageSize); !Refused(err) {
			return err
		}
	}
	s.first = Page{Total: total}
	return nil
}

// Sorted reports whether the server agreed to sort by identifier.
func (s *Search) Sorted() bool { return !s.style.unsorted }

// Total returns how many records the server says match.
func (s *Search) Total() int { return s.first.Total }

// All yields each result once and in order, with an error for whatever is
// missing. It never trusts nextRecord, which few servers get right.
func (s *Search) All(ctx context.Context) iter.Seq2[Result, error] {
	pages := paging.Offsets[Result]{
		Size: s.pageSize, Fit: s.client.Fit, Ahead: s.client.HTTP.Workers(), Fetch: s.page,
		Divisible: func(err error) bool { return Refused(err) && !Blocked(err) },
	}
	return func(yield func(Result, error) bool) {
		for result, err := range pages.All(ctx, s.first) {
			if result.Err != nil {
				err = fmt.Errorf("record %d of the listing: %w", result.Position, result.Err)
			}
			if !yield(result, err) {
				return
			}
		}
	}
}

// PositionURL returns a URL whose reply holds just the record at that position.
func (s *Search) PositionURL(position int) string {
	return s.client.url(s.query(position, 1).parameters())
}

// page asks for as many of the wanted records as fit into a reply.
func (s *Search) page(ctx context.Context, start, wanted int) (Page, error) {
	count := wanted
	page, err := s.send(ctx, s.query(start, count))
	for errors.Is(err, ErrTooMany) {
		count = min(count/2, s.client.Fit())
		page, err = s.send(ctx, s.query(start, count))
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
	return page, err
}

func (s *Search) query(start, count int) getRecords {
	return getRecords{filter: s.filter, schema: s.client.Schema, resultType: "results", sorted: s.Sorted(), start: start, count: count}
}

func (s *Search) send(ctx context.Context, query getRecords) (Page, error) {
	if !s.style.get {
		return s.client.exchange(ctx, s.client.post(query.xml()), recordsResponse, query.count)
	}
	return s.client.exchange(ctx, fetch.Request{URL: s.client.url(query.parameters())}, recordsResponse, query.count)
}
