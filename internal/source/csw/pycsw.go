package csw

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

// Asked for a record in another schema than it is stored in, pycsw makes one up from
// the few fields that it indexes, and does not say so. This file tells such records
// from stored ones, and gets the originals that are ISO 19115-3.

const iso19115_3 = "http://standards.iso.org/iso/19115/-3/mdb/2.0"

var (
	madeUpSchemas    = regexp.MustCompile(`schemaLocation="\S+ \S+/csw/2\.0\.2/(?:profiles/apiso/1\.0\.0/apiso|csw)\.xsd"`)
	identificationID = regexp.MustCompile(`Identification(?: xmlns:\w+="[^"]*")* id="([^"]*)"`)
)

// isMadeUp knows pycsw's work by the schema that it names on the root, and by its
// giving the record's identifier to the identification as an id.
func isMadeUp(record *iso.Record) bool {
	element := record.Element()
	if startTag, _, _ := bytes.Cut(element, []byte(">")); !madeUpSchemas.Match(startTag) {
		return false
	}
	id := identificationID.FindSubmatch(element)
	return id != nil && html.UnescapeString(string(id[1])) == record.Identifier
}

// restoreOriginals replaces the made-up records whose original the server gives. After
// a fault that may pass they fail, so that no good file gives way to a made-up one.
func (c *Client) restoreOriginals(ctx context.Context, results []Result) {
	inSchema := c.with(c.URL, iso19115_3)
	var madeUp []*Result
	for i := range results {
		if results[i].MadeUp {
			madeUp = append(madeUp, &results[i])
		}
	}
	for len(madeUp) > 0 {
		batch := madeUp[:min(len(madeUp), inSchema.Fit())]
		err := c.restoreInSchema(ctx, inSchema, batch)
		if errors.Is(err, ErrTooMany) {
			continue // Fit has shrunk
		}
		madeUp = madeUp[len(batch):]
		for _, result := range batch {
			if !result.MadeUp {
				continue
			}
			failure := err
			if isFinal(failure) {
				failure = c.restoreAsStored(ctx, result)
			}
			if failure != nil && !isFinal(failure) {
				result.Record, result.Err = nil, fmt.Errorf("getting the original of %q: %w", result.ID, failure)
			}
		}
	}
}

// isFinal reports whether err says that the original is not to be had, or is not ISO.
func isFinal(err error) bool {
	_, tooLarge := errors.AsType[*fetch.TooLargeError](err)
	return Refused(err) && fetch.Status(err) < http.StatusInternalServerError && !tooLarge
}

// restoreInSchema takes one request, but needs a server that offers ISO 19115-3.
func (c *Client) restoreInSchema(ctx context.Context, inSchema *Client, batch []*Result) error {
	if c.lacksISO19115_3.Load() {
		return errSchema
	}
	ids := make([]string, len(batch))
	for i, result := range batch {
		ids[i] = result.ID
	}
	originals, err := inSchema.ByID(ctx, ids...)
	if errors.Is(err, errSchema) {
		c.lacksISO19115_3.Store(true)
	}
	for _, original := range originals {
		if i := slices.Index(ids, original.ID); i >= 0 && original.Record != nil && !original.MadeUp {
			batch[i].restore(original.Record, inSchema.RecordURL(original.ID))
		} else if original.Err != nil {
			err = original.Err
		}
	}
	return err
}

// restoreAsStored uses pycsw's own GetRepositoryItem, which takes a request for each
// record and would split an identifier at its commas.
func (c *Client) restoreAsStored(ctx context.Context, result *Result) error {
	if !result.mayBeISO19115_3 || strings.Contains(result.ID, ",") {
		return nil
	}
	address := withQuery(c.address(byIDByGET), url.Values{
		"service": {"CSW"}, "version": {"2.0.2"}, "request": {"GetRepositoryItem"}, "id": {result.ID},
	})
	return Exchange(ctx, c.HTTP, fetch.Request{URL: address, MaxSize: c.MaxRecordSize}, func(body []byte, _ *url.URL) error {
		record, err := iso.Parse(body, c.MaxDepth)
		if err == nil {
			// Without the comment before it, which changes with pycsw's version.
			if record, err = record.Replace(slices.Concat([]byte(xmlscan.Declaration), record.Element())); err == nil {
				result.restore(record, address)
			}
		}
		return err
	})
}

func (r *Result) restore(original *iso.Record, url string) {
	r.Record, r.URL, r.MadeUp = original, url, false
}
