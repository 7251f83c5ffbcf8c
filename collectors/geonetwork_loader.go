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
// The two routes give different bytes for one record, which would look like a
// change. So only a refusal leads to the second route, never a fault that may pass.
type geoNetworkLoader struct {
	session *Session
	site    *geonetwork.Site
	csw     *csw.Client
	native  bool

	mu      sync.Mutex
	checked bool
	cswOff  error // why, if it is

	// piecemeal is held by a batch that takes many requests. Such a batch keeps
	// every worker busy, and may be too large for several to be in memory.
	piecemeal sync.Mutex
}

// wantedRecord is a record that is wanted, and the place for the outcome.
type wantedRecord struct {
	ref    Ref
	loaded *Loaded
}

// Load implements [Loader].
func (l *geoNetworkLoader) Load(ctx context.Context, refs []Ref) []Loaded {
	loaded, slots := make([]Loaded, len(refs)), make([]wantedRecord, len(refs))
	for i, ref := range refs {
		slots[i] = wantedRecord{ref, &loaded[i]}
	}
	if len(refs) == 0 {
		return loaded
	}
	switch off, err := l.checkCSW(ctx, refs); {
	case err != nil:
		l.fail(slots, err)
	case off != nil:
		l.piecemeal.Lock()
		defer l.piecemeal.Unlock()
		l.loadSingly(ctx, slots, off)
	default:
		if answer := l.askCSW(ctx, slots); errors.Is(answer.refusal, csw.ErrTooMany) {
			l.loadLarge(ctx, slots)
		} else {
			_ = l.settle(ctx, slots, answer) // the slots have the error too
		}
	}
	return loaded
}

// loadLarge loads a batch in the parts that fit into a reply.
func (l *geoNetworkLoader) loadLarge(ctx context.Context, slots []wantedRecord) {
	l.piecemeal.Lock()
	defer l.piecemeal.Unlock()
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(l.session.Workers())
	for len(slots) > 0 {
		part := slots[:min(len(slots), l.csw.Fit())]
		slots = slots[len(part):]
		requests.Go(func() error { return l.loadBatch(ctx, part) })
	}
	_ = requests.Wait() // the slots have the error too
}

// loadBatch fills every slot. It returns an error if the server is in trouble,
// so that no further part of the batch is asked for.
func (l *geoNetworkLoader) loadBatch(ctx context.Context, slots []wantedRecord) error {
	return l.settle(ctx, slots, l.askCSW(ctx, slots))
}

// settle fills the slots that the answer serves, and asks again for the others.
func (l *geoNetworkLoader) settle(ctx context.Context, slots []wantedRecord, answer batchAnswer) error {
	switch results := answer.results; {
	case answer.trouble != nil:
		l.fail(slots, answer.trouble)
		return answer.trouble
	case len(slots) > 1 && answer.refusal != nil:
		return l.loadEach(ctx, [][]wantedRecord{slots[:len(slots)/2], slots[len(slots)/2:]})
	case len(slots) > 1:
		return l.loadEach(ctx, matchByIdentifier(slots, results))
	case len(results) == 1 && results[0].Record != nil: // whatever its fileIdentifier
		slots[0].loaded.Content = results[0].Record.Bytes
	default:
		l.loadSingly(ctx, slots, cmp.Or(answer.refusal, errors.New("it leaves the record out")))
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

// batchAnswer tells a refusal of the records from trouble with the server.
type batchAnswer struct {
	results          []csw.Result
	refusal, trouble error
}

func (l *geoNetworkLoader) askCSW(ctx context.Context, slots []wantedRecord) batchAnswer {
	ids := make([]string, len(slots))
	for i, slot := range slots {
		ids[i] = slot.ref.ID
	}
	results, err := l.csw.ByID(ctx, ids...)
	if mayBeTransient(err) {
		if l.ping(ctx) != nil {
			return batchAnswer{trouble: err}
		}
		if len(ids) == 1 { // otherwise the halves are the second try
			results, err = l.csw.ByID(ctx, ids...)
		}
	}
	if isLastingRefusal(err) {
		return batchAnswer{refusal: err}
	}
	return batchAnswer{results: results, trouble: err}
}

// matchByIdentifier fills the slots whose uuid is the fileIdentifier of exactly one
// result, and returns each of the others as a batch of its own.
func matchByIdentifier(slots []wantedRecord, results []csw.Result) (unmatched [][]wantedRecord) {
	claims := make(map[string][]*iso.Record, len(results))
	for _, result := range results {
		if record := result.Record; record != nil {
			claims[record.Identifier] = append(claims[record.Identifier], record)
		}
	}
	for _, slot := range slots {
		if records := claims[slot.ref.ID]; len(records) == 1 {
			slot.loaded.Content = records[0].Bytes
		} else {
			unmatched = append(unmatched, []wantedRecord{slot})
		}
	}
	return unmatched
}

// loadSingly takes the second route. refusal is why the CSW will not do.
func (l *geoNetworkLoader) loadSingly(ctx context.Context, slots []wantedRecord, refusal error) {
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(l.session.Workers())
	for _, slot := range slots {
		requests.Go(func() error {
			record, err := l.fetchOwn(ctx, slot.ref)
			switch {
			case err != nil:
				slot.loaded.Err = err
			case l.native || record.Root.Space == iso.GMD || record.Root.Space == iso.GMI:
				slot.loaded.Content = record.Bytes
			default: // the API's own converter always counts as a view
				l.fail([]wantedRecord{slot}, fmt.Errorf("the record is a %s, and the CSW does not convert it to ISO 19139 (%w); "+
					"use --native to get it as it is", record.RootName, refusal))
			}
			if fetch.Unreachable(err) {
				return err // the rest fail with it, unasked
			}
			return nil
		})
	}
	_ = requests.Wait() // the slots have the error too
}

func (l *geoNetworkLoader) fetchOwn(ctx context.Context, ref Ref) (record *iso.Record, err error) {
	req := fetch.Request{URL: l.site.RecordURL(ref.ID, ref.InternalID)}
	req.Header = http.Header{"Accept": {"application/xml"}} // given a choice, the catalog sends errors as HTML
	err = csw.Exchange(ctx, protocolClient{Session: l.session, oneRecord: true}, req, func(body []byte, _ *url.URL) error {
		if record, err = iso.Parse(body, l.session.Network().MaxXMLDepth); err == nil {
			record, err = record.WithoutGeoNetworkInfo()
		}
		return err
	})
	return record, errorAt(req.URL, err)
}

func (l *geoNetworkLoader) fail(slots []wantedRecord, err error) {
	for _, slot := range slots {
		slot.loaded.Err = l.session.ErrorAt(slot.ref.URL, err)
	}
}
