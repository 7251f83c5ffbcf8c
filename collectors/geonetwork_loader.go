package collectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/source/csw"
	"github.com/harvest/harvest/internal/source/geonetwork"
)

// geoNetworkLoader fetches records in batches from a catalog's CSW, and singly from its
// own API those that the CSW does not give.
//
// The two give different bytes for one record, which would look like a change. So
// the API is used only when the CSW refuses, never after a fault that may pass.
type geoNetworkLoader struct {
	session *Session
	site    *geonetwork.Site
	csw     *csw.Client
	native  bool

	mu      sync.Mutex
	checked bool
	cswOff  error // why, if it is

	// manyRequests is held by a batch that takes many requests. Such a batch keeps
	// every worker busy, and may be too large for several to be in memory.
	manyRequests sync.Mutex
}

// wantedRecord pairs a ref with the place for its outcome.
type wantedRecord struct {
	ref    Ref
	loaded *Loaded
}

func newBatch(refs []Ref) ([]Loaded, []wantedRecord) {
	loaded, batch := make([]Loaded, len(refs)), make([]wantedRecord, len(refs))
	for i, ref := range refs {
		batch[i] = wantedRecord{ref, &loaded[i]}
	}
	return loaded, batch
}

// nativeLoader avoids the CSW, which renames the elements of a profile even when it
// is asked for the record's own schema.
type nativeLoader struct{ *geoNetworkLoader }

// Load implements [Loader].
func (l nativeLoader) Load(ctx context.Context, refs []Ref) []Loaded {
	loaded, batch := newBatch(refs)
	l.manyRequests.Lock()
	defer l.manyRequests.Unlock()
	l.loadSingly(ctx, batch, nil)
	return loaded
}

// Load implements [Loader].
func (l *geoNetworkLoader) Load(ctx context.Context, refs []Ref) []Loaded {
	loaded, batch := newBatch(refs)
	if len(refs) == 0 {
		return loaded
	}
	switch off, err := l.checkCSW(ctx, refs); {
	case err != nil:
		l.fail(batch, err)
	case off != nil:
		l.manyRequests.Lock()
		defer l.manyRequests.Unlock()
		l.loadSingly(ctx, batch, off)
	default:
		if answer := l.askCSW(ctx, batch); errors.Is(answer.refusal, csw.ErrTooMany) {
			l.loadLarge(ctx, batch)
		} else {
			_ = l.useAnswer(ctx, batch, answer) // each record has its own error
		}
	}
	return loaded
}

// loadLarge loads a batch in the parts that fit into a reply.
func (l *geoNetworkLoader) loadLarge(ctx context.Context, batch []wantedRecord) {
	l.manyRequests.Lock()
	defer l.manyRequests.Unlock()
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(l.session.Workers())
	for len(batch) > 0 {
		part := batch[:min(len(batch), l.csw.Fit())]
		batch = batch[len(part):]
		requests.Go(func() error { return l.loadBatch(ctx, part) })
	}
	_ = requests.Wait() // each record has its own error
}

// loadBatch gives every record an outcome. It returns an error if the server is in trouble,
// so that no further part of the batch is asked for.
func (l *geoNetworkLoader) loadBatch(ctx context.Context, batch []wantedRecord) error {
	return l.useAnswer(ctx, batch, l.askCSW(ctx, batch))
}

// useAnswer takes the records that the answer has, and asks again for the others.
func (l *geoNetworkLoader) useAnswer(ctx context.Context, batch []wantedRecord, answer batchAnswer) error {
	switch results := answer.results; {
	case answer.outage != nil:
		l.fail(batch, answer.outage)
		return answer.outage
	case len(batch) > 1 && answer.refusal != nil:
		return l.loadEach(ctx, [][]wantedRecord{batch[:len(batch)/2], batch[len(batch)/2:]})
	case len(batch) > 1:
		return l.loadEach(ctx, matchByIdentifier(batch, results))
	case len(results) == 1 && results[0].Record != nil: // whatever its fileIdentifier
		batch[0].loaded.Content = results[0].Record.Bytes
	default:
		l.loadSingly(ctx, batch, cmp.Or(answer.refusal, errors.New("it leaves the record out")))
	}
	return nil
}

func (l *geoNetworkLoader) loadEach(ctx context.Context, batches [][]wantedRecord) (err error) {
	for _, batch := range batches {
		if err != nil {
			l.fail(batch, err)
		} else {
			err = l.loadBatch(ctx, batch)
		}
	}
	return err
}

