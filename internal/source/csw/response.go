package csw

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xmlscan"
	"github.com/harvest/harvest/internal/source/paging"
)

// Page is the content of a reply.
type Page = paging.Page[Result]

// Result is what a reply holds in the place of one record. One of Record,
// NotISO and Err is set.
type Result struct {
	// Record is a document of its own, without GeoNetwork's bookkeeping.
	Record *iso.Record
	// NotISO is the schema or root element of a record that is not ISO.
	NotISO string
	Err    error

	// ID is the record's identifier, or what else the server calls it. It may be empty.
	ID string
	// Position counts from 1 through a search.
	Position int
	// MadeUp says that the server stores the record in another schema, and has
	// built this one from a few of its fields.
	MadeUp bool
	// URL is set if the record had to be fetched apart from its page.
	URL string

	sum             digest.Sum
	mayBeISO19115_3 bool // as stored, if it is made up
}

// Identity is a hash of the content, as records may share an identifier or lack one.
func (r Result) Identity() digest.Sum { return r.sum }

// response is the shape of a reply.
type response struct {
	root   string
	holder string // the element whose children are the records
	depth  int    // of the holder
}

var (
	recordsResponse = response{"GetRecordsResponse", "SearchResults", 2}
	byIDResponse    = response{"GetRecordByIdResponse", "GetRecordByIdResponse", 1}
)

func (c *Client) parse(body []byte, shape response) (Page, error) {
	body, err := xmlscan.ToUTF8(body)
	if err != nil {
		return Page{}, err
	}
	wanted := "a CSW " + shape.root
	s := xmlscan.New(bytes.NewReader(body), cmp.Or(c.MaxDepth, xmlscan.DefaultMaxDepth)+shape.depth)
	defer s.Close()
	page, pycsw := Page{Total: -1}, 0
	for s.Scan() {
		switch {
		case s.Kind() == xmlscan.Comment && pycsw == 0:
			_, _ = fmt.Sscanf(strings.TrimSpace(string(s.AppendText(nil))), "pycsw %d", &pycsw) // its major version
		case s.Kind() != xmlscan.Start:
		case s.Depth() == 1 && string(s.Local()) != shape.root:
			return Page{}, refusal(body, reply.Unexpected(body, wanted))
		case s.Depth() == shape.depth && string(s.Local()) == shape.holder:
			if total, err := strconv.Atoi(strings.TrimSpace(s.Attr("", "numberOfRecordsMatched"))); err == nil {
				page.Total = total
			}
			if page.Items = c.results(s, body); len(page.Items) > maxResults {
				return Page{}, fmt.Errorf("the reply holds more than the limit of %d records", maxResults)
			}
		}
	}
	if err := s.Err(); err != nil {
		return Page{}, reply.Explain(body, wanted, err)
	}
	for i, result := range page.Items {
		page.Items[i].MadeUp = pycsw > 0 && result.Record != nil && isMadeUp(result.Record)
		page.Items[i].mayBeISO19115_3 = pycsw >= 3
	}
	if shape == recordsResponse && page.Total < 0 {
		return Page{}, errors.New("the reply does not say how many records match")
	}
	return page, nil
}

// maxResults is more than any page that is asked for, and keeps tiny elements from filling the memory.
const maxResults = 50_000

// results reads the children of the element that has just started. A fault is
// left in the scanner.
func (c *Client) results(s *xmlscan.Scanner, body []byte) (results []Result) {
	returned, _ := strconv.Atoi(strings.TrimSpace(s.Attr("", "numberOfRecordsReturned"))) // zero if it is not stated
	for len(results) <= maxResults && s.Scan() && s.Kind() != xmlscan.End {
		switch s.Kind() {
		case xmlscan.Start:
			root := string(s.Name())
			if document, err := s.Cut(body); err == nil {
				results = append(results, c.record(document, root))
			}
		case xmlscan.Comment: // GeoNetwork leaves one in the place of a record
			text := bytes.TrimSpace(s.AppendText(nil))
			err := fmt.Errorf("the server left the record out, saying %.300q", text)
			result, ok := leftOut(refusal(text, err))
			if !ok {
				result = Result{Err: remarkError{err}, sum: digest.Bytes(text)}
			}
			results = append(results, result)
		}
	}
	if len(results) == returned {
		return results
	}
	return slices.DeleteFunc(results, func(result Result) bool { return errors.As(result.Err, new(remarkError)) })
}

// remarkError is a comment in unknown words. It stands for a record only if the
// server counts it as one.
type remarkError struct{ error }

var anyIdentifier = regexp.MustCompile(`<(?:\w+:)?identifier(?:\s[^>]*)?>([^<]{1,200})<`)

func (c *Client) record(document []byte, root string) Result {
	result := Result{sum: digest.Bytes(document)}
	if limit := cmp.Or(c.MaxRecordSize, fetch.DefaultMaxSize); int64(len(document)) > limit {
		result.Err = &fetch.TooLargeError{Limit: limit, Flag: "--max-record-size"}
		return result
	}
	record, err := iso.Parse(document, c.MaxDepth)
	if _, notISO := errors.AsType[*reply.UnexpectedError](err); notISO && !strings.Contains(root, "Exception") {
		result.NotISO = root
		if id := anyIdentifier.FindSubmatch(document); id != nil {
			result.ID = html.UnescapeString(string(bytes.TrimSpace(id[1])))
		}
	} else if result.Err = err; err == nil {
		result.ID = record.Identifier
		result.Record, result.Err = record.WithoutGeoNetworkInfo()
	}
	return result
}

// leftOut returns the result that stands for a record the server cannot convert.
func leftOut(err error) (result Result, ok bool) {
	fault, ok := errors.AsType[*unconvertibleError](err)
	if !ok {
		return Result{}, false
	}
	result.ID, result.sum = fault.id, digest.Strings(fault.id, fault.schema)
	if IsISOSchema(fault.schema) {
		result.Err = err
	} else {
		result.NotISO = fault.schema
	}
	return result, true
}
