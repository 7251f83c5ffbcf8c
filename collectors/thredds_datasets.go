package collectors

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/source/thredds"
)

// yieldDatasets decides on each dataset of a catalog, and reports whether to go on.
func (l *threddsListing) yieldDatasets(catalog *thredds.Catalog, group string) bool {
	yield := l.yieldRecord
	if l.isWanted != nil {
		yield = l.yieldDataURLs
	}
	for i, dataset := range catalog.Datasets {
		catalog.Datasets[i] = nil // a large catalog is let go of as it is yielded
		l.access = catalog.AppendAccess(l.access[:0], dataset)
		switch {
		case dataset.Alias:
			l.session.Report(passOver(dataset, Duplicate, "an alias"))
		case len(l.access) == 0 && dataset.IsContainer():
			l.session.Report(passOver(dataset, Container, ""))
		case !yield(catalog, dataset, group):
			return false
		}
	}
	return true
}

func passOver(dataset *thredds.Dataset, verdict Verdict, reason string) Decision {
	return Decision{Verdict: verdict, Reason: reason, Subject: cmp.Or(dataset.ID, dataset.URLPath, dataset.Name)}
}

func (l *threddsListing) yieldRecord(catalog *thredds.Catalog, dataset *thredds.Dataset, group string) (more bool) {
	service, found := l.recordService(catalog, dataset)
	if !found {
		l.session.Report(passOver(dataset, NoService, l.whyNoRecord(catalog, dataset)))
		return true
	}
	location, err := fetch.ParseURL(service.URL)
	if err != nil {
		l.session.Report(passOver(dataset, NoService, "only http and https are followed"))
		return true
	}
	decision, err := l.decide(dataset, service, fetch.HostName(location), recordKey(location, dataset, service))
	if err != nil {
		l.fail(errorAt(catalog.URL.String(), err))
		return false
	}
	if decision.Verdict == Kept && l.series != nil && l.holdForSeries(catalog, dataset, service, group) {
		return true
	}
	l.session.Report(decision)
	return decision.Verdict != Kept || l.yield(l.recordRef(catalog, dataset, service, decision.Key, group), nil)
}

func idOf(dataset *thredds.Dataset, service thredds.Access) string {
	return cmp.Or(dataset.ID, service.Path)
}

func recordKey(location *url.URL, dataset *thredds.Dataset, service thredds.Access) string {
	return pageKey(location) + " " + idOf(dataset, service)
}

// decide applies the filters to a dataset at one of its services. After an error
// the listing must stop.
func (l *threddsListing) decide(dataset *thredds.Dataset, service thredds.Access, host, key string) (Decision, error) {
	decided := func(verdict Verdict, reason string, err error) (Decision, error) {
		decision := passOver(dataset, verdict, reason)
		decision.Key = key
		return decision, err
	}
	if l.hosts != nil && !l.hosts[host] {
		return decided(OutOfReach, offHost, nil)
	}
	if skip, err := l.skips.first(dataset.Name); err != nil {
		return decided(Skipped, "", err)
	} else if skip != nil {
		return decided(Skipped, skip.String(), nil)
	}
	if d, err := l.filter.Decide(Ref{Modified: dataset.Modified()}, idOf(dataset, service)); d.Verdict != Kept {
		return decided(d.Verdict, d.Reason, err)
	}
	if !l.seen.Add(key) {
		return decided(Duplicate, "", nil)
	}
	return decided(Kept, "", nil)
}

// refOf returns the Ref of a dataset at one of its services.
func (l *threddsListing) refOf(catalog *thredds.Catalog, dataset *thredds.Dataset, service thredds.Access, key, group string) Ref {
	ref := Ref{
		URL: service.URL, Key: key, Group: group, FileName: flatName(service.Path),
		ID: idOf(dataset, service), Name: dataset.Name, Modified: dataset.Modified(), Size: max(dataset.Size, 0),
		Access: dataAccess(l.access), Metadata: dataset.Metadata(), Version: dataset.Version(),
	}
	if service.IsISO() {
		ref.URL, ref.Fill, ref.Obtain = catalog.RecordURL(service.URL, ref.ID), l.fill, obtainRecord
	}
	return ref
}

func (l *threddsListing) recordRef(catalog *thredds.Catalog, dataset *thredds.Dataset, service thredds.Access, key, group string) Ref {
	ref := l.refOf(catalog, dataset, service, key, group)
	if !service.IsISO() {
		ref.Modified = dataset.FixedModified()
		ref.Obtain = l.builder(ref, catalog.URL, service.Path)
	}
	return ref
}

func flatName(urlPath string) string { return filename.Flat(strings.TrimLeft(urlPath, "/")) + ".xml" }

func dataAccess(all []thredds.Access) []Access {
	list := make([]Access, 0, len(all))
	for _, access := range all {
		if !access.IsISO() {
			list = append(list, Access{Service: access.Service, URL: access.URL})
		}
	}
	return list
}
