package collectors

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/source/webfolder"
)

// folderPage is a page that has been loaded.
type folderPage struct {
	*webfolder.Page
	// notListing says what came instead, if the page shows no folder. Taking a login
	// page for an empty folder would make its records look withdrawn.
	notListing error
}

func (p *folderPage) location() *url.URL { return p.URL }
func (p *folderPage) entries() int       { return len(p.Links) }

func (p *folderPage) hasFiles() bool {
	return slices.ContainsFunc(p.Links, func(link webfolder.Link) bool { return link.Kind == webfolder.XMLFile })
}

// leadsDown reports whether the page links to a file or folder below its own.
func (p *folderPage) leadsDown() bool {
	folder := folderOf(p.URL)
	return slices.ContainsFunc(p.Links, func(link webfolder.Link) bool {
		below, inside := pathBelow(folder, link.URL)
		return inside && (below != "" && link.Kind != webfolder.OtherPage || link.Kind == webfolder.Unknown)
	})
}

// readPage returns a page that breaks off as far as it goes, once retries are used up.
func readPage(ctx context.Context, session *Session, at *url.URL) (page *folderPage, err error) {
	err = session.Do(ctx, Request{URL: at.String(), isPage: true}, func(resp *Response) error {
		page = &folderPage{Page: &webfolder.Page{URL: resp.URL}}
		// What was taken for a folder without its slash may be a large file.
		const sniffed = 512
		if !strings.HasSuffix(resp.URL.Path, "/") && !webfolder.IsPageName(resp.URL.Path) && resp.URL.RawQuery == "" &&
			!strings.Contains(resp.Header.Get("Content-Type"), "html") {
			head, err := io.ReadAll(io.LimitReader(resp.body, sniffed))
			page.notListing = reply.Unexpected(head, "a folder listing")
			return err
		}
		body, err := resp.body.Bytes() // undecoded, as a link's bytes are its file's name
		if err == nil {
			err = resp.body.Hold(webfolder.SizeOnceRead(body))
		}
		if err != nil {
			return err
		}
		if webfolder.IsBucket(body) {
			page.Page, err = webfolder.ReadBucket(body, resp.URL)
			return err
		}
		page.Page = webfolder.ReadHTML(body, resp.URL, resp.Header)
		if page.AsksForPassword && !page.hasFiles() || !page.Marked && !page.hasFiles() && !page.leadsDown() && len(page.Next) == 0 {
			page.notListing = reply.Unexpected(body, "a folder listing")
			return nil
		}
		return page.Incomplete
	})
	if page != nil && page.Page != nil && page.Incomplete != nil && errors.Is(err, page.Incomplete) {
		page.Incomplete, err = err, nil
	}
	return page, err
}

// readStart also finds the listing of a folder in a bucket.
func readStart(ctx context.Context, session *Session, start *url.URL) (*folderPage, error) {
	page, err := readPage(ctx, session, start)
	refused, _ := errors.AsType[*fetch.StatusError](err)
	if refused != nil && webfolder.IsBucketError(refused.Body) || err == nil && page.notListing != nil && page.FromBucket {
		for _, listing := range webfolder.BucketListings(start) {
			if page, err := readPage(ctx, session, listing); err == nil && page.Bucket {
				return page, nil
			} else if err != nil && fetch.Status(err)/100 != 4 {
				return nil, err
			}
		}
	}
	switch {
	case err != nil:
		return nil, err
	case folderOf(page.URL) != folderOf(start) && !page.Marked:
		return nil, redirectedAway(page)
	}
	return page, page.notListing
}

func redirectedAway(page *folderPage) error {
	return fmt.Errorf("redirected out of the folder, to %s", page.URL)
}

// load fails on a folder that cannot be listed. A link that need not have been a
// folder comes back as a page that is no listing.
func (l *wafListing) load(ctx context.Context, at *url.URL, isStart bool) (*folderPage, error) {
	if isStart {
		page, err := readStart(ctx, l.session, at)
		if err == nil {
			l.top = topOf(page.URL, page.Bucket)
		}
		return page, err
	}
	page, err := readPage(ctx, l.session, at)
	isFolder := strings.HasSuffix(at.Path, "/")
	if status := fetch.Status(err); !isFolder && !webfolder.IsIndex(at) && (status == http.StatusNotFound || status == http.StatusGone || status == http.StatusForbidden) {
		return &folderPage{&webfolder.Page{URL: at}, err}, nil
	} else if err != nil {
		return nil, err
	}
	if _, inside := pathBelow(l.top, page.URL); !inside || webfolder.IsAbove(page.URL, at) && !webfolder.IsAbove(at, page.URL) {
		page.notListing = redirectedAway(page)
	} else if page.URL.Path == at.Path+"/" || page.AsksForPassword && webfolder.IsIndex(at) {
		isFolder = true
	}
	if isFolder {
		return page, page.notListing
	}
	// Or the walk would go on through every page of the site.
	if webfolder.IsPageName(at.Path) && !webfolder.IsIndex(at) && at.RawQuery == "" && !page.hasFiles() && page.notListing == nil {
		page.notListing = errors.New("the page links to no .xml file")
	}
	return page, nil
}
