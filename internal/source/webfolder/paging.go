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
	pageNumber    = regexp.MustCompile(`(?i)^(page )?\d{1,3}$`)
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
	case here && link.RawQuery == p.at.RawQuery, !here && !mayBeFurtherPage(link):
		return false
	case slices.Contains(rel, "prev"):
		p.previous = append(p.previous, link)
	case slices.Contains(rel, "next"):
		p.next = append(p.next, link)
	case !here && link.RawQuery == "" && strings.EqualFold(a.label, path.Base(link.Path)): // a folder called "next" or "2"
		return false
	case nextLabel.MatchString(a.label) && fetch.HostName(link) == fetch.HostName(p.at) && p.isNear(link):
		p.next = append(p.next, link)
	case pageNumber.MatchString(a.label) && (here || pageName.MatchString(link.Path) && path.Dir(link.Path) == path.Dir(p.at.Path)),
		(here || folderPath(link) == folderPath(p.at)) && pageParameter.MatchString(link.RawQuery) && !sortParameter.MatchString(link.RawQuery):
		p.numbered = append(p.numbered, link)
	default:
		return false
	}
	return true
}

const digits = "0123456789"

// mayBeFurtherPage holds for index2.html and page/3/, but not for a site's next chapter.
func mayBeFurtherPage(link *url.URL) bool {
	return (link.RawQuery != "" || strings.ContainsAny(path.Base(link.Path), digits)) && (!hasExtension(link.Path) || pageName.MatchString(link.Path))
}

// isNear reports whether link is in the page's folder, or differs from the page in its number alone.
func (p *pager) isNear(link *url.URL) bool {
	folder, _ := path.Split(p.at.Path)
	return strings.HasPrefix(link.Path+"/", folder) || strings.TrimRight(link.Path, digits+"/") == strings.TrimRight(p.at.Path, digits+"/")
}

// further names the next page first. The numbered ones are there too, as an arrow
// may as well lead to the last page.
func (p *pager) further() []*url.URL { return slices.Concat(p.next, p.numbered) }
