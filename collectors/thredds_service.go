package collectors

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/source/thredds"
)

var errData = errors.New("this is data, not an ISO record; a collector with a Service is for listing")

// serviceMatcher returns the test for a value of [Thredds.Service], or nil for records.
func serviceMatcher(serviceType string) func(thredds.Access) bool {
	switch serviceType = strings.ToLower(strings.TrimSpace(serviceType)); serviceType {
	case "":
		return nil
	case "any":
		return func(a thredds.Access) bool { return !isResolver(a) }
	case "opendap", "dods":
		return isDAP2
	case "http":
		serviceType = "httpserver"
	case "ncss":
		serviceType = "netcdfsubset"
	}
	return func(a thredds.Access) bool { return strings.EqualFold(a.Service, serviceType) }
}

// yieldDataURLs yields a dataset once for each of its wanted services, and
// reports whether to go on.
func (l *threddsListing) yieldDataURLs(catalog *thredds.Catalog, dataset *thredds.Dataset, group string) bool {
	offered := false
	for _, service := range l.access {
		if !l.isWanted(service) {
			continue
		}
		offered = true
		// URLs such as gsiftp: are listed too, as nothing is asked of them.
		decision, err := l.decide(dataset, service, fetch.HostOf(service.URL), service.URL)
		if err != nil {
			l.fail(errorAt(catalog.URL.String(), err))
			return false
		}
		if l.session.Report(decision); decision.Verdict != Kept {
			continue
		}
		ref := l.refOf(catalog, dataset, service, decision.Key, group)
		if !service.IsISO() {
			ref.Obtain = failWith(errData)
		}
		if !l.yield(ref, nil) {
			return false
		}
	}
	if !offered {
		l.session.Report(passOver(dataset, OtherService, offeredServices(l.access)))
	}
	return true
}

func offeredServices(accesses []thredds.Access) string {
	var types []string
	for _, a := range accesses {
		types = append(types, a.Service)
	}
	slices.Sort(types)
	return "they have " + cmp.Or(strings.Join(slices.Compact(types), ", "), "none")
}
