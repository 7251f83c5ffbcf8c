package collectors

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/url"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/source/csw"
)

const (
	defaultPageSize = 100
	maxPageSize     = 5000
)

// CSW lists the records of a CSW 2.0.2 service, such as pycsw, deegree or
// GeoNetwork's. Each [Ref] carries its record.
type CSW struct {
	// URL is the service's, or that of any request to it. A GetRecordById
	// request lists just that record.
	URL string
	// Query, if set, keeps the records whose text has all of its words.
	Query string
	// BBox, if set, keeps the records whose extent touches it.
	BBox *BBox
	// After and Before, if set, keep the records that the server says were
	// modified from After on, and before Before.
	After, Before time.Time
	// Selects, if set, keeps the records whose identifier starts with a match
	// of one of these regular expressions.
	Selects []string
	// OutputSchema is the namespace to ask for records in. The default is
	// ISO 19139's.
	OutputSchema string
	// PageSize is how many records to ask for at a time. The default is 100.
	PageSize int
}

// Describe implements [Collector].
func (c CSW) Describe() (Source, error) {
	endpoint, id, criteria, err := c.check()
	if err != nil {
		return Source{}, err
	}
	service := strings.TrimRight(endpoint.Path, "/")
	if endpoint.RawQuery != "" {
		service += "?" + endpoint.RawQuery
	}
	name := "csw " + fetch.HostName(endpoint) + service
	if id != "" {
		name += "#" + id
	}
	return criteria.source(name, service, c.URL, c.schema()), nil
}

// Collect implements [Collector].
func (c CSW) Collect(ctx context.Context, session *Session) iter.Seq2[Ref, error] {
	return collect(ctx, session, func(out *outlet) error {
		out.url = fetch.Redact(c.URL)
		endpoint, id, criteria, err := c.check()
		if err != nil {
			return err
		}
		out.url, out.wantsOne = endpoint.String(), id != ""
		listing := cswListing{
			client: newCSWClient(session, out.url, c.schema()), criteria: criteria, id: id,
			pageSize: cmp.Or(c.PageSize, defaultPageSize),
		}
		return listing.run(ctx, out)
	})
}

func (c CSW) check() (endpoint *url.URL, id string, criteria searchCriteria, err error) {
	if c.PageSize < 0 || c.PageSize > maxPageSize {
		return nil, "", criteria, fmt.Errorf("the page size must be between 1 and %d", maxPageSize)
	}
	if endpoint, id, err = csw.ParseEndpoint(c.URL); err == nil {
		criteria, err = newSearchCriteria(c.Query, c.BBox, c.Selects, c.After, c.Before)
	}
	return endpoint, id, criteria, err
}

func (c CSW) schema() string { return cmp.Or(c.OutputSchema, iso.GMD) }
