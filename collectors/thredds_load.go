package collectors

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/source/thredds"
)

// catalogPage is a catalog, or the part of it that a start URL names.
type catalogPage struct {
	*thredds.Catalog
	subset string
}

func (p catalogPage) entries() int { return len(p.Datasets) + len(p.Refs) }

// location adds the subset back, which a redirect drops. Otherwise the whole
// catalog would count as visited when only a part of it was.
func (p catalogPage) location() *url.URL {
	if p.subset != "" {
		return thredds.WithDataset(p.URL, p.subset)
	}
	return p.URL
}

func (l *threddsListing) load(ctx context.Context, at *url.URL, isStart bool) (catalogPage, error) {
	if !isStart {
		catalog, err := l.find(ctx, at, false)
		return catalogPage{Catalog: catalog}, err
	}
	ask := at
	whole, id := thredds.WithoutDataset(at)
	if !thredds.CanAskForSubset(id) {
		ask = whole
	}
	// Under a scan TDS ignores the last segment, and would answer with the parent folder.
	if whole.RawQuery == "" && underCatalogs.MatchString(at.Path) && !strings.HasSuffix(at.Path, "/") && !strings.EqualFold(path.Ext(at.Path), ".xml") {
		ask = ask.JoinPath("catalog.xml")
	}
	catalog, err := l.find(ctx, ask, true)
	if err != nil || id == "" {
		return catalogPage{Catalog: catalog}, err
	}
	// Only TDS answers ?dataset= with a subset; others send the whole catalog.
	if !slices.ContainsFunc(thredds.DatasetIDs(at), catalog.Subset) {
		err = fmt.Errorf("the catalog has no dataset with the ID %q", id)
	}
	return catalogPage{catalog, id}, err
}

// These match the paths of a folder among a TDS's catalogs, and of its top catalog.
var (
	underCatalogs = regexp.MustCompile(`/catalog/[^/]+(/|$)`)
	topCatalog    = regexp.MustCompile(`/(thredds|catalog)/catalog\.xml$`)
)

// find fetches a catalog. Some sites send every unknown address to their top,
// which must not pass for the folder that was asked for.
func (l *threddsListing) find(ctx context.Context, at *url.URL, isStart bool) (*thredds.Catalog, error) {
	catalog, err := l.fetchOrGuess(ctx, at, isStart)
	folder := at.Path[:strings.LastIndexByte(at.Path, '/')+1]
	if err == nil && underCatalogs.MatchString(folder) && topCatalog.MatchString(catalog.URL.Path) &&
		!strings.HasPrefix(catalog.URL.Path, folder) && fetch.HostName(catalog.URL) == fetch.HostName(at) {
		return nil, errors.New("the server redirects this to its top catalog, so the folder has probably moved or gone")
	}
	return catalog, err
}

// fetchOrGuess fetches a catalog. People paste folders, and servers redirect to HTML,
// so a miss on either is followed by one guess at the XML.
func (l *threddsListing) fetchOrGuess(ctx context.Context, at *url.URL, isStart bool) (*thredds.Catalog, error) {
	catalog, reached, err := l.fetch(ctx, at)
	// A catalogRef to XML that lands on a home page is broken, whatever that page shows.
	if !isMiss(err) || !isStart && path.Ext(at.Path) == ".xml" {
		return catalog, err
	}
	if guess := guessCatalog(reached); guess != nil {
		if catalog, _, err := l.fetch(ctx, guess); !isMiss(err) {
			return catalog, err
		}
	}
	if isStart {
		err = fmt.Errorf("%w; give the address of a catalog, such as https://host/thredds/catalog.html", err)
	}
	return nil, err
}

// isMiss reports whether err says that there is no catalog at an address.
func isMiss(err error) bool {
	_, wrongKind := errors.AsType[*reply.UnexpectedError](err)
	return wrongKind || fetch.Status(err) == http.StatusNotFound
}

func (l *threddsListing) fetch(ctx context.Context, at *url.URL) (catalog *thredds.Catalog, reached *url.URL, err error) {
	reached = at
	err = l.session.Do(ctx, Request{URL: at.String()}, func(resp *Response) error {
		reached = resp.URL
		catalog, err = thredds.Parse(resp, resp.URL, thredds.Limits{
			Depth: l.session.Network().MaxXMLDepth, Size: l.session.Network().MaxCatalogSize, Hold: resp.body.Hold,
		})
		return err
	})
	return catalog, reached, withoutURL(err)
}

// obtainRecord asks again without the parameters if they get the request refused.
func obtainRecord(ctx context.Context, session *Session, ref Ref, known Validators, accept func([]byte) error) (Validators, error) {
	fresh, err := session.Fetch(ctx, ref.URL, known, accept)
	if bare := thredds.ServiceURL(ref.URL); fetch.Status(err) == http.StatusBadRequest && bare != ref.URL {
		return session.Fetch(ctx, bare, known, accept)
	}
	return fresh, err
}

func guessCatalog(u *url.URL) *url.URL {
	switch {
	case strings.HasSuffix(u.Path, ".html"):
		return thredds.XMLForm(u)
	case u.Path == "" || u.Path == "/":
		return u.JoinPath("/thredds/catalog.xml")
	case strings.HasSuffix(u.Path, "/") || path.Ext(u.Path) == "":
		return u.JoinPath("catalog.xml")
	}
	return nil
}
