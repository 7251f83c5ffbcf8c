package thredds

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/harvest/harvest/internal/fetch"
)

// scanned matches the href of a scanned directory.
var scanned = regexp.MustCompile(`^[^/=]+/catalog\.xml$`)

const catalogScanPage = "/catalogScan.xml"

// rawName returns ref's href if it is certain to be a file's name as it is on the
// disk, which is how TDS 5 writes those of its scans.
func (c *Catalog) rawName(ref CatalogRef) (href string, isRaw bool) {
	folder, _, _ := strings.Cut(ref.Href, "/")
	switch inCatalogScan := strings.HasSuffix(c.URL.Path, catalogScanPage); {
	case folder == "":
		return "", false
	case inCatalogScan && ref.Href == ref.Title+catalogScanPage:
		// Below the first level TDS puts the parent's path after the folder's name, where there is nothing.
		return folder + catalogScanPage, true
	case inCatalogScan:
		return ref.Href, ref.Href == ref.Title
	}
	// A namer changes the title, and leaves the ID.
	return ref.Href, ref.Href == folder+"/catalog.xml" && (folder == ref.Title || folder == lastSegment(ref.id))
}

// Resolve returns the URL of the catalog that ref points to.
func (c *Catalog) Resolve(ref CatalogRef) (*url.URL, error) {
	if ref.lacksHref {
		return nil, errors.New("it has no xlink:href")
	}
	href := strings.TrimSpace(ref.Href)
	if name, isRaw := c.rawName(ref); isRaw {
		href = "./" + escapeFileName(name)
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
	whole, written := cutDataset(u)
	id, _ = url.PathUnescape(written)
	return whole, id
}

// DatasetIDs returns what u's dataset parameter may stand for, the likeliest
// first. TDS's pages do not escape the IDs in their links.
func DatasetIDs(u *url.URL) []string {
	_, written := cutDataset(u)
	id, _ := url.PathUnescape(written)
	return []string{id, strings.ReplaceAll(id, "+", " "), written}
}

var plainID = regexp.MustCompile(`^[\w./-]*$`)

// CanAskForSubset reports whether TDS is sure to answer ?dataset=id. It fails on
// an ID that is not a legal part of a URL as it stands.
func CanAskForSubset(id string) bool { return plainID.MatchString(id) }

func cutDataset(u *url.URL) (whole *url.URL, written string) {
	var kept []string
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		if value, found := strings.CutPrefix(pair, "dataset="); found {
			written = value
		} else {
			kept = append(kept, pair)
		}
	}
	whole = fetch.Bare(u)
	whole.RawQuery = strings.Join(kept, "&")
	return whole, written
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

// ServiceURL undoes [Catalog.RecordURL].
func ServiceURL(recordURL string) string {
	if at := strings.LastIndex(recordURL, "dataset="); at > 0 && strings.Contains(recordURL[at:], "&catalog=") {
		return recordURL[:at-1]
	}
	return recordURL
}

// catalogParameter names the catalog at u in a query, or is empty if it cannot.
func catalogParameter(u *url.URL) string {
	if whole, _ := WithoutDataset(u); passesQueryFilter(whole.String()) {
		return "&catalog=" + queryEscape(whole.String())
	}
	return ""
}

// passesQueryFilter reports whether TDS accepts value in a query. It decodes
// until nothing changes, and fails on a stray %, an angle bracket or an invisible character.
func passesQueryFilter(value string) bool {
	for strings.Contains(value, "%") {
		var err error
		if value, err = url.PathUnescape(value); err != nil {
			return false
		}
	}
	return !strings.ContainsFunc(value, func(r rune) bool { return r == '<' || r == '>' || !unicode.IsGraphic(r) })
}

// queryEscape writes a space as %20, which unlike + has only one reading.
func queryEscape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
