package build

import (
	"regexp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/fill"
	"github.com/harvest/harvest/internal/record/listing"
)

// Link is an online resource of a record.
type Link = fill.Link

// DataLinks returns the links to a dataset's data. A service that catalogs do not
// know, such as FTP, goes by its type.
func DataLinks(accesses []listing.Access) (links []Link) {
	for _, access := range accesses {
		link, known := fill.LinkTo(access)
		if !known {
			link = Link{URL: access.URL, Name: access.Service, Protocol: access.Service, Function: "download"}
		}
		if !slices.Contains(notData, strings.ToLower(access.Service)) {
			links = append(links, link)
		}
	}
	return links
}

var notData = []string{"iso", "ncml", "uddc", "cdmremote", "cdmrfeature", "jupyternotebook"}

// PageLink returns a link to something for people to read.
func PageLink(name, url string) Link {
	return Link{URL: url, Name: name, Protocol: "WWW:LINK", Function: "information"}
}

var origin = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*://(?:[\pL\d._-]+|\[[[:xdigit:]:]+\])(?::\d{1,5})?`)

// validURL returns text as a URL that XML Schema accepts, or "" if it is none.
func validURL(text string) string {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "www.") {
		text = "http://" + text
	}
	start := origin.FindString(text)
	rest, fragment, hasFragment := strings.Cut(text[len(start):], "#")
	if start == "" || rest != "" && rest[0] != '/' && rest[0] != '?' {
		return ""
	}
	if rest = fetch.Escape(rest, "[]"); hasFragment {
		rest += "#" + fetch.Escape(fragment, "#[]")
	}
	return start + rest
}

// onlineResource writes nothing for a link whose URL is none.
func (w *writer) onlineResource(property string, link Link) {
	url := validURL(link.URL)
	if url == "" {
		return
	}
	w.in(property+"/CI_OnlineResource", func() {
		w.value("linkage/URL", url)
		w.text("protocol", link.Protocol)
		w.text("name", link.Name)
		w.code("function", "CI_OnLineFunctionCode", link.Function)
	})
}
