package collectors

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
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
	catalog, err := l.find(ctx, at, isStart)
	_, id := thredds.WithoutDataset(at)
	if err != nil || !isStart || id == "" {
		return catalogPage{Catalog: catalog}, err
	}
	// Only TDS answers ?dataset= with a subset; others send the whole catalog.
	if !catalog.Subset(id) && !catalog.Subset(strings.ReplaceAll(id, "+", " ")) {
		err = fmt.Errorf("the catalog has no dataset with the ID %q", id)
	}
	return catalogPage{catalog, id}, err
}

// find fetches a catalog. People paste folders, and servers redirect to HTML,
// so a miss on either is followed by one guess at the XML.
func (l *threddsListing) find(ctx context.Context, at *url.URL, isStart bool) (*thredds.Catalog, error) {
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
		catalog, err = thredds.Parse(resp, resp.URL, l.session.Network().MaxXMLDepth)
		return err
	})
	return catalog, reached, withoutURL(err)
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
