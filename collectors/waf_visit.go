package collectors

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/source/webfolder"
)

// Why links are out of reach.
const (
	outsideFolder = "outside the start folder"
	notNamedXML   = "not named .xml"
	notHTTP       = "linked other than by HTTP"
	notAListing   = "not a listing"
	anotherQuery  = "behind an unknown query"
	loopingLink   = "a loop"
)

// folderVisit goes through all the pages of one folder.
type folderVisit struct {
	*wafListing
	group   string
	folders []*url.URL
	met     digest.Set // its entries, to tell whether a further page adds any
}

func (l *wafListing) visit(ctx context.Context, b *branch[*folderPage]) (folders []*url.URL, more bool) {
	if b.page.notListing != nil {
		l.session.Report(branchDecision(OutOfReach, notAListing, b.url))
		return nil, true
	}
	if loops, err := l.isLoop(ctx, b); err != nil {
		return nil, l.fail(err)
	} else if loops {
		l.session.Report(branchDecision(OutOfReach, loopingLink, b.url))
		return nil, true
	}
	l.session.Report(branchDecision(Kept, "", b.url))
	l.seen.Add(webfolder.FolderKey(b.page.URL))
	v := folderVisit{wafListing: l, group: pageKey(b.url), met: digest.Set{}}
	more = v.readPages(ctx, b.page)
	return v.folders, more
}

// maxIdlePages is how many pages in a row may add nothing. The first page under
// another URL is one, and a server may offer a next page for ever.
const maxIdlePages = 3

func (v *folderVisit) readPages(ctx context.Context, first *folderPage) (more bool) {
	var queue []*url.URL
	queued, idle := digest.Set{}, 0
	queued.Add(pageKey(first.URL))
	for page := first; ; {
		known := len(v.met)
		if !v.readLinks(page) || page.Incomplete != nil && !v.fail(errorAt(page.URL.String(), page.Incomplete)) {
			return false
		}
		if idle++; len(v.met) > known || page.Bucket { // whose pages may hold only other files
			idle = 0
		}
		further := page.Next
		if first.URL.RawQuery != "" { // it may have been pasted from the middle
			further = slices.Concat(further, page.Previous)
		}
		further = slices.DeleteFunc(further, func(next *url.URL) bool { return !queued.Add(pageKey(fetch.Bare(next))) })
		if idle < maxIdlePages {
			queue = append(queue, further...)
		} else if len(further) > 0 && page.hasFiles() {
			return v.fail(errorAt(page.URL.String(), errors.New("the pages of this listing repeat each other, so the rest of it cannot be reached")))
		}
		if len(queue) == 0 {
			return true
		}
		var err error
		if page, err = v.readFurther(ctx, queue[0], first); err != nil {
			return v.fail(errorAt(queue[0].String(), err))
		}
		queue = queue[1:]
	}
}

func (v *folderVisit) readFurther(ctx context.Context, at *url.URL, first *folderPage) (*folderPage, error) {
	if fetch.HostName(at) != fetch.HostName(first.URL) {
		return nil, errors.New("the listing goes on at another host; give that host's URL")
	}
	page, err := readPage(ctx, v.session, at)
	switch {
	case err != nil:
		return nil, err
	case page.Bucket != first.Bucket:
		return nil, errors.New("this page is not of the same listing as the first")
	case page.Closed && !page.AsksForPassword && page.Title == first.Title: // the last page may be empty
		return page, nil
	}
	return page, page.notListing
}