// batchAnswer is the CSW's results, its refusal of these records, or an outage
// that any request would meet.
type batchAnswer struct {
	results         []csw.Result
	refusal, outage error
}

func (l *geoNetworkLoader) askCSW(ctx context.Context, batch []wantedRecord) batchAnswer {
	ids := make([]string, len(batch))
	for i, wanted := range batch {
		ids[i] = wanted.ref.ID
	}
	results, err := l.csw.ByID(ctx, ids...)
	if mayBeTransient(err) {
		if l.ping(ctx) != nil {
			return batchAnswer{outage: err}
		}
		if len(ids) == 1 { // otherwise the halves are the second try
			results, err = l.csw.ByID(ctx, ids...)
		}
	}
	if isLastingRefusal(err) {
		return batchAnswer{refusal: err}
	}
	return batchAnswer{results: results, outage: err}
}

// matchByIdentifier takes the records whose uuid is the fileIdentifier of exactly one
// result, and returns each of the others as a batch of its own.
func matchByIdentifier(batch []wantedRecord, results []csw.Result) (unmatched [][]wantedRecord) {
	byIdentifier := make(map[string][]*iso.Record, len(results))
	for _, result := range results {
		if record := result.Record; record != nil {
			byIdentifier[record.Identifier] = append(byIdentifier[record.Identifier], record)
		}
	}
	for _, wanted := range batch {
		if records := byIdentifier[wanted.ref.ID]; len(records) == 1 {
			wanted.loaded.Content = records[0].Bytes
		} else {
			unmatched = append(unmatched, []wantedRecord{wanted})
		}
	}
	return unmatched
}

// loadSingly gets each record from the catalog's own API. refusal is why the CSW will not do.
func (l *geoNetworkLoader) loadSingly(ctx context.Context, batch []wantedRecord, refusal error) {
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(l.session.Workers())
	for _, wanted := range batch {
		requests.Go(func() error {
			record, err := l.fetchOwn(ctx, wanted.ref)
			switch {
			case err != nil:
				wanted.loaded.Err = err
			case l.native || record.Root.Space == iso.GMD || record.Root.Space == iso.GMI:
				wanted.loaded.Content = record.Bytes
			default: // the API's own converter always counts as a view
				l.fail([]wantedRecord{wanted}, fmt.Errorf("the record is a %s, and the CSW does not convert it to ISO 19139 (%w); "+
					"use --native to get it as it is", record.RootName, refusal))
			}
			if fetch.Unreachable(err) {
				return err // the rest fail with it, unasked
			}
			return nil
		})
	}
	_ = requests.Wait() // each record has its own error
}

// fetchOwn gets a record from the catalog's own API.
func (l *geoNetworkLoader) fetchOwn(ctx context.Context, ref Ref) (record *iso.Record, err error) {
	address := l.site.RecordURL(ref.ID, ref.InternalID)
	byNumber := address != l.site.RecordURL(ref.ID, "")
	if !byNumber {
		return l.fetchAt(ctx, address)
	}
	for _, number := range geonetwork.Spellings(ref.InternalID) {
		record, err = l.fetchAt(ctx, l.site.RecordURL(ref.ID, number))
		if err != nil || record.Identifier == ref.ID {
			break
		}
	}
	return record, err
}

func (l *geoNetworkLoader) fetchAt(ctx context.Context, address string) (record *iso.Record, err error) {
	req := fetch.Request{URL: address}
	if l.native && l.site.Version.AtLeast(3, 2) {
		req.URL += "&addSchemaLocation=false"
	}
	req.Header = http.Header{"Accept": {"application/xml"}} // given a choice, the catalog sends errors as HTML
	err = csw.Exchange(ctx, protocolClient{Session: l.session, oneRecord: true}, req, func(body []byte, _ *url.URL) error {
		if record, err = iso.Parse(body, l.session.Network().MaxXMLDepth); err == nil {
			record, err = record.WithoutGeoNetworkInfo()
		}
		return err
	})
	return record, errorAt(req.URL, err)
}

func (l *geoNetworkLoader) fail(batch []wantedRecord, err error) {
	for _, wanted := range batch {
		wanted.loaded.Err = l.session.ErrorAt(wanted.ref.URL, err)
	}
}
