package collectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/record/build"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/source/dap"
	"github.com/harvest/harvest/internal/source/thredds"
)

// building says which records are built rather than fetched.
type building uint8

const (
	buildNone building = iota
	buildMissing
	buildAll
)

func (t Thredds) building() building {
	switch {
	case t.BuildAll:
		return buildAll
	case t.Build, t.Series:
		return buildMissing
	}
	return buildNone
}

// variant is the part of [Source.Variant] that stands for built records.
func (b building) variant() string {
	return [...]string{"", " build " + build.Revision, " build-all " + build.Revision}[b]
}

func (b building) advice() string {
	if b == buildAll {
		return ""
	}
	return enableISO + " With --build-all, records are built without it."
}

func isDAP2(a thredds.Access) bool {
	return strings.EqualFold(a.Service, "OPENDAP") || strings.EqualFold(a.Service, "DODS")
}

func isDAP4(a thredds.Access) bool { return strings.EqualFold(a.Service, "DAP4") }

func isResolver(a thredds.Access) bool { return strings.EqualFold(a.Service, "Resolver") }

func isWeb(a thredds.Access) bool { return strings.HasPrefix(strings.ToLower(a.URL), "http") }

// recordService returns the service that a dataset's record comes from: ISO, or
// another if the record is built.
func (l *threddsListing) recordService(catalog *thredds.Catalog, dataset *thredds.Dataset) (service thredds.Access, found bool) {
	listed := slices.IndexFunc(l.access, thredds.Access.IsISO)
	if listed < 0 || l.building == buildAll {
		service, found = l.buildService(catalog, dataset)
	}
	switch {
	case found && l.building == buildNone:
		l.buildable++
		return service, false
	case !found && listed >= 0:
		return l.access[listed], true
	}
	return service, found
}

func (l *threddsListing) whyNoRecord(catalog *thredds.Catalog, dataset *thredds.Dataset) string {
	if l.building != buildNone {
		return "there is no OPeNDAP either, and the catalog gives only a name"
	}
	return catalog.WhyNoISO(dataset)
}

// finish ends a walk with what had to wait for all of it.
func (l *threddsListing) finish() {
	if l.buildable > 0 {
		l.notice(fmt.Sprintf("--build would make records for %s without an ISO service", english.Plural(l.buildable, "dataset", "")))
	}
	if l.series != nil {
		l.yieldSeries()
	}
}

// buildService returns the service that stands for a dataset whose record can be built.
func (l *threddsListing) buildService(catalog *thredds.Catalog, dataset *thredds.Dataset) (thredds.Access, bool) {
	for _, isKind := range []func(thredds.Access) bool{isDAP2, isDAP4} {
		if i := slices.IndexFunc(l.access, isKind); i >= 0 && isWeb(l.access[i]) {
			return l.access[i], true
		}
	}
	if slices.ContainsFunc(l.access, isResolver) || !build.Describes(dataset.Metadata()) {
		return thredds.Access{}, false
	}
	if i := slices.IndexFunc(l.access, func(a thredds.Access) bool { return isWeb(a) && !a.IsISO() }); i >= 0 {
		return l.access[i], true
	}
	// It has no address of its own.
	id := cmp.Or(dataset.ID, dataset.URLPath, dataset.Name)
	return thredds.Access{URL: entryURL(catalog.URL, id), Path: cmp.Or(dataset.URLPath, id)}, id != ""
}

// entryURL names an entry of a catalog, as THREDDS clients do.
func entryURL(catalog *url.URL, id string) string {
	entry := publicURL(catalog)
	entry.Fragment = id
	return entry.String()
}

// publicURL leaves out a query that the catalog does not need, as it may hold a token.
func publicURL(catalog *url.URL) *url.URL {
	public, _ := thredds.WithoutDataset(catalog)
	if path.Ext(public.Path) == ".xml" {
		public.RawQuery = ""
	}
	return public
}

