package webfolder

import (
	"bytes"
	"cmp"
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/dates"
)

var bucketRoot = regexp.MustCompile(`^\x{FEFF}?\s*(<\?[^>]*>\s*)*<ListBucketResult[\s>]`)

// IsBucket reports whether body is the listing of an S3 bucket.
func IsBucket(body []byte) bool { return bucketRoot.Match(body[:min(len(body), 1024)]) }

// IsBucketError reports whether body is S3's answer to a key that is absent or private.
func IsBucketError(body []byte) bool {
	return bytes.Contains(body, []byte("<Code>NoSuchKey</Code>")) || bytes.Contains(body, []byte("<Code>AccessDenied</Code>"))
}

// BucketListings returns where a bucket would list a folder, which S3 itself
// takes for a key: first if the path starts with the bucket's name, then if the host is the bucket.
func BucketListings(folder *url.URL) (listings []*url.URL) {
	whole := strings.TrimPrefix(folder.Path, "/")
	bucket, prefix, _ := strings.Cut(whole, "/")
	for _, form := range [][2]string{{"/" + bucket + "/", prefix}, {"/", whole}} {
		if root := (url.URL{Scheme: folder.Scheme, Host: folder.Host, Path: form[0], RawQuery: folder.RawQuery}); form[1] != "" {
			listings = append(listings, withParameter(&root, "prefix", form[1]))
		}
	}
	return listings
}

// withParameter sets a parameter, or with an empty value removes it.
func withParameter(u *url.URL, name, value string) *url.URL {
	query, changed := u.Query(), *u
	if query.Set(name, value); value == "" {
		query.Del(name)
	}
	changed.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return &changed
}

// ReadBucket reads the reply of either version of ListObjects, served from at.
func ReadBucket(body []byte, at *url.URL) (*Page, error) {
	root, err := reply.Parse(body, "a bucket's listing", "ListBucketResult")
	if err != nil {
		return nil, err
	}
	encoded := childText(root, "EncodingType") == "url"
	name := func(parent *xmlquery.Node, field string) string {
		text := childText(parent, field)
		if plain, err := url.QueryUnescape(text); encoded && err == nil {
			return plain
		}
		return text
	}
	page, prefix, last := &Page{URL: at, Marked: true, Bucket: true}, at.Query().Get("prefix"), ""
	for entry := root.FirstChild; entry != nil; entry = entry.NextSibling {
		switch entry.Data {
		case "Contents":
			key := name(entry, "Key")
			if last = max(last, key); strings.HasPrefix(key, prefix) { // a cache in front may drop the query
				page.addObject(key, entry)
			}
		case "CommonPrefixes": // the URL had a delimiter
			folder := name(entry, "Prefix")
			whole := withParameter(at, "prefix", folder)
			for _, parameter := range []string{"delimiter", "marker", "continuation-token"} {
				whole = withParameter(whole, parameter, "")
			}
			if last = max(last, folder); strings.HasPrefix(folder, prefix) {
				page.Next = append(page.Next, whole)
			}
		}
	}
	if strings.TrimSpace(childText(root, "IsTruncated")) != "true" {
		return page, nil
	}
	// Version 1 names its next marker only if there is a delimiter.
	parameter, value := "marker", cmp.Or(name(root, "NextMarker"), last)
	if token := childText(root, "NextContinuationToken"); token != "" || at.Query().Get("list-type") == "2" {
		parameter, value = "continuation-token", token
	}
	if value == "" || value == at.Query().Get(parameter) {
		page.Incomplete = errors.New("the bucket's listing does not go on past this page; if a cache stands in front of it, give the bucket's own URL")
	} else {
		page.Next = append(page.Next, withParameter(at, parameter, value))
	}
	return page, nil
}

func (p *Page) addObject(key string, entry *xmlquery.Node) {
	link := Link{Kind: XMLFile}
	if !isXML(key) {
		if strings.HasSuffix(key, "/") || path.Ext(key) != "" && !recordLike.MatchString(key) {
			return
		}
		link.Kind = OtherFile
	}
	link.URL = &url.URL{Scheme: p.URL.Scheme, Host: p.URL.Host, Path: strings.TrimSuffix(p.URL.Path, "/") + "/" + key}
	link.URL.RawPath = fetch.Escape(link.URL.EscapedPath(), "+") // which S3 reads as a space
	modified := childText(entry, "LastModified")
	link.Modified, _ = dates.Parse(modified) // zero if there is none
	link.Version = childText(entry, "ETag") + modified
	p.Links = append(p.Links, link)
}

func childText(parent *xmlquery.Node, name string) string {
	for child := parent.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == xmlquery.ElementNode && child.Data == name {
			return child.InnerText()
		}
	}
	return ""
}
