// Package check tells what catalogs will refuse or misplace in a folder of ISO
// records, and what to do about it.
package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/iso"
)

const defaultMaxRecordSize = 64 << 20

// Options chooses the checks that run besides the general rules.
type Options struct {
	For           []Catalog // add these catalogs' own rules
	Schema        string    // an XSD file to validate against, through xmllint
	MaxRecordSize int64     // in bytes; zero means 64 MiB
	MaxXMLDepth   int       // zero means the scanner's default
}

// Folder checks every .xml file in dir and its subfolders, and changes nothing.
// What is wrong with a file goes in the report. An error means that there was
// nothing to check or that the check could not run.
func Folder(ctx context.Context, dir string, opts Options) (*Report, error) {
	catalogs, err := distinctCatalogs(opts.For)
	if err != nil {
		return nil, err
	}
	opts.For, opts.MaxRecordSize = catalogs, cmp.Or(opts.MaxRecordSize, defaultMaxRecordSize)

	files, err := list(ctx, dir)
	if err != nil {
		return nil, err
	}
	var lint *xmllint
	if opts.Schema != "" {
		if lint, err = newXmllint(ctx, dir, opts.Schema); err != nil {
			return nil, err
		}
	}
	if err := inspectAll(ctx, dir, files, opts); err != nil {
		return nil, err
	}
	markSharedIdentifiers(files)
	if lint != nil {
		if err := lint.validate(ctx, files); err != nil {
			return nil, err
		}
	}
	return newReport(dir, files, opts), nil
}

func inspectAll(ctx context.Context, dir string, files []File, opts Options) error {
	var (
		workers sync.WaitGroup
		taken   atomic.Int64
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			in := inspector{dir: dir, Options: opts}
			for ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= len(files) {
					return
				}
				if !files[i].isFolder {
					in.inspect(&files[i])
				}
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}

// inspector checks one file after another, in one buffer.
type inspector struct {
	Options
	dir    string
	buffer bytes.Buffer
}

func (in *inspector) inspect(f *File) {
	data, err := in.read(filepath.Join(in.dir, filepath.FromSlash(f.Path)))
	if errors.Is(err, errTooLarge) {
		f.add(tooLarge, fmt.Sprintf("over %s bytes", commas(in.MaxRecordSize)))
		return
	}
	if err != nil {
		f.add(unreadable, withoutPath(err))
		return
	}
	record, err := iso.Parse(data, in.MaxXMLDepth)
	if other, ok := errors.AsType[*reply.UnexpectedError](err); ok {
		f.add(notISO, "it holds "+other.Got)
		return
	}
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		f.add(illFormed, "the file is empty")
	case err != nil:
		f.add(illFormed, err.Error())
	default:
		f.isRecord = true
		f.checkFields(&record.Fields)
		isUTF8 := len(in.For) == 0 || utf8.Valid(data)
		for _, catalog := range in.For {
			catalogRules[catalog](f, &record.Fields, isUTF8)
		}
	}
}

var errTooLarge = errors.New("the file is too large")

// read returns bytes that are valid until its next call.
func (in *inspector) read(path string) ([]byte, error) {
	// Opening a named pipe would wait for a writer, so look first.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > in.MaxRecordSize:
		return nil, errTooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	in.buffer.Reset()
	in.buffer.Grow(int(info.Size()) + bytes.MinRead)
	_, err = in.buffer.ReadFrom(io.LimitReader(file, in.MaxRecordSize))
	return in.buffer.Bytes(), err
}

// withoutPath words err for a report that names the file already.
func withoutPath(err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err.Error()
	}
	return err.Error()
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
