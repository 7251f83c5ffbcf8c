// Package thredds reads THREDDS client catalogs and works out each dataset's
// access URLs. It does not use the network.
package thredds

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Catalog is a parsed catalog document.
type Catalog struct {
	// URL is where the document came from, after redirects.
	URL *url.URL
	// Datasets and Refs are in document order, at any depth.
	Datasets []*Dataset
	Refs     []CatalogRef

	base      *url.URL
	parameter string     // that names the catalog in the URL of a record
	services  []*service // the top-level ones
	byName    map[string][]*service
	software  string // if it is known not to be TDS
}

// Dataset is a dataset element.
type Dataset struct {
	Name, ID, URLPath string
	// Alias is set if the dataset only stands for another of the catalog.
	Alias bool
	// HasChildren is set if it holds datasets or catalogRefs.
	HasChildren bool
	// Size is the dataset's own dataSize in bytes, or -1.
	Size int64

	parent      *Dataset
	modified    string
	entry       uint64 // a hash of the element without the datasets in it
	rare        *rareParts
	description *description
}

// rareParts are what the files of a directory scan never have. They are kept
// apart because one catalog can list hundreds of thousands of those.
type rareParts struct {
	service     string
	serviceRank serviceRank
	accesses    []access
	ncml        bool
	aliasOf     string

	heritableService  string
	heritableModified string
	heritable         uint64 // a hash of the inherited metadata
}

// serviceRank orders the places where a dataset can name its own service.
type serviceRank uint8

const (
	inAttribute serviceRank = iota + 1
	inMetadata
	inChild
)

type access struct{ urlPath, service string }

// CatalogRef is a catalogRef element.
type CatalogRef struct {
	Title, Href string

	lacksHref bool
	id        string
	parent    *Dataset
}

func (d *Dataset) extra() *rareParts {
	if d.rare == nil {
		d.rare = new(rareParts)
	}
	return d.rare
}

// inherited returns the nearest value that get finds, at d or above.
func (d *Dataset) inherited(get func(*rareParts) string) string {
	for ; d != nil; d = d.parent {
		if d.rare != nil && get(d.rare) != "" {
			return get(d.rare)
		}
	}
	return ""
}

// Modified returns the dataset's own modified date or else the one it inherits.
// It is zero if there is none, or none that can be read.
func (d *Dataset) Modified() time.Time {
	if d.modifiedText() == present {
		return time.Now().UTC().Truncate(24 * time.Hour)
	}
	return d.FixedModified()
}

// FixedModified is Modified without the clock: a date of "present" gives zero.
func (d *Dataset) FixedModified() time.Time {
	text := d.modifiedText()
	if text == "" || text == present {
		return time.Time{}
	}
	t, _ := parseDate(text)
	return t
}

func (d *Dataset) modifiedText() string {
	if d.modified != "" {
		return d.modified
	}
	return d.inherited(func(r *rareParts) string { return r.heritableModified })
}

// Version changes whenever the dataset's entry or the metadata it inherits does.
// It is empty unless the dataset is a plain file with its own date and size,
// since for anything else those can stay the same while the content changes.
func (d *Dataset) Version() string {
	if d.modified == "" || d.Size < 0 || d.isVirtual() || d.Modified().IsZero() || d.modified == present {
		return ""
	}
	version := strconv.AppendUint(make([]byte, 0, 64), d.entry, 36)
	for above := d.parent; above != nil; above = above.parent {
		if above.rare != nil {
			version = strconv.AppendUint(append(version, '.'), above.rare.heritable, 36)
		}
	}
	return string(version)
}

// isVirtual reports whether the dataset may be made of other files. A client
// catalog does not say, so names must: a wrong yes only costs a request.
func (d *Dataset) isVirtual() bool {
	if d.HasChildren || d.rare != nil && d.rare.ncml {
		return true
	}
	path := d.URLPath
	if path == "" && d.rare != nil && len(d.rare.accesses) > 0 {
		path = d.rare.accesses[0].urlPath
	}
	file := strings.ToLower(lastSegment(path))
	for _, suffix := range []string{".ncml", ".xml", ".ncd", ".cdmr", "best", "twod", "agg", "agg.nc"} {
		if strings.HasSuffix(file, suffix) {
			return true
		}
	}
	return strings.Contains(file, "aggregat") || strings.HasSuffix(strings.ToLower(d.ID), "agg")
}

// resolveAliases marks the aliases whose target is in the catalog.
func (c *Catalog) resolveAliases() {
	aliases := map[string][]*Dataset{}
	for _, d := range c.Datasets {
		if d.rare != nil && d.rare.aliasOf != "" {
			aliases[d.rare.aliasOf] = append(aliases[d.rare.aliasOf], d)
		}
	}
	for _, d := range c.Datasets {
		for _, alias := range aliases[d.ID] {
			alias.Alias = true
		}
		delete(aliases, d.ID)
	}
}

// Subset narrows the catalog to the dataset or catalogRef with that ID, what it holds
// and what its aliases stand for. It reports false, and changes nothing, if there is none.
func (c *Catalog) Subset(id string) bool {
	ids := map[string]bool{id: true}
	within := func(d *Dataset) bool {
		for ; d != nil; d = d.parent {
			if ids[cmp.Or(d.ID, d.URLPath)] {
				return true
			}
		}
		return false
	}
	for _, d := range c.Datasets {
		if d.Alias && within(d) {
			ids[d.rare.aliasOf] = true
		}
	}
	refWithin := func(r CatalogRef) bool { return r.id == id || within(r.parent) }
	if !slices.ContainsFunc(c.Datasets, within) && !slices.ContainsFunc(c.Refs, refWithin) {
		return false
	}
	c.Datasets = slices.DeleteFunc(c.Datasets, func(d *Dataset) bool { return !within(d) })
	c.Refs = slices.DeleteFunc(c.Refs, func(r CatalogRef) bool { return !refWithin(r) })
	return true
}
