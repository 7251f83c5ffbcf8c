package collectors

import (
	"context"
	"errors"
	"fmt"
	"regexp"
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

	search *csw.Search
	uses   map[digest.Sum]int32 // how many records have had each identifier
}

// Up to 4.2.0, GeoNetwork's CSW neither counts nor pages beyond geoNetworkCountCap.
const geoNetworkCountCap = 10_000

var geoNetworkCSWPath = regexp.MustCompile(`/[\w-]+/[a-z]{3}/csw/?$`)

func (l *cswListing) run(ctx context.Context, out *emitter) error {
	if err := l.open(ctx); err != nil {
		return err
	}
	return l.deliver(ctx, out)
}

func (l *cswListing) open(ctx context.Context) (err error) {
	c := l.criteria
	asked := csw.Filter{IDs: l.ids, Text: c.text, Boxes: c.box.parts(), After: c.after, Before: c.before}
	if l.search, err = l.client.Search(ctx, asked, l.pageSize); err != nil {
		return fmt.Errorf("asking the CSW for records: %w", err)
	}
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
	for result, err := range l.search.All(ctx) {
		more := true
		switch {
		case err != nil:
			more = out.fail(err)
		case result.Record == nil:
			out.decide(Decision{Verdict: NotISO, Reason: result.NotISO, Subject: fmt.Sprintf("record %d", result.Position)})
		default:
			ref := l.ref(result, out)
			more = out.offer(ref, ref.ID, c.selects)
		}
		if !more {
			return nil
		}
	}
	if l.search.Total() == geoNetworkCountCap && geoNetworkCSWPath.MatchString(l.client.URL) {
		return errors.New("the server counts exactly 10,000 records, where the CSW of GeoNetwork 4.0 to 4.2.0 stops counting; " +
			"there may be more, which its native search lists")
	}
	return nil
}

// ref keys a record that has no identifier by its title, which outlasts most
// edits, and numbers the records that share either.
func (l *cswListing) ref(result csw.Result, out *emitter) Ref {
	record := result.Record
	ref := Ref{Key: record.Identifier, ID: record.Identifier, Name: record.Title, Content: record.Bytes}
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
		ref.URL = l.client.RecordURL(ref.ID)
	} else {
		ref.URL = l.search.PositionURL(result.Position)
	}
	ref.FileName = l.filePrefix + ref.Key + ".xml"
	return ref
}
