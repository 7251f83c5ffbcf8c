package publish

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/antchfx/xmlquery"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xmlscan"
	"github.com/harvest/harvest/internal/source/csw"
)

// cswCatalog writes through CSW 2.0.2 transactions. Each holds one record, since
// a batch that fails halfway does not tell how far it came.
type cswCatalog struct {
	client *fetch.Client
	url    string
	// prefilled is set while records that are new to the state turn out to be in
	// the catalog already, as they are after the state was lost.
	prefilled atomic.Bool
	// constrainsUpdates is set once the catalog has asked for a Constraint in an
	// Update, as deegree does. pycsw ignores the record in such an Update.
	constrainsUpdates atomic.Bool
	software          software
}

// put starts with the likelier of Insert and Update, as CSW has no upsert.
func (c *cswCatalog) put(ctx context.Context, record *iso.Record, before *entry) (Action, error) {
	if hasCSWElement(record) {
		return "", errors.New("not sent, as the record holds CSW elements, which the catalog could carry out as commands")
	}
	record, err := c.findable(ctx, record)
	if err != nil {
		return "", err
	}
	action, err := c.upsert(ctx, record, before.accepted() || c.prefilled.Load())
	if !before.accepted() && err == nil {
		c.prefilled.Store(action == Updated)
	}
	return action, err
}

func (c *cswCatalog) upsert(ctx context.Context, record *iso.Record, likelyThere bool) (Action, error) {
	if likelyThere {
		if n, err := c.update(ctx, record); n > 0 || err != nil {
			return Updated, err
		}
	}
	n, refusal := c.transact(ctx, "Insert", record.Element(), "totalInserted")
	if n > 0 || refusal != nil && !isAboutRequest(refusal) {
		return Inserted, refusal
	}
	// A duplicate has no code of its own, and is also what a repeated Insert meets
	// if the first reply was lost.
	n, err := c.update(ctx, record)
	if n > 0 || err != nil && !isAboutRequest(err) {
		return Updated, err
	}
	return "", cmp.Or(refusal, err, errors.New("the catalog stored nothing and gave no reason"))
}

var missingConstraint = regexp.MustCompile(`(?i)constraint (must be|is) (specified|required|missing)|missing constraint`)

// update returns how many records it replaced.
func (c *cswCatalog) update(ctx context.Context, record *iso.Record) (int, error) {
	if !c.constrainsUpdates.Load() {
		n, err := c.transact(ctx, "Update", record.Element(), "totalUpdated")
		if !isAboutRequest(err) || !missingConstraint.MatchString(err.Error()) {
			return n, err
		}
		c.constrainsUpdates.Store(true)
	}
	return c.transact(ctx, "Update", slices.Concat(record.Element(), constraint(csw.ISOIdentifier, record.Identifier)), "totalUpdated")
}

// isAboutRequest reports whether the catalog refused this request, not every one.
func isAboutRequest(err error) bool { return !isFatal(err) && csw.Refused(err) }

// hasCSWElement guards against pycsw, which looks for actions at any depth.
func hasCSWElement(record *iso.Record) bool {
	s := xmlscan.New(bytes.NewReader(record.Bytes), len(record.Bytes)) // its depth has been judged
	defer s.Close()
	for s.Scan() {
		if s.Kind() == xmlscan.Start && s.Space() == csw.Namespace {
			return true
		}
	}
	return false
}

func (c *cswCatalog) remove(ctx context.Context, identifier string) error {
	_, err := c.transact(ctx, "Delete", constraint(csw.ISOIdentifier, identifier), "totalDeleted")
	if isAboutRequest(err) { // the catalog may lack the ISO profile
		_, err = c.transact(ctx, "Delete", constraint(csw.CoreIdentifier, identifier), "totalDeleted")
	}
	return err
}

