package collectors

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"time"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/source/csw"
	"github.com/harvest/harvest/internal/source/geonetwork"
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
	// After and Before, if set, keep the records that were modified from After
	// on, and before Before.
	After, Before time.Time
	// Selects, if set, keeps the records whose identifier starts with a match
	// of one of these regular expressions.
	Selects []string
	// OutputSchema is the namespace to ask for records in. The default is
	// ISO 19139's, but for the records that a pycsw stores as ISO 19115-3.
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
	service := csw.ServicePath(endpoint)
	name := "csw " + fetch.HostName(endpoint) + service
	if id != "" {
		name += "#" + id
	}
	return criteria.source(name, service, c.URL, c.schema()), nil
}

// Collect implements [Collector].
func (c CSW) Collect(ctx context.Context, session *Session) iter.Seq2[Ref, error] {
	return collect(ctx, session, func(out *emitter) error {
		out.url = fetch.Redact(c.URL)
		endpoint, id, criteria, err := c.check()
		if err != nil {
			return err
		}
		out.url, out.wantsOne = endpoint.String(), id != ""
		if err := checkAccess(ctx, session, out.url); err != nil {
			return err
		}
		return c.listing(c.client(session, endpoint), criteria, idList(id)).run(ctx, out)
	})
}

// Verify implements [Verifier]. A record that was listed without an identifier
// of its own cannot be asked for, and is not offered.
func (c CSW) Verify(ctx context.Context, session *Session, urls []string) ([]bool, error) {
	endpoint, only, criteria, err := c.check()
	if err != nil {
		return nil, err
	}
	client := c.client(session, endpoint)
	if !slices.ContainsFunc(urls, client.Serves) { // the listing may have gone where the capabilities say
		other, err := client.Advertised(ctx)
		if err != nil {
			return nil, session.ErrorAt(client.URL, err)
		}
		client = cmp.Or(other, client)
	}
	ids := make([]string, len(urls))
	for i, text := range urls {
		if id := csw.RecordID(text); client.Serves(text) && (only == "" || id == only) {
			ids[i] = id
		}
	}
	// The CSW of a GeoNetwork's portal gives any record by identifier, but lists only its own.
	at, err := geonetwork.ParseLocation(endpoint.String())
	check := catalogCheck{
		session: session, client: client,
		selects: criteria.selects, filtered: criteria.needsSearch() || err == nil && at.IsPart(),
		list: func(ctx context.Context, ids []string, out *emitter) error {
			// pycsw 2.6 misreads an Or of boxes beside an Or of identifiers.
			for _, part := range criteria.perBox() {
				if err := c.listing(client, part, ids).run(ctx, out); err != nil {
					return err
				}
			}
			return nil
		},
	}
	check.exists = func(ctx context.Context, id string) (bool, error) {
		if served, err := servesRecord(ctx, session, check.client.RecordURL(id)); served || err != nil && !isLastingRefusal(err) {
			return served, err
		}
		// The refusal may be of GetRecordById as such, and say nothing of the record.
		found, err := check.listed(ctx, []string{id})
		return slices.Contains(found, id), err
	}
	return check.offered(ctx, ids)
}

func (c CSW) client(session *Session, endpoint *url.URL) *csw.Client {
	client := newCSWClient(session, endpoint.String(), c.schema())
	client.WantsOriginals = c.OutputSchema == ""
	return client
}

func (c CSW) listing(client *csw.Client, criteria searchCriteria, ids []string) *cswListing {
	return &cswListing{client: client, criteria: criteria, ids: ids, pageSize: cmp.Or(c.PageSize, defaultPageSize), anyURL: true}
}

// idList returns id as a list, which is empty if id is.
func idList(id string) []string {
	if id == "" {
		return nil
	}
	return []string{id}
}

func (c CSW) check() (endpoint *url.URL, id string, criteria searchCriteria, err error) {
	if c.PageSize < 0 || c.PageSize > maxPageSize {
		return nil, "", criteria, fmt.Errorf("the page size must be between 1 and %d", maxPageSize)
	}
	if endpoint, id, err = csw.ParseEndpoint(fetch.WithoutTokens(c.URL)); err == nil {
		criteria, err = newSearchCriteria(c.Query, c.BBox, c.Selects, c.After, c.Before)
	}
	return endpoint, id, criteria, err
}

func (c CSW) schema() string { return cmp.Or(c.OutputSchema, iso.GMD) }
