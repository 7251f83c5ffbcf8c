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

// cswCatalog writes through CSW 2.0.2 transactions.
type cswCatalog struct {
	cswService
	lookups fallback
	// constrainsUpdates is set once the catalog has asked for a Constraint in an
	// Update, as deegree does. pycsw ignores the record in such an Update.
	constrainsUpdates atomic.Bool
	software          software
}

func (c *cswCatalog) prepare(record *iso.Record) (*iso.Record, string, error) {
	if hasCSWElement(record) {
		return nil, "", errors.New("not sent, as the record holds CSW elements, which the catalog could carry out as commands")
	}
	return record, "", nil
}

func (c *cswCatalog) find(ctx context.Context, identifiers []string) ([]string, error) {
	return c.lookups.find(ctx, identifiers, c.findByID, c.findBySearch)
}

// putAll is not repeated after a failure, which may have stored a part.
func (c *cswCatalog) putAll(ctx context.Context, action Action, records []*outgoing) error {
	name, total := "Insert", "totalInserted"
	if action == Updated {
		name, total = "Update", "totalUpdated"
	}
	var actions []byte
	for _, o := range records {
		var which []byte
		if action == Updated && c.constrainsUpdates.Load() {
			which = constraint(csw.ISOIdentifier, o.record.Identifier)
		}
		actions = fmt.Appendf(actions, "<csw:%s>%s%s</csw:%[1]s>", name, o.record.Element(), which)
	}
	request := c.transaction(actions)
	request.Once = true
	response, err := c.sendToWrite(ctx, request)
	if err == nil && reply.Text(response, total) != strconv.Itoa(len(records)) {
		return errors.New("the catalog carried out only a part of the transaction")
	}
	return err
}

// put starts with the likelier of Insert and Update, as CSW has no upsert.
func (c *cswCatalog) put(ctx context.Context, o *outgoing) (Action, error) {
	record, err := c.findable(ctx, o.record)
	if err != nil {
		return "", err
	}
	if o.likelyThere {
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
	n, err = c.update(ctx, record)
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
	// Without a reference, a namespace can be spelt in only one way.
	if !bytes.Contains(record.Bytes, []byte(csw.Namespace)) && !bytes.Contains(record.Bytes, []byte("&#")) {
		return false
	}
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
	response, err := c.sendToWrite(ctx, c.request("GetRecords", `resultType="hits"`, query("apiso:ParentIdentifier", parent)))
	if isAboutRequest(err) {
		return 0, fmt.Errorf("not withdrawn, as the catalog does not tell whether it has children; --force-prune does not ask (%w)", err)
	} else if err != nil {
		return 0, err
	}
	_, matched, err := searchResults(response)
	return matched, err
}

// constraint selects the records whose property has one of the values.
func constraint(property string, values ...string) (tests []byte) {
	for _, value := range values {
		tests = fmt.Appendf(tests, `<ogc:PropertyIsEqualTo><ogc:PropertyName>%s</ogc:PropertyName><ogc:Literal>%s</ogc:Literal></ogc:PropertyIsEqualTo>`,
			property, xmlscan.Escape(value))
	}
	if len(values) > 1 {
		tests = fmt.Appendf(nil, "<ogc:Or>%s</ogc:Or>", tests)
	}
	return fmt.Appendf(nil, `<csw:Constraint version="1.1.0" xmlns:ogc="http://www.opengis.net/ogc" xmlns:dc="http://purl.org/dc/elements/1.1/"`+
		` xmlns:apiso="http://www.opengis.net/cat/csw/apiso/1.0"><ogc:Filter>%s</ogc:Filter></csw:Constraint>`, tests)
}

// transact carries out one action and returns the named total of the summary.
func (c *cswCatalog) transact(ctx context.Context, action string, content []byte, total string) (int, error) {
	response, err := c.sendToWrite(ctx, c.transaction(fmt.Appendf(nil, "<csw:%s>%s</csw:%[1]s>", action, content)))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(cmp.Or(reply.Text(response, total), "0"))
}

func (c *cswCatalog) transaction(actions []byte) cswRequest {
	return c.request("Transaction", `verboseResponse="false"`, actions)
}

// sendToWrite is send for a request without which the run cannot go on.
func (c *cswCatalog) sendToWrite(ctx context.Context, request cswRequest) (*xmlquery.Node, error) {
	response, err := c.send(ctx, request)
	// A page in answer to a request that is made only once may be a passing one.
	if csw.Blocked(err) && !isFatal(err) && !request.Once {
		return nil, &fatalError{fmt.Errorf("the catalog takes no transactions from here: %w", err)}
	}
	return response, err
}

type cswRequest struct {
	fetch.Request
	operation string
}

func (s cswService) request(operation, attributes string, content []byte) cswRequest {
	return cswRequest{operation: operation, Request: fetch.Request{
		Method: http.MethodPost, URL: s.url,
		Header: http.Header{"Content-Type": {"application/xml; charset=UTF-8"}},
		Body: fmt.Appendf(nil, `%s<csw:%s xmlns:csw="%s" service="CSW" version="2.0.2" %s>%s</csw:%[2]s>`,
			xmlscan.Declaration, operation, csw.Namespace, attributes, content),
	}}
}

func (s cswService) send(ctx context.Context, request cswRequest) (response *xmlquery.Node, err error) {
	err = csw.Exchange(ctx, s.client, request.Request, func(body []byte, _ *url.URL) error {
		response, err = reply.Parse(body, "a CSW response", request.operation+"Response", "ExceptionReport")
		if err == nil && response.Data == "ExceptionReport" {
			return exception(response, request.operation)
		}
		return err
	})
	return response, fatalIfUnauthorized(err)
}

// fatalIfUnauthorized stops at a refused sign-in, as trying on may lock the account.
func fatalIfUnauthorized(err error) error {
	if fetch.Status(err) == http.StatusUnauthorized {
		return &fatalError{fmt.Errorf("the catalog does not let the user in: %w", err)}
	}
	return err
}

// exception puts a report into the server's words, less the SQL that pycsw appends.
func exception(report *xmlquery.Node, operation string) error {
	var code, locator string
	if first := xmlquery.FindOne(report, "*[@exceptionCode]"); first != nil {
		code, locator = first.SelectAttr("exceptionCode"), first.SelectAttr("locator")
	}
	words, _, _ := strings.Cut(report.InnerText(), "[SQL:")
	words = cmp.Or(strings.Join(strings.Fields(words), " "), code+" "+locator)
	switch {
	case operation != "Transaction":
	case code == "OperationNotSupported":
		return &fatalError{fmt.Errorf("the catalog has transactions turned off (in pycsw, set manager.transactions): %s", words)}
	case locator == "transaction":
		return &fatalError{fmt.Errorf("the catalog takes no transactions from here (in pycsw, see manager.allowed_ips): %s", words)}
	case strings.Contains(words, "User not authenticated"): // GeoNetwork has no code for it
		return &fatalError{fmt.Errorf("the catalog takes transactions only from a user who is signed in; give one with --user: %s", words)}
	}
	return fmt.Errorf("%w: %s", errRefused, words)
}
