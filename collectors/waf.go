package collectors

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/html"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/mirror/digest"
)

// WAF walks a web accessible folder, as Apache, nginx, IIS, ERDDAP or harvest
// itself list it, and yields its .xml files. It stays below the start URL.
type WAF struct {
	// URL is the folder, or its index page.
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
		Name: "waf " + folderOf(l.start), URLs: []string{f.URL},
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
		w := walker[*folderPage]{emitter: out, depth: f.Depth, maxLevels: f.MaxCatalogDepth, load: l.load, visit: l.visit}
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
	redirected := sync.OnceValues(func() (folder string, err error) {
		err = session.Do(ctx, Request{URL: l.start.String()}, func(resp *Response) error {
			folder = folderOf(resp.URL)
			return nil
		})
		return folder, err
	})
	return askEach(ctx, session, len(urls), func(ctx context.Context, i int) (bool, error) {
		file, err := fetch.ParseURL(urls[i])
		if err != nil {
			return false, nil
		}
		top := folderOf(l.start)
		if !strings.HasPrefix(pageKey(file), top) {
			if top, err = redirected(); err != nil {
				return false, err
			}
		}
		below, inside := pathBelow(top, file)
		if !inside || f.Depth != nil && strings.Count(below, "/") > *f.Depth {
			return false, nil
		}
		for name := range strings.SplitSeq(below, "/") {
			if skip, err := l.skips.first(name); skip != nil || err != nil {
				return false, err
			}
		}
		if decision, err := l.filter.Decide(Ref{}, below); decision.Verdict != Kept {
			return false, err
		}
		return servesRecord(ctx, session, urls[i])
	})
}

type wafListing struct {
	*emitter
	start  *url.URL
	top    string // the start's folder, after redirects
	filter Filter
	skips  patterns
	seen   digest.Set
}

func (f WAF) prepare() (l *wafListing, err error) {
	if err := checkDepths(f.Depth, f.MaxCatalogDepth); err != nil {
		return nil, err
	}
	l = &wafListing{seen: digest.Set{}}
	if l.start, err = fetch.ParseURL(f.URL); err != nil {
		return nil, err
	}
	if l.start = fetch.Bare(l.start); !strings.HasSuffix(l.start.Path, "/") && !pageName.MatchString(l.start.Path) {
		l.start = l.start.JoinPath("/")
	}
	if l.filter, err = NewFilter(f.Selects, time.Time{}, time.Time{}); err != nil {
		return nil, err
	}
	l.skips, err = compilePatterns(f.Skips)
	return l, err
}

// pageName tells an index page from a folder with a dot in its name.
var pageName = regexp.MustCompile(`(?i)\.([sx]?html?|php|aspx?|jsp|cgi|xml)$`)

func folderOf(u *url.URL) string {
	folder, _ := path.Split(u.Path)
	return fetch.HostName(u) + cmp.Or(folder, "/")
}

// pathBelow returns the path of link from a folder that folderOf has named.
func pathBelow(folder string, link *url.URL) (below string, inside bool) {
	below, inside = strings.CutPrefix(pageKey(link), folder)
	return below, inside && !strings.Contains("/"+below, "/../")
}

// folderPage is a listing with its links to what is below it.
type folderPage struct {
	url   *url.URL
	links []*url.URL
}

func (p *folderPage) location() *url.URL { return p.url }
func (p *folderPage) entries() int       { return len(p.links) }

var (
	// listingMark matches what a server writes on every listing, even an empty one:
	// the title of Apache and nginx, of Python and Tomcat, or of IIS, ERDDAP's link
	// to the parent, or harvest's own tag.
	listingMark = regexp.MustCompile(`(?i)<(title|h1)>\s*(index of /|directory listing for |[\w.-]+ - /)|>parent directory</a>|content="harvest"`)
	loginMark   = regexp.MustCompile(`(?i)type=["']?password`)
)

func (l *wafListing) load(ctx context.Context, at *url.URL, isStart bool) (page *folderPage, err error) {
	err = l.session.Do(ctx, Request{URL: at.String()}, func(resp *Response) error {
		body, err := resp.Bytes()
		if err != nil {
			return err
		}
		moved := folderOf(resp.URL) != folderOf(at)
		if moved && (!isStart || !listingMark.Match(body)) {
			return fmt.Errorf("redirected out of the folder, to %s", resp.URL)
		}
		// Taking a login page for a listing would make the records look withdrawn.
		page = readFolderPage(body, resp.URL)
		if !slices.ContainsFunc(page.links, isXMLFile) && (loginMark.Match(body) || len(page.links) == 0 && !listingMark.Match(body)) {
			return reply.Unexpected(body, "a folder listing")
		}
		return nil
	})
	return page, err
}

func isXMLFile(link *url.URL) bool { return strings.EqualFold(path.Ext(link.Path), ".xml") }

func readFolderPage(body []byte, location *url.URL) *folderPage {
	page, folder := &folderPage{url: location}, folderOf(location)
	tokens := html.NewTokenizer(bytes.NewReader(body))
	for tokens.Next() != html.ErrorToken {
		name, more := tokens.TagName()
		for more && string(name) == "a" {
			var key, value []byte
			if key, value, more = tokens.TagAttr(); string(key) != "href" {
				continue
			}
			link, err := fetch.Resolve(location, string(value))
			if err != nil || link.RawQuery != "" { // mail addresses, and links that sort the page
				continue
			}
			if below, inside := pathBelow(folder, link); inside && (strings.HasSuffix(below, "/") || isXMLFile(link)) {
				page.links = append(page.links, link)
			}
		}
	}
	return page
}

func (l *wafListing) visit(b *branch[*folderPage]) (folders []*url.URL, more bool) {
	if b.parent == nil {
		l.top = folderOf(b.page.url)
	}
	l.session.Report(branchDecision(Kept, "", b.url))
	for _, link := range b.page.links {
		key, name, isFolder := pageKey(link), path.Base(link.Path), strings.HasSuffix(link.Path, "/")
		if !l.seen.Add(key) { // listings link an icon and a name to the same file
			continue
		}
		below := strings.TrimPrefix(key, l.top)
		switch skip, err := l.skips.first(name); {
		case err != nil:
			l.fail(err)
			return nil, false
		case skip != nil:
			l.session.Report(Decision{Verdict: Skipped, Reason: skip.String(), Subject: below, Branch: isFolder, Key: key})
		case isFolder:
			folders = append(folders, link)
		default:
			ref := Ref{URL: link.String(), Key: key, ID: below, FileName: strings.ReplaceAll(below, "/", "_"), Group: pageKey(b.url), Obtain: ObtainCSW}
			if !l.offer(ref, below, l.filter) {
				return nil, false
			}
		}
	}
	return folders, true
}
