package collectors

import (
	"cmp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/source/thredds"
)

// yieldDatasets decides on each dataset of a catalog, and reports whether to go on.
func (l *threddsListing) yieldDatasets(catalog *thredds.Catalog, group string) bool {
	for i, dataset := range catalog.Datasets {
		catalog.Datasets[i] = nil // a large catalog is let go of as it is yielded
		ref, decision, err := l.judge(catalog, dataset)
		if err != nil {
			l.fail(errorAt(catalog.URL.String(), err))
			return false
		}
		if l.session.Report(decision); decision.Verdict != Kept {
			continue
		}
		ref.Group = group
		if !l.yield(ref, nil) {
			return false
		}
	}
	return true
}

func (l *threddsListing) judge(catalog *thredds.Catalog, dataset *thredds.Dataset) (Ref, Decision, error) {
	decision := Decision{Subject: cmp.Or(dataset.ID, dataset.URLPath, dataset.Name)}
	leave := func(verdict Verdict, reason string, err error) (Ref, Decision, error) {
		decision.Verdict, decision.Reason = verdict, reason
		return Ref{}, decision, err
	}
	if dataset.Alias {
		return leave(Duplicate, "an alias", nil)
	}
	l.access = catalog.AppendAccess(l.access[:0], dataset)
	i := slices.IndexFunc(l.access, thredds.Access.IsISO)
	if i < 0 && dataset.IsContainer() {
		return leave(Container, "", nil)
	} else if i < 0 {
		return leave(NoService, catalog.WhyNoISO(dataset), nil)
	}
	service := l.access[i]
	location, err := fetch.ParseURL(service.URL)
	if err != nil {
		return leave(NoService, "only http and https are followed", nil)
	}
	id := cmp.Or(dataset.ID, service.Path)
	decision.Key = pageKey(location) + " " + id
	if l.isOffHost(location) {
		return leave(OutOfReach, offHost, nil)
	}
	if skip, err := l.skips.first(dataset.Name); err != nil {
		return leave(Skipped, "", err)
	} else if skip != nil {
		return leave(Skipped, skip.String(), nil)
	}
	modified := dataset.Modified()
	if d, err := l.filter.Decide(Ref{Modified: modified}, id); d.Verdict != Kept {
		return leave(d.Verdict, d.Reason, err)
	}
	if !l.seen.Add(decision.Key) {
		return leave(Duplicate, "", nil)
	}
	decision.Verdict = Kept
	return Ref{
		URL: catalog.RecordURL(service.URL, id), Key: decision.Key,
		FileName: flatName(service.Path),
		ID:       id, Name: dataset.Name, Modified: modified, Size: max(dataset.Size, 0),
		Access: dataAccess(l.access), Metadata: dataset.Metadata(), Version: dataset.Version(),
		Fill: l.fill, Obtain: obtainRecord,
	}, decision, nil
}

func flatName(urlPath string) string { return filename.Flat(strings.TrimLeft(urlPath, "/")) + ".xml" }

func dataAccess(all []thredds.Access) []Access {
	list := make([]Access, 0, len(all)-1)
	for _, access := range all {
		if !access.IsISO() {
			list = append(list, Access{Service: access.Service, URL: access.URL})
		}
	}
	return list
}
