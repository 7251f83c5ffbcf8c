package publish

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"sync"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/rules"
	"github.com/harvest/harvest/internal/record/xmlscan"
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

// reindex is an action that changes nothing in a record. pycsw takes the text of the
// whole request for that of each record in it, so that a search for a word would find
// them all. After this action it takes the text anew from the record as it is stored.
func reindex(identifier string) []byte {
	return fmt.Appendf(nil, `<csw:Update><csw:RecordProperty><csw:Name>%s</csw:Name><csw:Value>%s</csw:Value></csw:RecordProperty>%s</csw:Update>`,
		csw.ISOIdentifier, xmlscan.Escape(identifier), constraint(csw.ISOIdentifier, identifier))
}

// batching is whether a catalog takes batches, once that has been asked.
type batching struct {
	once               sync.Once
	works, needReindex bool
	err                error
}

// takesBatches is false for a pycsw that cannot [reindex], which needs functions that
// its database may lack, and for a catalog that does not tell whether it is a pycsw.
func (c *cswCatalog) takesBatches(ctx context.Context) (bool, error) {
	b := &c.batching
	b.once.Do(func() {
		b.needReindex, b.err = c.isPycsw(ctx)
		if b.works = b.err == nil && c.software.told; b.needReindex {
			_, b.err = c.sendToWrite(ctx, c.transaction(reindex("urn:x-harvest:no-such-record")))
			b.works = b.err == nil
		}
	})
	if isFatal(b.err) {
		return false, b.err
	}
	return b.works, nil
}
