package webfolder

import (
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
)

// pager picks out the links to the other pages of a listing.
type pager struct {
	at                       *url.URL
	next, previous, numbered []*url.URL
}

var (
	nextLabel = regexp.MustCompile(`(?i)^(((show|load) )?(next|more|older|weiter|nächste|(page )?suivante?|siguiente|successiva|próxima|volgende|nästa|neste|næste)` +
		`( (page|seite|results|files|entries|\d+))?[\s\pZ.…>›»→]*|[>›»→]+)$`)
	pageNumber    = regexp.MustCompile(`(?i)^(page )?\d+$`)
	pageParameter = regexp.MustCompile(`(?i)(^|[&;])(p|pg|\w*page(_?(no|num|number|index|token)|d)?|seite|pagina|offset|start(_?index)?|from|skip|marker|cursor|after)=`)
	sortParameter = regexp.MustCompile(`(?i)(^|[&;])(c|o|sort\w*|order\w*|per_?page)=`)
	// viewParameter matches what shows the same entries in another way.
	viewParameter = regexp.MustCompile(`(?i)(^|[&;])([a-z]|view|layout|lang|language|limit|format)=`)
	nextInHeader  = regexp.MustCompile(`(?i)<([^>]*)>[^<]*;\s*rel="?next\b`)
)

func (p *pager) readHeader(header http.Header) {
	if match := nextInHeader.FindStringSubmatch(strings.Join(header.Values("Link"), ",")); match != nil {
		if link, err := fetch.Resolve(p.at, match[1]); err == nil {
			p.next = append(p.next, link)
		}
	}
}

// takes reports whether the link turns the page.
func (p *pager) takes(link *url.URL, a anchor) bool {
	here := link.Path == p.at.Path && fetch.HostName(link) == fetch.HostName(p.at)
	rel := strings.Fields(a.rel)
	switch {
	case here && link.RawQuery == p.at.RawQuery, !here && isXML(link.Path):
		return false
	case slices.Contains(rel, "prev"):
		p.previous = append(p.previous, link)
	case slices.Contains(rel, "next"):
		p.next = append(p.next, link)
	case !here && link.RawQuery == "" && strings.EqualFold(a.label, path.Base(link.Path)): // a folder called "next" or "2"
		return false
	case nextLabel.MatchString(a.label) && fetch.HostName(link) == fetch.HostName(p.at) && (here || p.isNear(link)):
		p.next = append(p.next, link)
	case pageNumber.MatchString(a.label) && (here || pageName.MatchString(link.Path) && path.Dir(link.Path) == path.Dir(p.at.Path)),
		(here || folderPath(link) == folderPath(p.at)) && pageParameter.MatchString(link.RawQuery) && !sortParameter.MatchString(link.RawQuery):
		p.numbered = append(p.numbered, link)
	default:
		return false
	}
	return true
}

// isNear tells a further page from a site's own "More" link: it is in the page's
// folder or has a number, as /waf/page/3/ has.
func (p *pager) isNear(link *url.URL) bool {
	return path.Dir(link.Path) == path.Dir(p.at.Path) || link.RawQuery != "" || strings.ContainsAny(path.Base(link.Path), "0123456789")
}

// further names the next page first. The numbered ones are there too, as an arrow
// may as well lead to the last page.
func (p *pager) further() []*url.URL { return slices.Concat(p.next, p.numbered) }
