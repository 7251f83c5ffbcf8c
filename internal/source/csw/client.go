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
	"sync/atomic"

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

// ServicePath tells apart the services of one host.
func ServicePath(endpoint *url.URL) string {
	path := strings.TrimRight(endpoint.Path, "/")
	if endpoint.RawQuery != "" {
		path += "?" + endpoint.RawQuery
	}
	return path
}

// serviceName is the same for every request to one service, and empty if the URL is unusable.
func serviceName(request string) string {
	endpoint, _, err := ParseEndpoint(request)
	if err != nil {
		return ""
	}
	return fetch.HostName(endpoint) + ServicePath(endpoint)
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

	// WantsOriginals has a search replace the records that pycsw makes up, where it can.
	WantsOriginals bool

	routes          map[route]string // that differ from URL
	batchSize       batchSize
	lacksISO19115_3 atomic.Bool
}

// with returns a client like c for another URL or schema.
func (c *Client) with(url, schema string) *Client {
	return &Client{
		HTTP: c.HTTP, URL: url, Schema: schema, routes: c.routes, WantsOriginals: c.WantsOriginals,
		MaxReplySize: c.MaxReplySize, MaxRecordSize: c.MaxRecordSize, MaxDepth: c.MaxDepth,
	}
}

// Fit returns how many records are likely to fit into one reply.
func (c *Client) Fit() int { return c.batchSize.fit() }

// RecordURL returns a URL whose reply holds just the record with that identifier.
func (c *Client) RecordURL(id string) string { return c.recordURL(id, dialect{}) }

func (c *Client) recordURL(id string, wording dialect) string {
	if strings.Contains(id, ",") { // GetRecordById would take it for a list
		wording.unsorted = true
		query := getRecords{dialect: wording, filter: Filter{IDs: []string{id}}, schema: c.Schema, resultType: "results", start: 1, count: 1}
		return withQuery(c.address(searchByGET), query.parameters())
	}
	query := parameters("GetRecordById", c.Schema)
	query.Set("id", id)
	return withQuery(c.address(byIDByGET), query)
}

var identifierTest = regexp.MustCompile(`>(?:` + CoreIdentifier + `|` + ISOIdentifier + `)</ogc:PropertyName><ogc:Literal>([^<]*)<`)

// RecordID undoes [Client.RecordURL]. It returns "" for a URL that names no record.
func RecordID(recordURL string) string {
	_, rawQuery, _ := strings.Cut(recordURL, "?")
	query, _ := url.ParseQuery(rawQuery) // a fault can only be in the service's own parameters
	if test := identifierTest.FindStringSubmatch(query.Get("constraint")); test != nil && query.Get("startPosition") == "1" {
		return html.UnescapeString(test[1])
	}
	return query.Get("id")
}

// Serves reports whether a record's URL is at this client's service.
func (c *Client) Serves(recordURL string) bool {
	service := serviceName(recordURL)
	return service == serviceName(c.address(byIDByGET)) || service == serviceName(c.address(searchByGET))
}

// ByID returns the records that the server has of those asked for, in any
// order, or [ErrTooMany].
func (c *Client) ByID(ctx context.Context, ids ...string) ([]Result, error) {
	page, err := c.exchange(ctx, post(c.address(byIDByPOST), getRecordByID(c.Schema, ids)), byIDResponse, len(ids))
	return page.Items, err
}

// Count returns how many records the service has.
func (c *Client) Count(ctx context.Context) (int, error) {
	return c.count(ctx, getRecords{dialect: dialect{unsorted: true}, start: 1})
}

// count asks for a query's total in a way that no bad record can make fail: GeoNetwork
// converts records even to count them, and can give them all as Dublin Core.
func (c *Client) count(ctx context.Context, query getRecords) (int, error) {
	query.schema, query.resultType, query.count = Namespace, "hits", 1
	page, err := c.getRecords(ctx, query)
	return page.Total, err
}

func (c *Client) getRecords(ctx context.Context, query getRecords) (Page, error) {
	if query.get {
		return c.exchange(ctx, fetch.Request{URL: withQuery(c.address(searchByGET), query.parameters())}, recordsResponse, query.count)
	}
	return c.exchange(ctx, post(c.address(searchByPOST), query.xml()), recordsResponse, query.count)
}

func withQuery(address string, query url.Values) string {
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	// Not every server reads a plus as a space.
	return address + separator + strings.ReplaceAll(query.Encode(), "+", "%20")
}

func post(address string, body []byte) fetch.Request {
	return fetch.Request{Method: http.MethodPost, URL: address, Body: body, Header: http.Header{"Content-Type": {"application/xml; charset=UTF-8"}}}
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
