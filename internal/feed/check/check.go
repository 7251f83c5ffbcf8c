// Package check tells what catalogs will refuse or misplace in a folder of ISO
// records, and what to do about it.
package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/harvest/harvest/internal/feed/folder"
	"github.com/harvest/harvest/internal/feed/links"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/rules"
)

// Options chooses the checks that run besides the general rules.
type Options struct {
	For           []rules.Catalog // add these catalogs' own rules
	Schema        string          // an XSD file to validate against, through xmllint
	MaxRecordSize int64           // in bytes; zero means 64 MiB
	MaxXMLDepth   int             // zero means the scanner's default
	Preview       string          // see [folder.Reader]

	// Links asks for every link in the records, within the limits of Network. As
	// anyone may have written them, they get no credentials, and reach private
	// addresses only with Network.AllowPrivate.
	Links   bool
	Network fetch.Settings
}

// Folder checks every .xml file in dir and its subfolders, and changes nothing.
// What is wrong with a file goes in the report. An error means that there was
// nothing to check or that the check could not run.
func Folder(ctx context.Context, dir string, opts Options) (*Report, error) {
	catalogs, err := distinctCatalogs(opts.For)
	if err != nil {
		return nil, err
	}
	opts.For, opts.MaxRecordSize = catalogs, cmp.Or(opts.MaxRecordSize, fetch.DefaultMaxSize)

	// A web server or a catalog's own loader also finds hidden files.
	reader := &folder.Reader{Path: dir, Preview: opts.Preview, MaxSize: opts.MaxRecordSize, MaxDepth: opts.MaxXMLDepth, WithHidden: true}
	if err := reader.Check(); err != nil {
		return nil, err
	}
	var lint *xmllint
	if opts.Schema != "" {
		if lint, err = newXmllint(ctx, dir, opts.Schema); err != nil {
			return nil, err
		}
	}
	var client *fetch.Client
	if opts.Links {
		if client, err = fetch.New(fetch.Config{Settings: opts.Network}); err != nil {
			return nil, err
		}
		defer client.Close()
	}
	var found links.Set
	files, err := inspectAll(ctx, reader, opts, &found)
	if err != nil {
		return nil, err
	}
	markSharedIdentifiers(files)
	addOrigins(dir, files)
	if lint != nil {
		if err := lint.validate(ctx, files); err != nil {
			return nil, err
		}
	}
	var totals *links.Totals
	if opts.Links {
		if totals, err = askLinks(ctx, &found, client, files); err != nil {
			return nil, err
		}
	}
	report := newReport(dir, files, opts)
	report.Links = totals
	return report, nil
}

// inspectAll returns the .xml files and the folders that were not entered, in
// the order of their paths.
func inspectAll(ctx context.Context, reader *folder.Reader, opts Options, found *links.Set) ([]File, error) {
	var mu sync.Mutex
	var files []File
	err := reader.Walk(ctx, func(e folder.Entry) error {
		f := File{Path: e.Name, isFolder: e.IsFolder, preview: e.PreviewPath()}
		switch {
		case !e.IsFolder:
			f.inspect(e, opts, found)
		case !e.IsLink && !e.IsHidden:
			f.Path += "/"
			f.add(unreadable, e.Err.Error())
		case e.IsLink && leadsOutside(reader.Path, e.Name):
			f.Path += "/"
			f.add(linkedFolder, "")
		default: // no record is missed
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		files = append(files, f)
		return nil
	})
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	switch {
	case err != nil || slices.ContainsFunc(files, func(f File) bool { return !f.isFolder }):
		return files, err
	case len(files) > 0:
		return nil, fmt.Errorf("no records (.xml files) in %s; %q was not entered: %s", reader.Path, files[0].Path, files[0].Problems[0].Message)
	}
	return nil, fmt.Errorf("no records (.xml files) in %s or its subfolders", reader.Path)
}

func (f *File) inspect(e folder.Entry, opts Options, found *links.Set) {
	if e.IsLink {
		f.add(notPublished, "it is a link")
	} else if e.IsHidden {
		f.add(notPublished, "it is hidden")
	}
	record, data, err := e.Read()
	other, isOther := errors.AsType[*reply.UnexpectedError](err)
	switch {
	case errors.Is(err, folder.ErrTooLarge):
		f.add(tooLarge, fmt.Sprintf("over %s bytes", commas(opts.MaxRecordSize)))
	case data == nil:
		f.add(unreadable, err.Error())
	case isOther:
		f.add(notISO, "it holds "+other.Got)
	case len(bytes.TrimSpace(data)) == 0:
		f.add(illFormed, "the file is empty")
	case err != nil:
		f.add(illFormed, err.Error())
	default:
		f.judge(record, data, opts.For)
		if opts.Links {
			f.noteLinks(record, found)
		}
	}
}

// leadsOutside reports whether a link in dir leads to something that is not in dir.
func leadsOutside(dir, link string) bool {
	dir, _ = filepath.Abs(dir)
	root, _ := filepath.EvalSymlinks(dir) // after an error Rel fails too
	target, broken := filepath.EvalSymlinks(filepath.Join(root, link))
	relative, err := filepath.Rel(root, target)
	return broken == nil && (err != nil || !filepath.IsLocal(relative))
}

func markSharedIdentifiers(files []File) {
	holders := make(map[string][]*File, len(files))
	for i := range files {
		if f := &files[i]; f.Identifier != "" {
			holders[f.Identifier] = append(holders[f.Identifier], f)
		}
	}
	for identifier, group := range holders {
		if len(group) == 1 {
			continue
		}
		for _, f := range group {
			other := group[slices.IndexFunc(group, func(g *File) bool { return g != f })]
			detail := fmt.Sprintf("%.120q is also in %s", identifier, other.Path)
			if more := len(group) - 2; more > 0 {
				detail += " and " + count(more, "other file")
			}
			f.add(identifierShared, detail)
		}
	}
}
