package collectors

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/source/csw"
)

// askEach calls ask with each number below n, as many at once as the session has
// workers, and stops at the first error.
func askEach(ctx context.Context, session *Session, n int, ask func(ctx context.Context, i int) (bool, error)) ([]bool, error) {
	answers := make([]bool, n)
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(session.Workers())
	for i := range n {
		requests.Go(func() (err error) {
			answers[i], err = ask(ctx, i)
			return err
		})
	}
	if err := requests.Wait(); err != nil {
		return nil, err
	}
	return answers, nil
}

// servesRecord reports whether url answers with an ISO record.
func servesRecord(ctx context.Context, session *Session, url string) (bool, error) {
	_, err := ObtainCSW(ctx, session, Ref{URL: url}, Validators{}, func(body []byte) error {
		_, err := iso.Parse(body, session.Network().MaxXMLDepth)
		return err
	})
	return err == nil, unlessGone(err)
}

// unlessGone returns nil if err, from the request for one record, says that the
// record is absent or private, or that something else has taken its place.
func unlessGone(err error) error {
	switch fetch.Status(err) {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		return nil
	}
	if _, other := errors.AsType[*reply.UnexpectedError](err); other && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// catalogCheck asks a CSW or GeoNetwork which records it still offers.
type catalogCheck struct {
	session *Session
	client  *csw.Client
	// exists asks for one record, when a request for many has left that open.
	exists func(ctx context.Context, id string) (bool, error)
	// list runs the collector's search, narrowed to some identifiers.
	list func(ctx context.Context, ids []string, out *emitter) error
	// filtered is set if a record may exist and yet not be one that the search lists.
	filtered bool
	selects  Filter
}

// maxSearchedIDs keeps a search within the 8 KiB of URL that servers allow a GET.
const maxSearchedIDs = 17

// offered answers for each of ids, of which "" stands for a record that cannot be
// this source's. It asks for the records themselves, since the search index may
// be what missed them, and searches only to apply a filter.
func (c catalogCheck) offered(ctx context.Context, ids []string) ([]bool, error) {
	var left []string
	for _, id := range ids {
		decision, err := c.selects.Decide(Ref{}, id)
		if err != nil {
			return nil, err
		}
		if id != "" && decision.Verdict == Kept {
			left = append(left, id)
		}
	}
	left, err := c.existing(ctx, left)
	if err == nil && c.filtered {
		left, err = c.listed(ctx, left)
	}
	if err != nil {
		return nil, c.session.ErrorAt(c.client.URL, err)
	}
	offered := make([]bool, len(ids))
	for i, id := range ids {
		offered[i] = slices.Contains(left, id)
	}
	return offered, nil
}

// existing returns those of ids whose records the catalog gives.
func (c catalogCheck) existing(ctx context.Context, ids []string) (found []string, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	results, err := c.client.ByID(ctx, ids...)
	if err != nil && !isLastingRefusal(err) {
		return nil, err
	}
	// One private record fails the whole request, and a record may hold another
	// identifier than the one that it was asked for by.
	conclusive := err == nil
	for _, result := range results {
		if result.Record != nil && slices.Contains(ids, result.Record.Identifier) {
			found = append(found, result.Record.Identifier)
		} else {
			conclusive = false
		}
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(found, id) })
	switch {
	case conclusive && len(found) == 0:
		return nil, nil
	case conclusive: // unless the server caps its replies
		more, err := c.existing(ctx, ids)
		return append(found, more...), err
	}
	answers, err := askEach(ctx, c.session, len(ids), func(ctx context.Context, i int) (bool, error) { return c.exists(ctx, ids[i]) })
	for i, exists := range answers {
		if exists {
			found = append(found, ids[i])
		}
	}
	return found, err
}

// listed returns what the collector lists when its search is narrowed to ids.
func (c catalogCheck) listed(ctx context.Context, ids []string) (found []string, err error) {
	out := &emitter{session: c.session, url: c.client.URL, report: func(Decision) {}}
	out.yield = func(ref Ref, failure error) bool {
		found, err = append(found, ref.ID), failure
		return err == nil
	}
	for part := range slices.Chunk(ids, maxSearchedIDs) {
		if failure := c.list(ctx, part, out); failure != nil || err != nil {
			return nil, errors.Join(failure, err)
		}
	}
	return found, nil
}
