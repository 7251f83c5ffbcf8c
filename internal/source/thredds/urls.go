package thredds

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
)

// scanned matches the href of a scanned directory. TDS 5 leaves its name raw,
// which is certain where the title repeats it.
var scanned = regexp.MustCompile(`^[^/=]+/catalog\.xml$`)

// Resolve returns the URL of the catalog that ref points to.
func (c *Catalog) Resolve(ref CatalogRef) (*url.URL, error) {
	href := strings.TrimSpace(ref.Href)
	if ref.Href == ref.Title+"/catalog.xml" && ref.Title != "" && !strings.Contains(ref.Title, "/") {
		href = "./" + escapeFileName(ref.Href)
	} else if scanned.MatchString(href) {
		href = "./" + fetch.Escape(href, "#;?")
	} else if strings.HasSuffix(href, "/catalog.xml") {
		href = strings.ReplaceAll(href, ";", "%3B") // a servlet container would cut the path there
	}
	u, err := fetch.Resolve(c.base, href)
	if err != nil {
		return nil, err
	}
	return XMLForm(u), nil
}

// XMLForm returns the URL of the catalog that an HTML page shows.
func XMLForm(u *url.URL) *url.URL {
	swap := func(path string) string {
		if folder, isHyrax := strings.CutSuffix(path, "/contents.html"); isHyrax {
			return folder + "/catalog.xml"
		}
		if name, isPage := strings.CutSuffix(path, ".html"); isPage {
			return name + ".xml"
		}
		return path
	}
	swapped := *u
	swapped.Path, swapped.RawPath = swap(u.Path), swap(u.RawPath)
	return &swapped
}

// WithoutDataset returns u without its dataset parameter, and that parameter.
// The rest of the query keeps its spelling.
func WithoutDataset(u *url.URL) (whole *url.URL, id string) {
	var kept []string
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		if value, found := strings.CutPrefix(pair, "dataset="); found {
			id, _ = url.PathUnescape(value)
		} else {
			kept = append(kept, pair)
		}
	}
	whole = fetch.Bare(u)
	whole.RawQuery = strings.Join(kept, "&")
	return whole, id
}

// WithDataset returns u with id as its dataset parameter.
func WithDataset(u *url.URL, id string) *url.URL {
	subset, _ := WithoutDataset(u)
	subset.RawQuery = strings.TrimPrefix(subset.RawQuery+"&dataset="+queryEscape(id), "&")
	return subset
}

// RecordURL adds to the URL of a dataset's ISO service the parameters by which
// TDS 4 finds its catalog entry. The path alone selects the data, so parameters
// that would get the request refused are left out.
func (c *Catalog) RecordURL(serviceURL, id string) string {
	if !passesQueryFilter(id) || c.parameter == "" {
		return serviceURL
	}
	separator := "?"
	if strings.Contains(serviceURL, "?") {
		separator = "&"
	}
	return serviceURL + separator + "dataset=" + queryEscape(id) + c.parameter
}

// catalogParameter names the catalog at u in a query, or is empty if it cannot.
func catalogParameter(u *url.URL) string {
	if whole, _ := WithoutDataset(u); passesQueryFilter(whole.String()) {
		return "&catalog=" + queryEscape(whole.String())
	}
	return ""
}

// passesQueryFilter reports whether TDS accepts value in a query. It decodes
// until nothing changes, and fails on a stray % or an angle bracket.
func passesQueryFilter(value string) bool {
	for strings.Contains(value, "%") {
		var err error
		if value, err = url.PathUnescape(value); err != nil {
			return false
		}
	}
	return !strings.ContainsAny(value, "<>")
}

// queryEscape writes a space as %20, which unlike + has only one reading.
func queryEscape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