// catalogLinks returns the links to a catalog, for people and for programs.
func catalogLinks(catalog *url.URL) []build.Link {
	const name = "THREDDS catalog"
	address := publicURL(catalog).String()
	links := []build.Link{{URL: address, Name: name + " (XML)", Protocol: "THREDDS", Function: "information"}}
	if page, isFile := strings.CutSuffix(address, ".xml"); isFile {
		links = slices.Insert(links, 0, build.PageLink(name, page+".html"))
	}
	return links
}

// endpoints are where a dataset can be read, in order of preference.
type endpoints struct {
	dap.Address
	iso string
}

func (l *threddsListing) endpoints() endpoints {
	find := func(isKind func(thredds.Access) bool) string {
		for _, a := range l.access {
			if isKind(a) && isWeb(a) && (l.hosts == nil || l.hosts[fetch.HostOf(a.URL)]) {
				return a.URL
			}
		}
		return ""
	}
	e := endpoints{Address: dap.Address{DAP2: find(isDAP2), DAP4: find(isDAP4)}}
	if e.Address == (dap.Address{}) && l.building != buildAll {
		e.iso = find(thredds.Access.IsISO)
	}
	return e
}

// read returns what a dataset tells of itself, and where it does not, what its
// catalog does. The catalog stands in only for a dataset that can never be read,
// so that a bad night does not make a record thinner.
func (e endpoints) read(ctx context.Context, session *Session, metadata *Metadata) (content build.Content, err error) {
	switch {
	case e.Address != dap.Address{}:
		client := dap.Client{HTTP: session.client, MaxReplySize: session.network.MaxRecordSize, MaxHeaderSize: session.maxDAPHeaderSize, SizeFlag: "--max-record-size"}
		d, err := client.Describe(ctx, e.Address)
		if err == nil {
			content = build.Content{Dataset: *d.Dataset, Extent: d.Extent, Origin: "OPeNDAP (" + d.Protocol + ")", Unread: d.Unread}
		} else if !errors.Is(err, dap.ErrUnsupported) || !build.Describes(metadata) {
			return content, withoutURL(err)
		}
	case e.iso != "":
		_, err = session.Fetch(ctx, e.iso, Validators{}, func(body []byte) error {
			record, err := iso.Parse(body, session.network.MaxXMLDepth)
			if err == nil {
				content = build.FromRecord(record)
			}
			return err
		})
	}
	return content.Completed(metadata), withoutURL(err)
}

// builder returns what builds the record of a dataset.
func (l *threddsListing) builder(ref Ref, catalog *url.URL, urlPath string) ObtainFunc {
	at, identifier := l.endpoints(), l.identifier(ref, urlPath)
	return func(ctx context.Context, session *Session, ref Ref, _ Validators, accept func([]byte) error) (Validators, error) {
		content, err := at.read(ctx, session, ref.Metadata)
		if err != nil {
			return Validators{}, err
		}
		entry := build.Entry{Identifier: identifier, ID: ref.ID, Name: ref.Name, Modified: ref.Modified, Metadata: ref.Metadata, Links: build.DataLinks(ref.Access)}
		if len(entry.Links) == 0 {
			entry.Links = catalogLinks(catalog)
		}
		return Validators{}, accept(build.Dataset(entry, content))
	}
}

// commas are escaped in identifiers, as pycsw splits them there.
var commas = strings.NewReplacer(",", "%2C")

// identifier returns that of a built record. A file's own id will not do, as it is
// usually absent or shared, and an ID alone is unique only within its catalog.
func (l *threddsListing) identifier(ref Ref, urlPath string) string {
	if m := ref.Metadata; m != nil && m.Authority != "" {
		if id := commas.Replace(m.Authority + ":" + ref.ID); l.identifiers.Add(id) {
			return id
		}
	}
	id := commas.Replace(fetch.HostOf(ref.URL) + ":" + strings.TrimLeft(urlPath, "/"))
	if !l.identifiers.Add(id) {
		id += ":" + digest.Strings(ref.Key).String()
	}
	return id
}
