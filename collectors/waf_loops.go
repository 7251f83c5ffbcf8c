package collectors

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/source/webfolder"
)

// isLoop reports whether a folder is one above it under a longer path, as behind a
// symbolic link. The same names only suggest that, as real trees repeat theirs too.
func (l *wafListing) isLoop(ctx context.Context, b *branch[*folderPage]) (bool, error) {
	names := b.page.names()
	l.visited[digest.Strings(pageKey(b.url))] = names
	for above := b.parent; above != nil; above = above.parent {
		if l.visited[digest.Strings(pageKey(above.url))] != names {
			continue
		}
		original, err := readPage(ctx, l.session, above.url)
		if err != nil {
			return false, err
		}
		c := folderComparison{session: l.session, link: b.page.URL, requestsLeft: maxComparisonRequests}
		if same, _ := c.compare(ctx, original, b.page); same {
			return true, nil
		}
	}
	return false, nil
}

// contents returns the links to what is in the folder.
func (p *folderPage) contents() []webfolder.Link {
	return slices.DeleteFunc(slices.Clone(p.Links), func(link webfolder.Link) bool {
		_, inside := pathBelow(folderOf(p.URL), link.URL)
		return link.Kind != webfolder.XMLFile && (!link.IsFolder() || !inside || webfolder.IsAbove(link.URL, p.URL))
	})
}

func (p *folderPage) names() digest.Sum {
	var names []string
	for _, link := range p.contents() {
		names = append(names, path.Base(strings.TrimSuffix(link.URL.Path, "index.html")))
	}
	return digest.Strings(names...)
}

const maxComparisonRequests = 24

// folderComparison looks for files by which two folders with the same names can be compared.
type folderComparison struct {
	session      *Session
	link         *url.URL // the suspected loop, which is not entered
	requestsLeft int
}

// compare takes what it cannot load for a difference, so that the folder is entered.
func (c *folderComparison) compare(ctx context.Context, a, b *folderPage) (same, known bool) {
	if a.names() != b.names() {
		return false, true
	}
	inA, inB := a.contents(), b.contents()
	var files []int
	for i, link := range inA {
		if link.Kind == webfolder.XMLFile {
			files = append(files, i)
		}
	}
	if n := len(files); n > 0 {
		return !slices.ContainsFunc(slices.Compact([]int{files[0], files[n/2], files[n-1]}), func(i int) bool {
			sum := c.sumOf(ctx, inA[i].URL)
			return sum.IsZero() || sum != c.sumOf(ctx, inB[i].URL)
		}), true
	}
	for i, link := range inA {
		if strings.HasPrefix(webfolder.FolderKey(c.link), webfolder.FolderKey(link.URL)) || c.requestsLeft <= 0 {
			continue
		}
		c.requestsLeft -= 2
		subA, errA := readPage(ctx, c.session, link.URL)
		subB, errB := readPage(ctx, c.session, inB[i].URL)
		if errA != nil || errB != nil {
			continue
		}
		if same, known = c.compare(ctx, subA, subB); known {
			break
		}
	}
	return same, known
}

func (c *folderComparison) sumOf(ctx context.Context, file *url.URL) (sum digest.Sum) {
	if fetch.HostName(file) == fetch.HostName(c.link) {
		_, _ = c.session.Fetch(ctx, file.String(), Validators{}, func(body []byte) error { // zero if it fails
			sum = digest.Bytes(body)
			return nil
		})
	}
	return sum
}
