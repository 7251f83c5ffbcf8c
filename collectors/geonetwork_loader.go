package collectors

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/harvest/harvest/internal/csw"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/geonetwork"
	"github.com/harvest/harvest/internal/iso"
)

// gnLoader fetches records in batches from a catalog's CSW, and singly from its
// own API those that the CSW does not give.
//
// The two routes give different bytes for one record, which would look like a
// change. So only a refusal leads to the second route, never a fault that may pass.
type gnLoader struct {
	session *Session
	site    *geonetwork.Site
	csw     *csw.Client
	native  bool

	mu      sync.Mutex
	checked bool
	cswOff  error // why, if it is
}

// gnWitnesses is how many records are tried to tell a closed CSW from an outage.
// One would not do, as a listed record may be gone.
const gnWitnesses = 2

// gnSlot is a record that is wanted, and the place for the outcome.
type gnSlot struct {
	ref    Ref
	loaded *Loaded
}

// Load implements [Loader].
func (l *gnLoader) Load(ctx context.Context, refs []Ref) []Loaded {
	loaded, slots := make([]Loaded, len(refs)), make([]gnSlot, len(refs))
	for i, ref := range refs {
		slots[i] = gnSlot{ref, &loaded[i]}
	}
	if len(refs) == 0 {
		return loaded
	}
	switch off, err := l.checkCSW(ctx, refs); {
	case err != nil:
		l.fail(slots, err)
	case off != nil:
		l.loadSingly(ctx, slots, off)
	default:
		_ = l.loadBatch(ctx, slots) // the slots have the error too
	}
	return loaded
}

// checkCSW finds out once whether the CSW is off. It does not go by a batch,
// whose failure may be one record's fault.
func (l *gnLoader) checkCSW(ctx context.Context, refs []Ref) (off, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.checked {
		return l.cswOff, nil
	}
	err = l.ping(ctx)
	if gnMayPass(err) {
		// It counts only if it lasts while the rest of the catalog answers.
		if !l.givesAny(ctx, refs[:min(len(refs), gnWitnesses)]) {
			return nil, err
		}
		err = l.ping(ctx)
	}
	if err != nil && !gnIsRefusal(err) {
		return nil, err
	}
	l.checked, l.cswOff = true, err
	return l.cswOff, nil
}

func (l *gnLoader) givesAny(ctx context.Context, refs []Ref) bool {
	return slices.ContainsFunc(refs, func(ref Ref) bool {
		_, err := l.fetchOwn(ctx, ref)
		return err == nil
	})
}

// ping asks for a record that does not exist, to which a working CSW says nothing.
func (l *gnLoader) ping(ctx context.Context) error {
	_, err := l.csw.ByID(ctx, "00000000-0000-0000-0000-000000000000")
	return err
}

// gnMayPass reports whether err could be either a refusal or a bad moment,
// such as the 404 of a server that is restarting.
func gnMayPass(err error) bool {
	return fetch.Status(err) == http.StatusInternalServerError || csw.Blocked(err)
}

// gnIsRefusal judges an error once a bad moment has been ruled out.
func gnIsRefusal(err error) bool { return csw.Refused(err) || gnMayPass(err) }

// loadBatch fills every slot. It returns an error if the server is in trouble,
// so that no further part of the batch is asked for.
func (l *gnLoader) loadBatch(ctx context.Context, slots []gnSlot) error {
	results, refusal, err := l.askCSW(ctx, slots)
	switch {
	case err != nil:
		l.fail(slots, err)
		return err
	case len(slots) > 1 && refusal != nil:
		return l.loadEach(ctx, [][]gnSlot{slots[:len(slots)/2], slots[len(slots)/2:]})
	case len(slots) > 1:
		return l.loadEach(ctx, gnMatch(slots, results))
	case len(results) == 1 && results[0].Record != nil: // whatever its fileIdentifier
		slots[0].loaded.Content = results[0].Record.Bytes
		return nil
	case refusal == nil:
		refusal = errors.New("it leaves the record out")
	}
	l.loadSingly(ctx, slots, refusal)
	return nil
}

func (l *gnLoader) loadEach(ctx context.Context, batches [][]gnSlot) (err error) {
	for _, batch := range batches {
		if err != nil {
			l.fail(batch, err)
		} else {
			err = l.loadBatch(ctx, batch)
		}
	}
	return err
}

// askCSW tells a refusal of these records from trouble with the server.
func (l *gnLoader) askCSW(ctx context.Context, slots []gnSlot) (results []csw.Result, refusal, trouble error) {
	ids := make([]string, len(slots))
	for i, slot := range slots {
		ids[i] = slot.ref.ID
	}
	results, err := l.csw.ByID(ctx, ids...)
	if gnMayPass(err) {
		if l.ping(ctx) != nil {
			return nil, nil, err
		}
		if len(ids) == 1 { // otherwise the halves are the second try
			results, err = l.csw.ByID(ctx, ids...)
		}
	}
	if gnIsRefusal(err) {
		return nil, err, nil
	}
	return results, nil, err
}

// gnMatch fills the slots whose uuid is the fileIdentifier of exactly one
// result, and returns each of the others as a batch of its own.
func gnMatch(slots []gnSlot, results []csw.Result) (unmatched [][]gnSlot) {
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
			unmatched = append(unmatched, []gnSlot{slot})
		}
	}
	return unmatched
}

// loadSingly takes the second route. refusal is why the CSW will not do.
func (l *gnLoader) loadSingly(ctx context.Context, slots []gnSlot, refusal error) {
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
				l.fail([]gnSlot{slot}, fmt.Errorf("the record is a %s, and the CSW does not convert it to ISO 19139 (%w); "+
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

func (l *gnLoader) fetchOwn(ctx context.Context, ref Ref) (record *iso.Record, err error) {
	req := l.session.recordRequest(l.site.RecordURL(ref.ID, ref.InternalID))
	req.Header = http.Header{"Accept": {"application/xml"}} // given a choice, the catalog sends errors as HTML
	err = l.session.client.Do(ctx, req, func(resp *fetch.Response) error {
		body, err := resp.Bytes()
		if err == nil {
			record, err = iso.Parse(body, l.session.network.MaxXMLDepth)
		}
		if err == nil {
			record, err = record.WithoutGeoNetworkInfo()
		}
		return err
	})
	return record, errorAt(req.URL, err)
}

func (l *gnLoader) fail(slots []gnSlot, err error) {
	for _, slot := range slots {
		slot.loaded.Err = errorAt(slot.ref.URL, l.session.client.Scrub(err))
	}
}
