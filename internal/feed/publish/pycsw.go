package publish

import (
	"bytes"
	"context"
	"net/url"
	"sync"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/rules"
	"github.com/harvest/harvest/internal/source/csw"
)

// software is what a catalog runs, once that has been asked.
type software struct {
	mu             sync.Mutex
	known, isPycsw bool
	told           bool // it answered, so that isPycsw is no guess
}

// findable returns the record as the catalog needs it for a search by place. pycsw
// would put a box across the antimeridian on the other side of the globe.
func (c *cswCatalog) findable(ctx context.Context, record *iso.Record) (*iso.Record, error) {
	if !rules.CrossesAntimeridian(record) {
		return record, nil
	}
	if isPycsw, err := c.isPycsw(ctx); !isPycsw {
		return record, err
	}
	return rules.WithBoxForPycsw(record)
}

// isPycsw looks for the comment that pycsw puts in every reply.
func (c *cswCatalog) isPycsw(ctx context.Context) (bool, error) {
	s := &c.software
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known {
		return s.isPycsw, nil
	}
	err := csw.Exchange(ctx, c.client, c.request("GetCapabilities", "", nil).Request, func(body []byte, _ *url.URL) error {
		s.told, s.isPycsw = true, bytes.Contains(body, []byte("<!-- pycsw"))
		return nil
	})
	if s.known = err == nil || csw.Refused(err); s.known {
		return s.isPycsw, nil
	}
	return false, fatalIfUnauthorized(err)
}

// takesBatches is false for pycsw, and for a catalog that does not tell whether it is one.
// pycsw indexes the text of the whole request for each record in it, so that a search for
// one record's words would find them all. That also makes it slower than with single records.
func (c *cswCatalog) takesBatches(ctx context.Context) (bool, error) {
	isPycsw, err := c.isPycsw(ctx)
	if isFatal(err) {
		return false, err
	}
	return err == nil && c.software.told && !isPycsw, nil
}
