package thredds

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
)

type service struct {
	name, kind, base, suffix string
	members                  []*service

	// prefix is base resolved, if a path can simply be appended to that.
	prefix string
}

func (s *service) isISO() bool { return strings.EqualFold(s.kind, "ISO") }

// leaves returns the services that s stands for.
func (s *service) leaves() []*service {
	if !strings.EqualFold(s.kind, "Compound") {
		return []*service{s}
	}
	var leaves []*service
	for _, member := range s.members {
		leaves = append(leaves, member.leaves()...)
	}
	return leaves
}

// indexServices gives each name to the first service that has it, top-level
// ones before nested ones. The empty name, that of a dataset which names no
// service, goes to the first service that includes ISO.
func (c *Catalog) indexServices() {
	c.byName = map[string][]*service{}
	for queue := slices.Clone(c.services); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		queue = append(queue, s.members...)
		if base, err := c.base.Parse(fetch.Tidy(s.base)); err == nil && len(base.Path) > 1 && s.base != "" && !strings.ContainsAny(s.base, "?#") {
			s.prefix = fetch.Bare(base).String()
		}
		leaves := s.leaves()
		if _, taken := c.byName[s.name]; !taken && s.name != "" {
			c.byName[s.name] = leaves
		}
		if c.byName[""] == nil && slices.ContainsFunc(leaves, (*service).isISO) {
			c.byName[""] = leaves
		}
	}
}

// Access is one way to reach a dataset.
type Access struct {
	// Service is the serviceType as written.
	Service string
	URL     string
	// Path is the urlPath that URL was made from.
	Path string
}

// IsISO reports whether a is the ISO service.
func (a Access) IsISO() bool { return strings.EqualFold(a.Service, "ISO") }

// AppendAccess appends every way to reach d.
func (c *Catalog) AppendAccess(list []Access, d *Dataset) []Access {
	var own rareParts
	if d.rare != nil {
		own = *d.rare
	}
	name := cmp.Or(own.service, d.inherited(func(r *rareParts) string { return r.heritableService }))
	list = c.appendAccess(list, d.URLPath, name)
	for _, a := range own.accesses {
		list = c.appendAccess(list, a.urlPath, cmp.Or(a.service, name))
	}
	return list
}

func (c *Catalog) appendAccess(list []Access, path, serviceName string) []Access {
	if path == "" {
		return list
	}
	escaped := escapePath(path)
	plain := !strings.Contains(path, "./")
	for _, s := range c.byName[serviceName] {
		tail := escaped + fetch.Tidy(s.suffix)
		if s.prefix != "" && plain {
			list = append(list, Access{s.kind, s.prefix + tail, path})
		} else if u, err := c.base.Parse(fetch.Tidy(s.base + tail)); err == nil {
			list = append(list, Access{s.kind, fetch.Bare(u).String(), path})
		}
	}
	return list
}

// escapePath escapes a urlPath. Scans put raw file names there, but other
// servers put URL text with a query, which is told by its = sign.
func escapePath(path string) string {
	file, query, _ := strings.Cut(path, "?")
	if strings.Contains(query, "=") {
		return fetch.Escape(file, "#;") + "?" + fetch.Escape(query, "#")
	}
	return fetch.Escape(path, "#;?[]")
}

// scanned matches the href of a scanned directory, whose name TDS 5 leaves raw.
var scanned = regexp.MustCompile(`^[^/=]+/catalog\.xml$`)

// Resolve returns the URL of the catalog that ref points to.
func (c *Catalog) Resolve(ref Ref) (*url.URL, error) {
	href := strings.TrimSpace(ref.Href)
	if scanned.MatchString(href) {
		href = "./" + fetch.Escape(href, "#;?")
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
