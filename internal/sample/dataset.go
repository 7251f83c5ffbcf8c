package sample

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"
)

// epoch is the date of the first generated dataset or entry.
var epoch = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)

// Dataset is a file or an aggregation on a [Thredds] server.
type Dataset struct {
	// Path is the unescaped urlPath, without a leading slash. Each of its
	// directories is a catalog, and the title of the catalogRef to it.
	Path string
	ID   string // in the catalog; the default is Path
	Name string // in the catalog; the default is the last element of Path

	// Identifier and Title are the file's own attributes. Where they are empty,
	// version 4 falls back on ID and Name, and version 5 leaves them missing.
	Identifier, Title string

	// Modified and Size appear in the listing only. A zero Modified makes an
	// aggregation, which is listed with neither.
	Modified time.Time
	Size     int64

	Revision   int  // changes the record and leaves the listing alone
	NoISO      bool // the dataset offers only HTTP download
	Restricted bool // the ISO service answers 500 until the client has signed in
	Unreadable bool // the ISO service answers 500
}

// Scan returns n files in dir, in the order of their paths and an hour apart.
// Their identifiers are distinct, also from those of other directories.
func Scan(dir string, n int) []Dataset {
	const authority = "org.example:"
	if dir != "" {
		dir += "/"
	}
	titles := map[string]string{} // shared, so that a million datasets stay small
	datasets := make([]Dataset, n)
	for i := range datasets {
		identifier := fmt.Sprintf("%s%sobs_%07d.nc", authority, dir, i)
		path := identifier[len(authority):]
		title := storyOf(path).title()
		if titles[title] == "" {
			titles[title] = title
		}
		datasets[i] = Dataset{
			Path:       path,
			Identifier: identifier,
			Title:      titles[title],
			Modified:   epoch.Add(time.Duration(i) * time.Hour),
			Size:       int64(1_200_000 + i%977*13_001),
		}.withDefaults()
	}
	return datasets
}

func (d Dataset) withDefaults() Dataset {
	_, name := splitPath(d.Path)
	d.ID, d.Name = cmp.Or(d.ID, d.Path), cmp.Or(d.Name, name)
	return d
}

// splitPath splits at the last slash. The root directory is "".
func splitPath(path string) (dir, name string) {
	i := strings.LastIndexByte(path, '/')
	return path[:max(i, 0)], path[i+1:]
}

// A tree holds datasets by directory. A directory outlives its last dataset, as
// it does on a disk.
type tree struct {
	mu          sync.RWMutex
	directories map[string]*directory
}

type directory struct {
	children []string  // sorted names
	datasets []Dataset // sorted by path
}

func (dir *directory) search(path string) (int, bool) {
	return slices.BinarySearchFunc(dir.datasets, path, func(d Dataset, path string) int { return strings.Compare(d.Path, path) })
}

// Put adds datasets, replacing any with the same path.
func (t *tree) Put(datasets ...Dataset) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, d := range datasets {
		path, _ := splitPath(d.Path)
		dir := t.makeDirectory(path)
		if i, found := dir.search(d.Path); found {
			dir.datasets[i] = d.withDefaults()
		} else {
			dir.datasets = slices.Insert(dir.datasets, i, d.withDefaults())
		}
	}
}

func (t *tree) makeDirectory(path string) *directory {
	if t.directories[path] == nil {
		t.directories[path] = new(directory)
		parentPath, name := splitPath(path)
		parent := t.makeDirectory(parentPath)
		i, _ := slices.BinarySearch(parent.children, name)
		parent.children = slices.Insert(parent.children, i, name)
	}
	return t.directories[path]
}

// Delete removes the dataset at path, if there is one. Its catalog stays.
func (t *tree) Delete(path string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if dir, i, found := t.locate(path); found {
		dir.datasets = slices.Delete(dir.datasets, i, i+1)
	}
}

// Dataset returns the dataset at path.
func (t *tree) Dataset(path string) (Dataset, bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if dir, i, found := t.locate(path); found {
		return dir.datasets[i], true
	}
	return Dataset{}, false
}

func (t *tree) locate(path string) (dir *directory, i int, found bool) {
	dirPath, _ := splitPath(path)
	if dir = t.directories[dirPath]; dir != nil {
		i, found = dir.search(path)
	}
	return dir, i, found
}

// Datasets returns every dataset, in the order of their paths.
func (t *tree) Datasets() []Dataset {
	t.mu.RLock()
	defer t.mu.RUnlock()
	var all []Dataset
	for _, dir := range t.directories {
		all = append(all, dir.datasets...)
	}
	slices.SortFunc(all, func(a, b Dataset) int { return strings.Compare(a.Path, b.Path) })
	return all
}

func (t *tree) children(path string) (names []string, found bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if dir := t.directories[path]; dir != nil {
		return slices.Clone(dir.children), true
	}
	return nil, false
}

// datasetsIn yields the datasets of a directory that exists. It copies them in
// batches, so that a slow client does not hold up an edit.
func (t *tree) datasetsIn(path string) iter.Seq[Dataset] {
	const batchSize = 256
	return func(yield func(Dataset) bool) {
		var batch []Dataset
		for after := ""; ; after = batch[len(batch)-1].Path {
			t.mu.RLock()
			dir := t.directories[path]
			i, found := dir.search(after)
			if found {
				i++
			}
			batch = append(batch[:0], dir.datasets[i:min(i+batchSize, len(dir.datasets))]...)
			t.mu.RUnlock()

			for _, d := range batch {
				if !yield(d) {
					return
				}
			}
			if len(batch) < batchSize {
				return
			}
		}
	}
}
