package collectors

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/source/csw"
	"github.com/harvest/harvest/internal/source/geonetwork"
)

const (
	geoNetworkPrefix = "GeoNetwork-"
	// ownSchema asks GeoNetwork's CSW for each record in its own schema.
	ownSchema = "own"
)

// GeoNetwork lists the ISO records of a GeoNetwork catalog, version 2.6 or
// later, without templates and drafts. If the catalog's own search is blocked,
// it uses the CSW and gives a [Notice].
type GeoNetwork struct {
	// URL is any page or service of the catalog or of one of its portals. A
	// record's URL lists just that record.
	URL string
	// Query, if set, keeps the records whose text has all of its words.
	Query string
	// BBox, if set, keeps the records whose extent touches it.
	BBox *BBox
	// After and Before, if set, keep the records that were last changed from
	// After on, and before Before.
	After, Before time.Time
	// Selects, if set, keeps the records whose uuid starts with a match of one
	// of these regular expressions.
	Selects []string
	// Native keeps every record in its own schema, which for all but ISO 19115-3
	// takes a request each. By default the catalog converts them to ISO 19139.
	Native bool
}

// Describe implements [Collector].
func (g GeoNetwork) Describe() (Source, error) {
	at, criteria, err := g.check()
	if err != nil {
		return Source{}, err
	}
	variant := iso.GMD
	if g.Native {
		variant = "native"
	}
	return criteria.source("geonetwork "+at.Name(), at.Base.Path, g.URL, variant), nil
}

// Collect implements [Collector].
func (g GeoNetwork) Collect(ctx context.Context, session *Session) iter.Seq2[Ref, error] {
	return collect(ctx, session, func(out *emitter) error {
		out.url = fetch.Redact(g.URL)
		at, criteria, err := g.check()
		if err != nil {
			return err
		}
		out.url, out.wantsOne = at.Base.String(), at.IsRecord()
		loader, err := g.connect(ctx, session, at)
		if err != nil {
			return err
		}
		return geoNetworkListing{loader, criteria, idList(at.UUID), out}.run(ctx)
	})
}

func (g GeoNetwork) connect(ctx context.Context, session *Session, at geonetwork.Location) (*geoNetworkLoader, error) {
	site, err := geonetwork.Connect(ctx, protocolClient{Session: session}, at, session.Network().Header)
	if err != nil {
		return nil, err
	}
	return &geoNetworkLoader{session: session, site: site, csw: newCSWClient(session, site.CSW(), g.schema()), native: g.Native}, nil
}

func (g GeoNetwork) check() (at geonetwork.Location, criteria searchCriteria, err error) {
	if at, err = geonetwork.ParseLocation(g.URL); err == nil {
		criteria, err = newSearchCriteria(g.Query, g.BBox, g.Selects, g.After, g.Before)
	}
	return at, criteria, err
}

// schema is the output schema to ask the catalog's CSW for.
func (g GeoNetwork) schema() string {
	if g.Native {
		return ownSchema
	}
	return iso.GMD
}

// geoNetworkListing turns the entries of a catalog's search into refs.
type geoNetworkListing struct {
	*geoNetworkLoader
	criteria searchCriteria
	uuids    []string // if any, the only records wanted
	out      *emitter
}

func (l geoNetworkListing) run(ctx context.Context) error {
	if l.site.VirtualCSW != "" { // only that endpoint knows its filter
		return l.cswListing().run(ctx, l.out)
	}
	entries, err := l.site.Search(ctx, geonetwork.Query{UUIDs: l.uuids, Text: l.criteria.text, Boxes: l.criteria.box.parts()})
	if errors.Is(err, geonetwork.ErrBlocked) && l.site.ID == "" { // CSW knows no numeric ids
		return l.fallBack(ctx, err)
	} else if err != nil {
		return fmt.Errorf("searching the catalog: %w", err)
	}
	l.out.searched(l.criteria.search())
	if notice := l.site.LanguageNotice(); notice != "" {
		l.out.notice(notice)
	}
	for entry, err := range entries {
		more := true
		switch {
		case err != nil:
			more = l.out.fail(err)
		case !csw.IsISOSchema(entry.Schema):
			l.out.decide(Decision{Verdict: NotISO, Reason: entry.Schema, Subject: entry.UUID, Key: entry.UUID})
		default:
			more = l.out.offer(l.ref(entry), entry.UUID, l.criteria.filter)
		}
		if !more {
			break
		}
	}
	return nil
}

func (l geoNetworkListing) ref(entry geonetwork.Entry) Ref {
	ref := Ref{
		Key: entry.UUID, ID: entry.UUID, InternalID: entry.ID, Name: entry.Title,
		FileName: geoNetworkPrefix + entry.UUID + ".xml", Version: entry.ChangeDate, Loader: l.geoNetworkLoader,
	}
	ref.Modified, _ = dates.Parse(entry.ChangeDate)    // zero if there is none
	if l.native && entry.Schema != "iso19115-3.2018" { // which alone the CSW is known to leave as it is
		ref.Loader = nativeLoader{l.geoNetworkLoader}
	}
	if l.native || entry.Schema == "iso19139" {
		ref.URL = l.site.RecordURL(entry.UUID, entry.ID)
	} else {
		ref.URL = l.csw.RecordURL(entry.UUID)
	}
	return ref
}

func (l geoNetworkListing) fallBack(ctx context.Context, blocked error) error {
	listing := l.cswListing()
	if err := listing.open(ctx); err != nil {
		if !l.site.Version.Known() {
			return fmt.Errorf("found no GeoNetwork here; give the URL of its search page, such as .../geonetwork/srv/eng/catalog.search: %w", err)
		}
		return fmt.Errorf("%w; %w", blocked, err)
	}
	l.out.notice(fmt.Sprintf("%v, so its CSW is used", blocked))
	return listing.deliver(ctx, l.out)
}

func (l geoNetworkListing) cswListing() *cswListing {
	listing := &cswListing{
		client:   newCSWClient(l.session, l.site.SearchCSW(), l.csw.Schema),
		criteria: l.criteria, ids: l.uuids, pageSize: defaultPageSize, filePrefix: geoNetworkPrefix,
	}
	if l.native {
		listing.loader = nativeLoader{l.geoNetworkLoader}
	}
	return listing
}
