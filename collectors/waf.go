package collectors

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/source/webfolder"
)

// WAF walks a web accessible folder, as Apache, nginx, IIS, ERDDAP, an S3 bucket
// or harvest itself list it, and yields its .xml files. It stays below the start URL.
type WAF struct {
	// URL is the folder, its index page, or a bucket with an optional ?prefix=.
	URL string
	// Selects, if any, keep only the files whose path below URL matches one of
	// them. Skips leave out files and folders by name. Both match from the start.
	Selects, Skips []string
	// Depth, if set, is how many levels of subfolders to enter.
	Depth *int
	// MaxCatalogDepth is the level past which a tree is refused as endless. The
	// default is 64.
	MaxCatalogDepth int
}

// Describe implements [Collector].
func (f WAF) Describe() (Source, error) {
	l, err := f.prepare()
	if err != nil {
		return Source{}, err
	}
	return Source{
		Name: "waf " + folderOf(l.start) + l.start.Query().Get("prefix"), URLs: []string{f.URL},
		Filter: fmt.Sprintf("%v skip=%q depth=%d", l.filter, l.skips, *cmp.Or(f.Depth, new(-1))),
	}, nil
}

// Collect implements [Collector].
func (f WAF) Collect(ctx context.Context, session *Session) iter.Seq2[Ref, error] {
	return collect(ctx, session, func(out *emitter) error {
		l, err := f.prepare()
		if err != nil {
			return err
		}
		l.emitter, out.url = out, l.start.String()
		visit := func(b *branch[*folderPage]) ([]*url.URL, bool) { return l.visit(ctx, b) }
		w := walker[*folderPage]{emitter: out, depth: f.Depth, maxLevels: f.MaxCatalogDepth, load: l.load, visit: visit}
		w.walk(ctx, []*url.URL{l.start})
		return nil
	})
}

// Verify implements [Verifier]. A file that answers with anything but a record,
// such as a page that says "not found", is not offered.
func (f WAF) Verify(ctx context.Context, session *Session, urls []string) ([]bool, error) {
	l, err := f.prepare()
	if err != nil {
		return nil, err
	}
	// The files of a start URL that redirects were listed below where it leads.
	redirected := sync.OnceValues(func() (string, error) {
		page, err := readStart(ctx, session, l.start)
		if err != nil {
			return "", err
		}
		return topOf(page.URL, page.Bucket), nil
	})
	prefix := l.start.Query().Get("prefix")
	return askEach(ctx, session, len(urls), func(ctx context.Context, i int) (bool, error) {
		file, err := fetch.ParseURL(urls[i])
		if err != nil {
			return false, nil
		}
		below, inside := pathBelow(folderOf(l.start), file)
		if !inside || prefix != "" {
			top, err := redirected()
			if below, inside = pathBelow(top, file); err != nil || !inside {
				return false, err
			}
		}
		if l.isTooDeep(below) {
			return false, nil
		}
		if skip, err := l.skipFor(below); skip != "" || err != nil {
			return false, err
		}
		if decision, err := l.filter.Decide(Ref{}, below); decision.Verdict != Kept {
			return false, err
		}
		return servesRecord(ctx, session, urls[i])
	})
}

// wafListing is one walk in progress.
type wafListing struct {
	*emitter
	start  *url.URL
	filter Filter
	skips  patterns
	depth  *int

	top     string // the start's folder, after redirects; set before any other page is loaded
	seen    digest.Set
	visited map[digest.Sum]digest.Sum // the names in each folder, by its page
}

func (f WAF) prepare() (l *wafListing, err error) {
	if err := checkDepths(f.Depth, f.MaxCatalogDepth); err != nil {
		return nil, err
	}
	l = &wafListing{depth: f.Depth, seen: digest.Set{}, visited: map[digest.Sum]digest.Sum{}}
	if l.start, err = fetch.ParseURL(f.URL); err != nil {
		return nil, err
	}
	if l.start = fetch.Bare(l.start); !strings.HasSuffix(l.start.Path, "/") && !webfolder.IsPageName(l.start.Path) {
		l.start = l.start.JoinPath("/")
	}
	if l.filter, err = NewFilter(f.Selects, time.Time{}, time.Time{}); err != nil {
		return nil, err
	}
	l.skips, err = compilePatterns(f.Skips)
	return l, err
}

// skipFor returns the pattern that leaves out a path or a folder above it, or "".
func (l *wafListing) skipFor(below string) (string, error) {
	for name := range strings.SplitSeq(strings.TrimSuffix(below, "/"), "/") {
		if skip, err := l.skips.first(name); err != nil {
			return "", err
		} else if skip != nil {
			return skip.String(), nil
		}
	}
	return "", nil
}

func (l *wafListing) isTooDeep(below string) bool {
	return l.depth != nil && strings.Count(below, "/") > *l.depth
}

func folderOf(u *url.URL) string {
	folder, _ := path.Split(u.Path)
	return fetch.HostName(u) + cmp.Or(folder, "/")
}

// topOf names the folder that a start page lists.
func topOf(page *url.URL, isBucket bool) string {
	if !isBucket {
		return folderOf(page)
	}
	folder, _ := path.Split(page.Query().Get("prefix"))
	return fetch.HostName(page) + strings.TrimSuffix(page.Path, "/") + "/" + folder
}

// pathBelow returns the path of link from a folder that folderOf has named.
func pathBelow(folder string, link *url.URL) (below string, inside bool) {
	below, inside = strings.CutPrefix(fetch.HostName(link)+link.Path, folder)
	return below, inside && !strings.Contains("/"+below, "/../")
}
