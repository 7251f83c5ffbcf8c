// Package webindex writes the index.html that makes a folder harvestable by
// CKAN, data.gov and GeoNetwork from any static web server.
package webindex

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/harvest/harvest/internal/feed/folder"
	"github.com/harvest/harvest/internal/mirror/disk"
)

const (
	name = "index.html"
	// signature starts a page that harvest may replace. It must never change.
	signature = "<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\"><meta name=\"generator\" content=\"harvest\"><title>Records</title>"
	// The rows can take no more markup, so a narrow screen hides all their text but the links.
	head = signature + `<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { margin: 1.5rem; font: 1rem/1.7 system-ui, sans-serif }
pre { white-space: pre-wrap; overflow-wrap: anywhere; font-size: .9rem; color: #566575 }
pre br { display: none }
@media (max-width: 700px) {
  pre { white-space: normal; font-size: 0 }
  pre a { display: block; padding: .5rem 0; border-top: 1px solid #dde3ea; font: 1rem/1.4 system-ui, sans-serif }
}
</style></head><body><h1>Records</h1><pre>
`
	foot = "</pre></body></html>\n"
	// row satisfies two of CKAN's grammars at once. The one for IIS needs the
	// first date and <A HREF=, the one for Apache </a> and the second date.
	row = "<br>%s %d <A HREF=\"%s\">%s</a> %s\n"
)

type file struct {
	name          string
	size, modTime int64
}

// Update brings the folder's index up to date. It creates one only if create is
// set; but one that harvest wrote is always kept true, as a stale one would
// make catalogs miss changes.
//
// The index lists what is on the disk, not what the state knows: catalogs delete
// what is not listed, and the state may have been lost. owned says which files
// are known to be records without reading them.
func Update(dir *disk.Dir, create bool, owned func(name string) bool) error {
	current, ours, err := inspect(dir.FS())
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case !create && !ours:
		return nil
	case err != nil && !missing:
		return err
	case !ours && !missing:
		return fmt.Errorf("%s was not written by harvest, so it is left alone; move it away to get an index", dir.Path(name))
	}
	files, err := list(dir, owned)
	if err != nil || missing && len(files) == 0 { // CKAN fails on a page without links
		return err
	}
	fresh := xxh3.New()
	if err := write(fresh, files); err != nil || !missing && fresh.Sum128() == current {
		return err
	}
	return dir.WriteFile(name, func(w io.Writer) error { return write(w, files) })
}

func inspect(files fs.FS) (sum xxh3.Uint128, ours bool, err error) {
	page, err := files.Open(name)
	if err != nil {
		return sum, false, err
	}
	defer page.Close()
	var start bytes.Buffer
	hash := xxh3.New()
	if _, err := io.CopyN(io.MultiWriter(&start, hash), page, int64(len(signature))); err != nil || start.String() != signature {
		return sum, false, nil
	}
	_, err = io.Copy(hash, page)
	return hash.Sum128(), true, err
}

// list fails if a subfolder cannot be read, as a page without its records would
// withdraw them.
func list(dir *disk.Dir, owned func(string) bool) (files []file, err error) {
	var mu sync.Mutex
	links := folder.Skipped{}
	reader := folder.Reader{Path: dir.Path(".")}
	err = reader.Walk(context.Background(), func(e folder.Entry) error {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case e.IsLink:
			links[e.Name] = true
		case e.IsFolder:
			return fmt.Errorf("cannot read %s: %w", dir.Path(e.Name), e.Err)
		case e.Err == nil && (owned(e.Name) || isRecord(e)):
			files = append(files, file{e.Name, e.Size, e.ModTime})
		}
		return nil
	})
	if dir.ReadOnly() && errors.Is(err, fs.ErrNotExist) { // a dry run has not made the folder
		return nil, nil
	}
	if len(links) > 0 {
		for _, name := range listedBehind(dir.FS(), links) {
			if e := reader.File(name); e.Err == nil && (owned(name) || isRecord(e)) {
				files = append(files, file{e.Name, e.Size, e.ModTime})
			}
		}
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return files, err
}

var hrefPattern = regexp.MustCompile(`<A HREF="([^"]*)"`)

// listedBehind returns the files on the current page that are now reached through
// a link. They stay listed, so that putting a link in a folder's place withdraws nothing.
func listedBehind(files fs.FS, links folder.Skipped) (names []string) {
	page, err := files.Open(name)
	if err != nil { // there is none yet; Update has met any other error
		return nil
	}
	defer page.Close()
	for rows := bufio.NewScanner(page); rows.Scan(); {
		if href := hrefPattern.FindSubmatch(rows.Bytes()); href != nil {
			if name, _ := url.PathUnescape(string(href[1])); links.Covering(name) != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

func isRecord(e folder.Entry) bool {
	_, _, err := e.Read()
	return err == nil
}

// CKAN matches text and decodes no entities, so all but the plainest characters
// are percent-encoded.
var pathEscaper = strings.NewReplacer("+", "%20", "%2F", "/")

func write(w io.Writer, files []file) error {
	if _, err := io.WriteString(w, head); err != nil {
		return err
	}
	for _, f := range files {
		changed := time.Unix(0, f.modTime).UTC()
		href := pathEscaper.Replace(url.QueryEscape(f.name))
		if rest, passedOver := strings.CutPrefix(href, "_"); passedOver { // by CKAN
			href = "%5F" + rest
		}
		_, err := fmt.Fprintf(w, row, changed.Format("01/02/2006 03:04:05 PM"), f.size, href, html.EscapeString(f.name), changed.Format(time.DateTime))
		if err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, foot)
	return err
}