func (c *cswCatalog) countChildren(ctx context.Context, parent string) (int, error) {
	response, err := c.post(ctx, "GetRecords", `resultType="hits"`, fmt.Appendf(nil,
		`<csw:Query typeNames="csw:Record"><csw:ElementSetName>brief</csw:ElementSetName>%s</csw:Query>`,
		constraint("apiso:ParentIdentifier", parent)))
	if isAboutRequest(err) {
		return 0, fmt.Errorf("not withdrawn, as the catalog does not tell whether it has children; --force-prune does not ask (%w)", err)
	} else if err != nil {
		return 0, err
	}
	matched := xmlquery.FindOne(response, "*/@numberOfRecordsMatched")
	if matched == nil {
		return 0, errors.New("the catalog's reply does not count the record's children")
	}
	return strconv.Atoi(matched.InnerText())
}

func constraint(property, value string) []byte {
	return fmt.Appendf(nil, `<csw:Constraint version="1.1.0" xmlns:ogc="http://www.opengis.net/ogc"`+
		` xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:apiso="http://www.opengis.net/cat/csw/apiso/1.0"><ogc:Filter>`+
		`<ogc:PropertyIsEqualTo><ogc:PropertyName>%s</ogc:PropertyName><ogc:Literal>%s</ogc:Literal></ogc:PropertyIsEqualTo>`+
		`</ogc:Filter></csw:Constraint>`, property, xmlscan.Escape(value))
}

// transact carries out one action and returns the named total of the summary.
func (c *cswCatalog) transact(ctx context.Context, action string, content []byte, total string) (int, error) {
	response, err := c.post(ctx, "Transaction", `verboseResponse="false"`, fmt.Appendf(nil, "<csw:%s>%s</csw:%[1]s>", action, content))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(cmp.Or(reply.Text(response, total), "0"))
}

func (c *cswCatalog) request(operation, attributes string, content []byte) fetch.Request {
	return fetch.Request{
		Method: http.MethodPost, URL: c.url,
		Header: http.Header{"Content-Type": {"application/xml; charset=UTF-8"}},
		Body: fmt.Appendf(nil, `%s<csw:%s xmlns:csw="%s" service="CSW" version="2.0.2" %s>%s</csw:%[2]s>`,
			xmlscan.Declaration, operation, csw.Namespace, attributes, content),
	}
}

func (c *cswCatalog) post(ctx context.Context, operation, attributes string, content []byte) (response *xmlquery.Node, err error) {
	err = csw.Exchange(ctx, c.client, c.request(operation, attributes, content), func(body []byte, _ *url.URL) error {
		response, err = reply.Parse(body, "a CSW response", operation+"Response", "ExceptionReport")
		if err == nil && response.Data == "ExceptionReport" {
			return exception(response)
		}
		return err
	})
	if csw.Blocked(err) {
		return nil, &fatalError{fmt.Errorf("the catalog takes no transactions from here: %w", err)}
	}
	return response, err
}

// exception puts a report into the server's words, less the SQL that pycsw appends.
func exception(report *xmlquery.Node) error {
	var code, locator string
	if first := xmlquery.FindOne(report, "*[@exceptionCode]"); first != nil {
		code, locator = first.SelectAttr("exceptionCode"), first.SelectAttr("locator")
	}
	words, _, _ := strings.Cut(report.InnerText(), "[SQL:")
	words = cmp.Or(strings.Join(strings.Fields(words), " "), code+" "+locator)
	switch {
	case code == "OperationNotSupported":
		return &fatalError{fmt.Errorf("the catalog has transactions turned off (in pycsw, set manager.transactions): %s", words)}
	case locator == "transaction":
		return &fatalError{fmt.Errorf("the catalog takes no transactions from here (in pycsw, see manager.allowed_ips): %s", words)}
	case strings.Contains(words, "User not authenticated"): // GeoNetwork has no code for it
		return &fatalError{fmt.Errorf("the catalog takes transactions only from a user who is signed in; give one with --user: %s", words)}
	}
	return fmt.Errorf("the catalog refused: %s", words)
}
