package collectors

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/source/datepath"
	"github.com/harvest/harvest/internal/source/thredds"
)

// seriesSet gathers the files that have a date in their path. They wait for the
// end of the walk, as any catalog may add to any series.
type seriesSet struct {
	byKey  map[string]*series
	failed []string // the URLs at which the listing failed
	ended  bool     // the caller wants no more

	// Of the catalog being visited:
	branch   *branch[catalogPage]
	siblings datepath.Siblings
}

// series is the files of one template. Only its ends are kept whole, so that a
// million files fit in memory.
type series struct {
	template    string
	first, last *seriesEnd
	between     []seriesFile

	top      *branch[catalogPage] // the lowest catalog that leads to every file
	modified time.Time
	size     int64
	// version adds up those of the files, which may come in any order. It counts
	// only if every file has one.
	version     uint64
	unversioned bool
}

type seriesEnd struct {
	seriesFile
	when, group string
	catalog     *thredds.Catalog
	dataset     *thredds.Dataset
}

// enter readies the set for the datasets of a catalog.
func (set *seriesSet) enter(b *branch[catalogPage]) {
	set.branch, set.siblings = b, datepath.Siblings{}
	for _, dataset := range b.page.Datasets {
		set.siblings.Add(dataset.URLPath)
	}
}

// watch notes the failures that pass through out.
func (set *seriesSet) watch(out *emitter) {
	yield := out.yield
	out.yield = func(ref Ref, err error) bool {
		if located, ok := errors.AsType[*Error](err); ok {
			set.failed = append(set.failed, located.URL)
		}
		set.ended = set.ended || !yield(ref, err)
		return !set.ended
	}
}

// holdForSeries takes a dataset that has passed the filters, if its path has a date.
func (l *threddsListing) holdForSeries(catalog *thredds.Catalog, dataset *thredds.Dataset, service thredds.Access, group string) (held bool) {
	set := l.series
	dated := set.siblings.Parse(strings.TrimLeft(service.Path, "/"))
	if dated.When == "" {
		return false
	}
	file := &seriesEnd{newSeriesFile(l.endpoints(), dataset.Metadata()), dated.When, group, catalog, dataset}
	key := "series " + fetch.HostOf(service.URL) + "/" + dated.Template
	s := set.byKey[key]
	switch {
	case s == nil:
		s = &series{template: key[len(key)-len(dated.Template):], first: file, last: file, top: set.branch}
		set.byKey[key] = s
	case file.when == s.first.when || file.when == s.last.when:
		l.session.Report(passOver(dataset, Duplicate, ""))
		return true
	default:
		if s.first == s.last {
			l.session.Report(passOver(s.first.dataset, InSeries, ""))
		}
		l.session.Report(passOver(dataset, InSeries, ""))
		s.insert(file)
		s.top = commonAncestor(s.top, set.branch)
	}
	version := dataset.Version()
	s.version, s.unversioned = s.version+digest.Strings(service.URL, version).Short(), s.unversioned || version == ""
	s.size += max(dataset.Size, 0)
	if modified := dataset.FixedModified(); modified.After(s.modified) {
		s.modified = modified
	}
	return true
}

func (s *series) insert(file *seriesEnd) {
	alone := s.first == s.last
	if file.when < s.first.when {
		file, s.first = s.first, file
	} else if file.when > s.last.when {
		file, s.last = s.last, file
	}
	if !alone {
		s.between = append(s.between, file.seriesFile)
	}
}

// commonAncestor returns a's start catalog if the two have different ones.
func commonAncestor[P page](a, b *branch[P]) *branch[P] {
	for a != b && a.level+b.level > 0 {
		if a.level >= b.level {
			a = a.parent
		} else {
			b = b.parent
		}
	}
	return a
}

// yieldSeries ends a walk with the series, and the dated files that are in none.
func (l *threddsListing) yieldSeries() {
	set := l.series
	keys := slices.SortedFunc(maps.Keys(set.byKey), func(a, b string) int {
		return cmp.Or(strings.Compare(set.byKey[a].last.group, set.byKey[b].last.group), strings.Compare(a, b))
	})
	for _, key := range keys {
		s := set.byKey[key]
		delete(set.byKey, key)
		if set.ended || !l.yield(l.seriesRef(key, s), nil) {
			return
		}
	}
}

func (l *threddsListing) seriesRef(key string, s *series) Ref {
	last, alone := s.last, s.first == s.last
	l.access = last.catalog.AppendAccess(l.access[:0], last.dataset)
	service, _ := l.recordService(last.catalog, last.dataset)
	// A series that is down to one file stays one, and so keeps its identifier.
	if alone && !l.session.Has(key) {
		location, _ := fetch.ParseURL(service.URL) // as it did when the dataset was met
		ref := l.recordRef(last.catalog, last.dataset, service, recordKey(location, last.dataset, service), last.group)
		ref.Path = flatName(s.template) // the series takes over this record's file when a second one comes
		l.session.Report(Decision{Verdict: Kept, Subject: ref.ID, Key: ref.Key})
		return ref
	}
	ref := Ref{
		URL: entryURL(s.top.url, s.template), Key: key, FileName: flatName(s.template), Group: last.group,
		ID: s.template, Name: path.Base(s.template), Modified: s.modified, Size: s.size, Metadata: last.metadata,
		Access: []Access{{Service: "Catalog", URL: publicURL(s.top.url).String()}},
	}
	l.session.Report(Decision{Verdict: Kept, Subject: ref.ID, Key: key})
	if i := slices.IndexFunc(l.series.failed, s.mayHaveFilesAt); i >= 0 {
		ref.Obtain = failWith(fmt.Errorf("the series is not built, as files of it may be in a catalog that failed; if that lasts, leave it out with --skip: %s", l.series.failed[i]))
		return ref
	}
	if !s.unversioned {
		ref.Version = fmt.Sprintf("%d %x", len(s.between), s.version)
	}
	// The data's host names the series, as the catalog's may be any that lists it.
	identifier := l.identifier(Ref{URL: service.URL, Key: key, ID: s.template, Metadata: last.metadata}, s.template)
	ref.Obtain = s.obtain(identifier, dataAccess(l.access))
	return ref
}

// mayHaveFilesAt reports whether the catalog at a URL could list files of the
// series. Only where catalogs mirror the files' folders can that be ruled out.
func (s *series) mayHaveFilesAt(failed string) bool {
	at, err := url.Parse(failed)
	if err != nil || at.Host == "" {
		return true
	}
	folderOf := func(p string) string {
		folder, _ := path.Split(p)
		return datepath.Parse(folder).Template
	}
	own := s.last.group
	if folder := folderOf(s.template); folder == "" || !strings.HasSuffix(folderOf(own), "/"+folder) {
		return true
	}
	isOtherFile := path.Ext(at.Path) == ".xml" && path.Base(at.Path) != path.Base(own)
	return !isOtherFile && strings.HasPrefix(folderOf(own), folderOf(fetch.HostName(at)+at.Path))
}
