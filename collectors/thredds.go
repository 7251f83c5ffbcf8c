package collectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/source/thredds"
)

// Thredds walks THREDDS catalogs and yields each dataset that has an ISO service,
// or whose record it is asked to build. Listing takes one request per catalog and
// none per dataset.
//
// Patterns behave as Python's re.match: they are anchored at the start only, and
// may use lookarounds.
type Thredds struct {
	// URL is the start catalog as a browser shows it: catalog.xml, catalog.html,
	// /thredds/, or one dataset of a catalog (?dataset=ID or #ID).
	URL string
	// MoreURLs are further start catalogs of the same source.
	MoreURLs []string

	// Selects, if any, keep only datasets whose ID matches one of them.
	Selects []string
	// Skips leave out datasets by name and catalogRefs by title. Nil means
	// [DefaultSkips]; an empty slice means none.
	Skips []string
	// After and Before keep datasets modified at or after, and before, those
	// times. A dataset without a modified date is kept.
	After, Before time.Time
	// Depth, if set, is how many levels of catalogRefs to follow; new(0) reads
	// the start catalog only.
	Depth *int
	// SameHost leaves out what is on other hosts than the start catalogs.
	SameHost bool
	// MaxCatalogDepth is the level past which a tree is refused as endless. The
	// default is 64.
	MaxCatalogDepth int

	// NoFill keeps the server's bytes. Otherwise a record that lacks an identifier,
	// a title or any data link, as those of TDS 5 do, is completed from the catalog
	// when it is downloaded; see [Ref.Fill].
	NoFill bool

	// Build builds a record for each dataset that lists no ISO service, from
	// OPeNDAP and its catalog entry. BuildAll does so whether or not it lists one.
	// [Session.Obtain] gives such a record; its [Ref.URL] is that of the data.
	Build, BuildAll bool
	// Series makes one record of the files whose paths differ only in a date. It
	// implies Build.
	Series bool
	// Service, if set, lists data in place of records: one Ref for each URL of
	// that service type, such as "opendap" or "wms", "http" for HTTPServer, or "any".
	Service string
}

// DefaultSkips returns the patterns that leave out the single files and forecast
// runs behind aggregations, where their catalogs have the usual titles. The runs
// of a GRIB collection have not. Append to the result to extend them.
func DefaultSkips() []string {
	return []string{
		`.*(?<![Pp]ro)files.*`,
		`.*Individual Files.*`,
		`.*File_Access.*`,
		`.*Forecast Model Run.*`,
		`.*Constant Forecast Offset.*`,
		`.*Constant Forecast Date.*`,
	}
}

// Describe implements [Collector].
func (t Thredds) Describe() (Source, error) {
	l, err := t.prepare()
	if err != nil {
		return Source{}, err
	}
	names := make([]string, len(l.starts))
	for i, start := range l.starts {
		// Every way to paste a server's root is one source.
		names[i] = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(pageKey(start), "catalog.xml"), "/"), "/catalog")
	}
	slices.Sort(names)
	variant := ""
	if l.fill {
		variant = "filled"
	}
	return Source{
		Name:       "thredds " + strings.Join(names, " "),
		URLs:       t.urls(),
		Filter:     fmt.Sprintf("%v skip=%q depth=%d same-host=%t", l.filter, l.skips, *cmp.Or(t.Depth, new(-1)), t.SameHost),
		Variant:    variant + l.building.variant(),
		MayBeEmpty: l.filter.HasDates(),
		Advice:     l.building.advice(),
	}, nil
}

const enableISO = "The ISO service seems to be off. On a TDS, the administrator can turn it on with " +
	"<NCISO><isoAllow>true</isoAllow></NCISO> in threddsConfig.xml and a service of type ISO in the catalog; " +
	"TDS 5.5 and 5.6 also need the ncISO plugin."

func (t Thredds) urls() []string { return append([]string{t.URL}, t.MoreURLs...) }

