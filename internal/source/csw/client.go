// Package csw reads records from a Catalogue Service for the Web, version 2.0.2.
package csw

import (
	"cmp"
	"context"
	"errors"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
)

// protocolParameters belong to a request, not to the address of a service.
var protocolParameters = strings.Fields(`service version acceptversions acceptformats sections request id namespace
	outputschema outputformat elementsetname elementname typenames resulttype startposition maxrecords sortby
	constraint constraintlanguage constraint_language_version`)

// ParseEndpoint reduces any pasted request to the URL of its service, without
// credentials. id is set if the request was for a record.
func ParseEndpoint(text string) (endpoint *url.URL, id string, err error) {
	u, err := fetch.ParseURL(text)
	if err != nil {
		return nil, "", err
	}
	var own []string
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if name = strings.ToLower(name); name == "id" {
			id, _ = url.QueryUnescape(value) // ParseURL has escaped any stray %
		} else if pair != "" && !slices.Contains(protocolParameters, name) {
			own = append(own, pair)
		}
	}
	slices.Sort(own)
	endpoint = fetch.Bare(u)
	endpoint.RawQuery, endpoint.ForceQuery = strings.Join(own, "&"), false
	return endpoint, id, nil
}

// Client asks one service for records in one schema. It is safe for concurrent use.
type Client struct {
	HTTP HTTP
	// URL is the service's.
	URL string
	// Schema is the output schema.
	Schema string
	// MaxReplySize is the limit that HTTP puts on a reply.
	MaxReplySize int64
	// MaxRecordSize and MaxDepth limit each record of a reply.
	MaxRecordSize int64
	MaxDepth      int

	batchSize batchSize
}

// Fit returns how many records are likely to fit into one reply.
func (c *Client) Fit() int { return c.batchSize.fit() }

// RecordURL returns a URL whose reply holds just the record with that identifier.
func (c *Client) RecordURL(id string) string {
	if strings.Contains(id, ",") { // GetRecordById would take it for a list
		return c.url(getRecords{filter: Filter{IDs: []string{id}}, schema: c.Schema, resultType: "results", start: 1, count: 1}.parameters())
	}
	query := parameters("GetRecordById", c.Schema)
	query.Set("id", id)
	return c.url(query)
}

var identifierTest = regexp.MustCompile(`>dc:identifier</ogc:PropertyName><ogc:Literal>([^<]*)<`)

// RecordID undoes [Client.RecordURL]. It returns "" for a URL that names no record.
func RecordID(recordURL string) string {
	_, rawQuery, _ := strings.Cut(recordURL, "?")
	query, _ := url.ParseQuery(rawQuery) // a fault can only be in the service's own parameters
	if test := identifierTest.FindStringSubmatch(query.Get("constraint")); test != nil && query.Get("startPosition") == "1" {
		return html.UnescapeString(test[1])
	}
	return query.Get("id")
}

// ByID returns the records that the server has of those asked for, in any
// order, or [ErrTooMany].
func (c *Client) ByID(ctx context.Context, ids ...string) ([]Result, error) {
	page, err := c.exchange(ctx, c.post(getRecordByID(c.Schema, ids)), byIDResponse, len(ids))
	return page.Items, err
}

func (c *Client) url(query url.Values) string {
	separator := "?"
	if strings.Contains(c.URL, "?") {
		separator = "&"
	}
	// Not every server reads a plus as a space.
	return c.URL + separator + strings.ReplaceAll(query.Encode(), "+", "%20")
}

func (c *Client) post(body []byte) fetch.Request {
	return fetch.Request{Method: http.MethodPost, URL: c.URL, Body: body, Header: http.Header{"Content-Type": {"application/xml; charset=UTF-8"}}}
}

// exchange sends a request for count records. Only a single one may make the
// reply larger than maxBulk.
func (c *Client) exchange(ctx context.Context, req fetch.Request, shape response, count int) (page Page, err error) {
	if count > c.Fit() {
		return Page{}, ErrTooMany
	}
	limit := min(cmp.Or(c.MaxReplySize, maxBulk), maxBulk)
	if count > 1 {
		req.MaxSize = limit
	}
	err = Exchange(ctx, c.HTTP, req, func(body []byte, _ *url.URL) error {
		page, err = c.parse(body, shape)
		c.batchSize.received(len(page.Items), len(body), limit)
		return err
	})
	if _, tooLarge := errors.AsType[*fetch.TooLargeError](err); tooLarge && count > 1 {
		c.batchSize.overran(count)
		return Page{}, ErrTooMany
	}
	return page, err
}
