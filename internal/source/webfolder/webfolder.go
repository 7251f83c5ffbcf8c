// Package webfolder reads the listings of web folders: HTML pages, and the XML of
// S3 buckets. It makes no requests.
package webfolder

import (
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/fetch"
)

// Page is one page of a listing.
type Page struct {
	URL   *url.URL
	Title string
	Links []Link
	// Next are the further pages of the same listing that this one names, and
	// Previous the page before it.
	Next, Previous []*url.URL
	// Marked is set if a server has evidently written it as a listing.
	Marked bool
	// AsksForPassword is set if it has a sign-in form.
	AsksForPassword bool
	// Closed is set if it ends with </body> or </html>.
	Closed bool
	// Incomplete says why it does not show all that it should, if so. It matches
	// io.ErrUnexpectedEOF if asking again may help.
	Incomplete error
	// Bucket is set for the listing of a bucket, whose links may lie at any depth.
	// FromBucket is set for one of its objects, such as the empty one that marks a folder.
	Bucket, FromBucket bool
}

// Link is an entry that is a record, or may lead to one.
type Link struct {
	URL  *url.URL
	Kind Kind
	// Only a bucket tells these. Version changes whenever the file does.
	Modified time.Time
	Version  string
}

// IsFolder reports whether the link is to be opened as a listing.
func (l Link) IsFolder() bool { return l.Kind == Folder || l.Kind == Unknown }

// Kind is what a [Link] leads to, as far as the listing shows.
type Kind int

// The kinds of link.
const (
	XMLFile Kind = iota + 1
	Folder
	// Unknown is a folder without its slash, a page or a file: only a request can tell.
	Unknown
	// OtherFile could hold a record, but is not named .xml.
	OtherFile
	// OtherPage is the same page with a query that is not understood.
	OtherPage
	// OtherScheme is an .xml file that HTTP does not reach.
	OtherScheme
)

var (
	pageName  = regexp.MustCompile(`(?i)\.([sx]?html?|php|aspx?|jsp|cgi)$`)
	indexName = regexp.MustCompile(`(?i)/(index|default)\.([sx]?html?|php|aspx?|jsp|cgi)$`)
	// The dot in v1.2 starts no extension.
	extension = regexp.MustCompile(`^\.(7z|[A-Za-z][A-Za-z0-9]{0,7})$`)
	// recordLike matches the end of a name such as a.xml.gz or a.iso19139.
	recordLike = regexp.MustCompile(`(?i)\.(xml\.(gz|bz2|xz|zip|txt)|iso[\d_-]*|gmd|gmi)$`)
)

func isXML(name string) bool { return strings.EqualFold(path.Ext(name), ".xml") }

func hasExtension(name string) bool { return extension.MatchString(path.Ext(name)) }

// IsPageName tells the path of an index page from that of a folder with a dot in its name.
func IsPageName(path string) bool { return pageName.MatchString(path) || isXML(path) }

// IsIndex reports whether u is a page that stands for its folder.
func IsIndex(u *url.URL) bool { return indexName.MatchString(u.Path) }

// folderPath is the same for sub, sub/ and sub/index.html. Any other page stands for itself.
func folderPath(u *url.URL) string {
	switch {
	case IsIndex(u):
		return u.Path[:strings.LastIndexByte(u.Path, '/')+1]
	case IsPageName(u.Path):
		return u.Path
	}
	return strings.TrimSuffix(u.Path, "/") + "/"
}

var folderParameter = regexp.MustCompile(`(?i)(?:^|&)(?:dir|directory|folder|path)=([^&]+)`)

// scriptFolder returns the folder that a script is asked to list, or "".
func scriptFolder(u *url.URL) string {
	match := folderParameter.FindStringSubmatch(u.RawQuery)
	if match == nil {
		return ""
	}
	folder, _ := url.QueryUnescape(match[1]) // a stray % has been escaped
	return strings.TrimPrefix(path.Clean("/"+folder)+"/", "//")
}

// FolderKey is the same for every link to one folder.
func FolderKey(u *url.URL) string { return fetch.HostName(u) + folderPath(u) + scriptFolder(u) }

// IsAbove reports whether link leads to the folder of page, or to one that holds it.
func IsAbove(link, page *url.URL) bool { return strings.HasPrefix(FolderKey(page), FolderKey(link)) }

// decoration matches the parameters that defeat caches or ask for a download.
var decoration = regexp.MustCompile(`(?i)^(_|v|ver|version|rev|t|ts|time|timestamp|mtime|hash|cb|(no)?cache|expires|dl|download|raw|inline)=|^[^=]*$`)

// Selector returns the part of a file's query that may select one of several records.
func Selector(query string) string {
	var kept []string
	for pair := range strings.SplitSeq(query, "&") {
		if pair != "" && !decoration.MatchString(pair) {
			kept = append(kept, pair)
		}
	}
	return strings.Join(kept, "&")
}