// Collect implements [Collector].
func (t Thredds) Collect(ctx context.Context, session *Session) iter.Seq2[Ref, error] {
	return collect(ctx, session, func(out *emitter) error {
		l, err := t.prepare()
		if err != nil {
			return err
		}
		l.emitter = out
		w := walker[catalogPage]{emitter: out, depth: t.Depth, maxLevels: t.MaxCatalogDepth, whole: t.Series, load: l.load, visit: l.visit}
		if l.series != nil {
			l.series.watch(out)
		}
		w.walk(ctx, l.starts)
		l.finish()
		return nil
	})
}

// threddsListing is one walk in progress.
type threddsListing struct {
	starts []*url.URL
	hosts  map[string]bool // those allowed; nil: all
	filter Filter
	skips  patterns
	fill   bool

	building  building
	buildable int                       // datasets passed over because building is off
	series    *seriesSet                // nil unless series are asked for
	isWanted  func(thredds.Access) bool // nil unless data URLs are

	*emitter
	seen, identifiers digest.Set
	access            []thredds.Access // reused between datasets
}

func (t Thredds) prepare() (l *threddsListing, err error) {
	if err := checkDepths(t.Depth, t.MaxCatalogDepth); err != nil {
		return nil, err
	}
	l = &threddsListing{seen: digest.Set{}, identifiers: digest.Set{}, fill: !t.NoFill, building: t.building(), isWanted: serviceMatcher(t.Service)}
	if l.isWanted != nil && l.building != buildNone {
		return nil, errors.New("a service's URLs can only be listed, so --service does not go with --build, --build-all or --series")
	}
	if t.Series {
		l.series = &seriesSet{byKey: map[string]*series{}}
	}
	if l.filter, err = NewFilter(t.Selects, t.After, t.Before); err != nil {
		return nil, err
	}
	if t.Skips == nil {
		t.Skips = DefaultSkips()
	}
	if l.skips, err = compilePatterns(t.Skips); err != nil {
		return nil, err
	}
	if t.SameHost {
		l.hosts = map[string]bool{}
	}
	for _, text := range t.urls() {
		pasted, err := fetch.ParseURL(text)
		if err != nil {
			return nil, err
		}
		start := thredds.XMLForm(fetch.Bare(pasted))
		if _, id := thredds.WithoutDataset(start); id == "" && pasted.Fragment != "" {
			start = thredds.WithDataset(start, pasted.Fragment)
		}
		if l.starts = append(l.starts, start); t.SameHost {
			l.hosts[fetch.HostName(start)] = true
		}
	}
	return l, nil
}

func (l *threddsListing) visit(b *branch[catalogPage]) (links []*url.URL, more bool) {
	catalog := b.page.Catalog
	if b.parent == nil && l.hosts != nil {
		l.hosts[fetch.HostName(catalog.URL)] = true
	}
	if l.isOffHost(catalog.URL) {
		l.session.Report(branchDecision(OutOfReach, offHost, b.url))
		return nil, true
	}
	l.session.Report(branchDecision(Kept, "", b.url))
	if l.series != nil {
		l.series.enter(b)
	}
	if !l.yieldDatasets(catalog, pageKey(b.url)) {
		return nil, false
	}
	return l.links(catalog)
}

const offHost = "on another host"

func (l *threddsListing) isOffHost(u *url.URL) bool {
	return l.hosts != nil && !l.hosts[fetch.HostName(u)]
}

func (l *threddsListing) links(catalog *thredds.Catalog) (links []*url.URL, more bool) {
	for _, ref := range catalog.Refs {
		skip, err := l.skips.first(ref.Title)
		if err != nil {
			l.fail(errorAt(catalog.URL.String(), err))
			return nil, false
		}
		switch link, err := catalog.Resolve(ref); {
		case err != nil && skip != nil:
			l.session.Report(Decision{Verdict: Skipped, Reason: skip.String(), Subject: ref.Title, Branch: true})
		case err != nil:
			if !l.fail(errorAt(catalog.URL.String(), fmt.Errorf("the catalogRef %q is not followed: %w; leave it out with --skip", ref.Title, err))) {
				return nil, false
			}
		case skip != nil:
			l.session.Report(branchDecision(Skipped, skip.String(), link))
		case l.isOffHost(link):
			l.session.Report(branchDecision(OutOfReach, offHost, link))
		default:
			links = append(links, link)
		}
	}
	return links, true
}
