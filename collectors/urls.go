package collectors

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/source/urllist"
)

// URLs is a source that is a plain list of records' URLs.
type URLs []string

// Describe implements [Collector].
func (u URLs) Describe() (Source, error) { return u.list().Describe() }

// Collect implements [Collector].
func (u URLs) Collect(ctx context.Context, session *Session) iter.Seq2[Ref, error] {
	return u.list().Collect(ctx, session)
}

func (u URLs) list() *URLList {
	list := &urllist.List{Rows: make([]urllist.Row, len(u))}
	for i, text := range u {
		list.Rows[i] = urllist.Row{Line: i + 1, URL: text}
	}
	return &URLList{list: list}
}

// URLList is a source read by [ReadURLList].
type URLList struct {
	// Name tells the list from others in the same folder. The default names the
	// hosts in it.
	Name string
	// Selects, if any, keep only the URLs that match one of them from the start.
	Selects []string

	list *urllist.List
}

// ReadURLList reads one URL a line with # comments, or a table with a url column
// as spreadsheets save it. The other columns become [Ref.Columns]. A row that
// holds no URL is an error of the listing, not of the whole list.
func ReadURLList(r io.Reader) (*URLList, error) {
	list, err := urllist.Read(r)
	if err != nil {
		return nil, err
	}
	return &URLList{list: list}, nil
}

func (l *URLList) rows() []urllist.Row {
	if l.list == nil {
		return nil
	}
	return l.list.Rows
}

// Describe implements [Collector].
func (l *URLList) Describe() (Source, error) {
	filter, err := NewFilter(l.Selects, time.Time{}, time.Time{})
	origins, hosts := map[string]bool{}, map[string]bool{}
	for _, row := range l.rows() {
		if u, err := fetch.ParseURL(row.URL); err == nil {
			origins[(&url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host}).String()], hosts[fetch.HostName(u)] = true, true
		}
	}
	name := strings.Join(slices.Sorted(maps.Keys(hosts)), " ")
	if len(hosts) > 3 {
		name = fmt.Sprintf("on %d hosts (%.8s)", len(hosts), digest.Strings(name))
	}
	return Source{
		Name: strings.TrimSpace("urls " + cmp.Or(l.Name, name)), URLs: slices.Sorted(maps.Keys(origins)), Filter: filter.String(),
	}, err
}

// Collect implements [Collector].
func (l *URLList) Collect(ctx context.Context, session *Session) iter.Seq2[Ref, error] {
	return collect(ctx, session, func(out *emitter) error {
		filter, err := NewFilter(l.Selects, time.Time{}, time.Time{})
		if err != nil {
			return err
		}
		seen, byToken := digest.Set{}, l.toldApartByToken()
		for _, row := range l.rows() {
			more := true
			switch ref, err := l.ref(row, byToken); {
			case row.AboveHeader:
				session.Report(Decision{Verdict: OutOfReach, Reason: "above the header row", Subject: fmt.Sprintf("line %d", row.Line)})
			case row.URL == "" && row.Err == nil:
				session.Report(Decision{Verdict: NoURL, Subject: fmt.Sprintf("line %d", row.Line)})
			case err != nil:
				more = out.fail(&Error{URL: strings.TrimSpace(fmt.Sprintf("%s line %d", l.Name, row.Line)), Err: err})
			case !seen.Add(ref.Key):
				session.Report(Decision{Verdict: Duplicate, Subject: ref.URL, Key: ref.Key})
			default:
				more = out.offer(ref, ref.URL, filter)
			}
			if !more {
				break
			}
		}
		return nil
	})
}

// toldApartByToken returns the keys of URLs that occur with several tokens. There
// the token may be what selects the record.
func (l *URLList) toldApartByToken() map[string]bool {
	queries, several := map[string]string{}, map[string]bool{}
	for _, row := range l.rows() {
		if fetch.WithoutTokens(row.URL) == row.URL {
			continue
		}
		if link, err := fetch.ParseURL(row.URL); err == nil {
			key := pageKey(fetch.Bare(link))
			if queries[key] = cmp.Or(queries[key], link.RawQuery); queries[key] != link.RawQuery {
				several[key] = true
			}
		}
	}
	return several
}

var (
	geoNetworkRecord = regexp.MustCompile(`/api/records/([^/]+)`)
	// These take a record's numeric id.
	geoNetworkService = regexp.MustCompile(`/srv/\w+/(xml\.metadata\.get|iso19139\.xml)$`)
)

// ref recognises the URLs that the other collectors print, so that a record
// piped from one has the same name as if it had been harvested directly.
func (l *URLList) ref(row urllist.Row, byToken map[string]bool) (Ref, error) {
	link, err := fetch.ParseURL(row.URL)
	if err = cmp.Or(row.Err, err); err != nil {
		return Ref{}, err
	}
	u := fetch.Bare(link)
	ref := Ref{Key: pageKey(u), FileName: path.Base(u.Path), Path: u.RequestURI()}
	if ref.setLink(link, ObtainCSW); byToken[ref.Key] {
		ref.Key = pageKey(link) // of which only a hash is kept
	}
	query := u.Query()
	if _, urlPath, isISO := strings.Cut(u.Path, "/iso/"); isISO && query.Has("dataset") {
		ref.ID, ref.Name, ref.FileName = query.Get("dataset"), path.Base(urlPath), flatName(urlPath)
		ref.Key, ref.Path = fetch.HostName(u)+u.Path+" "+ref.ID, ref.FileName
	} else if match := geoNetworkRecord.FindStringSubmatch(u.Path); match != nil {
		ref.ID, ref.FileName = match[1], geoNetworkPrefix+match[1]
	} else if ref.ID = query.Get("uuid"); ref.ID != "" {
		ref.FileName = geoNetworkPrefix + ref.ID
	} else if ref.ID = cmp.Or(query.Get("id"), query.Get("Id"), query.Get("ID")); ref.ID != "" {
		if ref.FileName = ref.ID; geoNetworkService.MatchString(u.Path) {
			ref.InternalID, ref.FileName = ref.ID, geoNetworkPrefix+ref.ID
		}
	} else if strings.Trim(ref.FileName, "/.") == "" {
		ref.FileName = u.Hostname()
	}
	for i, heading := range slices.Backward(l.list.Headings) { // of two with one heading, the first counts
		if heading != "" && heading != "url" {
			if ref.Columns == nil {
				ref.Columns = map[string]string{}
			}
			ref.Columns[heading] = row.Cells[i]
		}
	}
	return ref, nil
}