func (v *folderVisit) readLinks(page *folderPage) (more bool) {
	plain := digest.Set{} // the files that are linked without a query, and so need none
	if slices.ContainsFunc(page.Links, func(link webfolder.Link) bool { return link.URL.RawQuery != "" }) {
		for _, link := range page.Links {
			if link.URL.RawQuery == "" {
				plain.Add(link.URL.Path)
			}
		}
	}
	for _, link := range page.Links {
		key := linkKey(link)
		_, isVariant := plain[digest.Strings(link.URL.Path)]
		switch v.met.Add(key); {
		case isVariant && link.Kind == webfolder.XMLFile && link.URL.RawQuery != "":
		case link.IsFolder() && webfolder.IsAbove(link.URL, page.URL):
		case !v.seen.Add(key): // listings link an icon and a name to the same file
		case !v.readLink(page, link, key):
			return false
		}
	}
	return true
}

// linkKey is the same for every way to write a link, and for a file is its [Ref.Key].
func linkKey(link webfolder.Link) string {
	if link.IsFolder() {
		return webfolder.FolderKey(link.URL)
	}
	file := fetch.Bare(link.URL)
	file.RawQuery = webfolder.Selector(file.RawQuery)
	return pageKey(file)
}

func (v *folderVisit) readLink(page *folderPage, link webfolder.Link, key string) (more bool) {
	below, inside := pathBelow(v.top, link.URL)
	decision := Decision{Verdict: OutOfReach, Subject: below, Key: key, Branch: link.IsFolder() || link.Kind == webfolder.OtherPage}
	if decision.Branch {
		decision.Key = pageKey(link.URL)
	}
	if !inside || link.Kind == webfolder.OtherScheme {
		v.reportOutside(page, link, decision)
		return true
	}
	switch skip, err := v.skipFor(below); {
	case err != nil:
		v.fail(err)
		return false
	case skip != "":
		decision.Verdict, decision.Reason = Skipped, skip
	case link.IsFolder():
		v.folders = append(v.folders, link.URL)
		return true
	case link.Kind == webfolder.OtherPage:
		decision.Reason, decision.Subject = anotherQuery, link.URL.String()
	case link.Kind == webfolder.OtherFile:
		decision.Reason, decision.Subject = notNamedXML, link.URL.String()
	case page.Bucket && v.isTooDeep(below):
		decision.Reason = fmt.Sprintf("past depth %d", *v.depth)
	default:
		ref := Ref{Key: key, ID: below, FileName: strings.ReplaceAll(below, "/", "_"), Group: v.group, Modified: link.Modified, Version: link.Version}
		ref.setLink(link.URL, obtainFile)
		return v.offer(ref, below, v.filter)
	}
	v.session.Report(decision)
	return true
}

// reportOutside counts a link that is not followed, under the key that it would
// have inside the folder. So what was there and is still linked keeps its file.
func (v *folderVisit) reportOutside(page *folderPage, link webfolder.Link, decision Decision) {
	if link.Kind == webfolder.Unknown || link.Kind == webfolder.OtherPage || strings.Trim(link.URL.Path, "/") == "" {
		return // the site's navigation
	}
	decision.Subject, decision.Reason = link.URL.String(), outsideFolder
	if link.Kind == webfolder.OtherScheme {
		decision.Reason = notHTTP
	}
	_, topPath, _ := strings.Cut(v.top, "/")
	if _, below, found := strings.Cut(link.URL.Path, "/"+topPath); found && topPath != "" {
		decision.Key = v.top + below
	} else if decision.Key = folderOf(page.URL) + path.Base(link.URL.Path); decision.Branch {
		decision.Key += "/"
	}
	v.session.Report(decision)
}

// obtainFile tells a document of another standard, such as FGDC, from a record that fails.
func obtainFile(ctx context.Context, session *Session, ref Ref, known Validators, accept func([]byte) error) (Validators, error) {
	fresh, err := ObtainCSW(ctx, session, ref, known, accept)
	// An ISO root in a wrong namespace is a fault that its owner should hear of.
	if other, ok := errors.AsType[*reply.UnexpectedError](err); ok && other.Root != "" && !strings.HasSuffix(other.Root, "_Metadata") {
		err = &NotISOError{Kind: "<" + other.Root + ">", Err: err}
	}
	return fresh, err
}
