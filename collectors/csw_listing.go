package collectors

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/source/csw"
)

// cswListing turns the pages of a CSW into refs.
type cswListing struct {
	client     *csw.Client
	criteria   searchCriteria
	ids        []string // if any, the only records wanted
	pageSize   int
	filePrefix string
	// anyURL lets the listing go to another URL that the capabilities name.
	anyURL bool
	// loader, if set, fetches the records anew, as those in the pages will not do.
	loader Loader

	search *csw.Search
	uses   map[digest.Sum]int32 // how many records have had each identifier
	madeUp int
}

func (l *cswListing) run(ctx context.Context, out *emitter) error {
	if err := l.open(ctx); err != nil {
		return err
	}
	return l.deliver(ctx, out)
}

func (l *cswListing) open(ctx context.Context) (err error) {
	asked := csw.Filter{IDs: l.ids, Text: l.criteria.text, Boxes: l.criteria.box.parts()}
	asked.After, asked.Before = l.criteria.daysAround(1)
	if l.search, err = l.client.Search(ctx, asked, l.pageSize); err == nil {
		return nil
	}
	err = fmt.Errorf("asking the CSW for records: %w", err)
	if !l.anyURL || !csw.Refused(err) && !csw.Blocked(err) {
		return err
	}
	other, _ := l.client.Advertised(ctx)
	if other == nil {
		return err // which says more than a failure to get the capabilities
	}
	var failure error
	if l.search, failure = other.Search(ctx, asked, l.pageSize); failure != nil {
		return fmt.Errorf("%w; and at %s, which its capabilities name: %w", err, other.URL, failure)
	}
	l.client = other
	return nil
}

func (l *cswListing) deliver(ctx context.Context, out *emitter) error {
	c := l.criteria
	if c.filter.HasDates() {
		out.searched(strings.TrimPrefix(c.search()+" and the dates", " and "))
	} else {
		out.searched(c.search())
	}
	if !l.search.Sorted() {
		out.notice("the server refuses to sort, so records may move between pages; any that are missed are reported")
	}
	l.uses = map[digest.Sum]int32{}
	progress, done := out.session.Progress(), 0
	for progress.Finished(positionsUpTo(done + progressStep)) {
		done += progressStep
	}
	for result, err := range l.search.All(ctx, done) {
		for ; done+progressStep < result.Position; done += progressStep {
			progress.Finish(positionsUpTo(done + progressStep))
		}
		more := true
		switch {
		case err != nil:
			more = out.fail(err)
		case result.Record == nil:
			out.decide(Decision{Verdict: NotISO, Reason: result.NotISO, Subject: cmp.Or(result.ID, fmt.Sprintf("number %d", result.Position))})
		default:
			more = l.offer(result, out)
		}
		if !more {
			return nil
		}
	}
	if l.madeUp > 0 {
		out.notice(fmt.Sprintf("records %s: %d; --debug names them", madeUp, l.madeUp))
	}
	if len(l.ids) > 0 || len(l.uses) == 0 {
		return nil
	}
	return checkLanguage(ctx, out.session, l.client.URL)
}

// progressStep is how many positions make a part of the listing, for [Progress].
const progressStep = 10

func positionsUpTo(last int) string { return fmt.Sprint("positions up to ", last) }

const madeUp = "made up by the server from a few fields of an original in another schema"

func (l *cswListing) offer(result csw.Result, out *emitter) (more bool) {
	ref := l.ref(result, out)
	decision, err := l.criteria.afterSearch(ref.Modified).Decide(ref, ref.ID)
	if result.MadeUp && decision.Verdict == Kept {
		decision.Reason = madeUp
		l.madeUp++
	}
	return out.settle(ref, decision, err)
}

// ref keys a record that has no identifier by its title, which outlasts most
// edits, and numbers the records that share either.
func (l *cswListing) ref(result csw.Result, out *emitter) Ref {
	record := result.Record
	ref := Ref{Key: result.ID, ID: result.ID, Name: record.Title, Content: record.Bytes}
	ref.Modified, _ = dates.Parse(record.DateStamp) // zero if there is none
	if ref.ID == "" {
		ref.Key = "unidentified-" + digest.Strings(record.Title).String()
	}
	sum := digest.Strings(ref.Key)
	l.uses[sum]++
	use := l.uses[sum]
	if use > 1 {
		ref.Key = fmt.Sprintf("%s~%d", ref.Key, use)
	}
	if use == 2 && ref.ID != "" {
		out.notice(fmt.Sprintf("different records share the identifier %q; each is kept", ref.ID))
	}
	if use == 1 && ref.ID != "" {
		ref.URL = cmp.Or(result.URL, l.search.RecordURL(ref.ID))
		if l.loader != nil {
			ref.Content, ref.Loader = nil, l.loader
		}
	} else {
		ref.URL = l.search.PositionURL(result.Position)
	}
	ref.FileName = l.filePrefix + ref.Key + ".xml"
	return ref
}
