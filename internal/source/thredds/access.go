package thredds

import (
	"cmp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
)

type service struct {
	name, serviceType, base, suffix string
	members                         []*service

	// prefix is base resolved, if a path can simply be appended to that.
	prefix string
}

func (s *service) isISO() bool { return strings.EqualFold(s.serviceType, "ISO") }

// leaves returns the services that s stands for.
func (s *service) leaves() []*service {
	if !strings.EqualFold(s.serviceType, "Compound") {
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
		if base, err := c.base.Parse(fetch.Tidy(s.base)); err == nil && strings.HasSuffix(s.base, "/") && !strings.ContainsAny(s.base, "?#") {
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
	list = c.appendAccess(list, d, d.URLPath, name)
	for _, a := range own.accesses {
		list = c.appendAccess(list, d, a.urlPath, cmp.Or(a.service, name))
	}
	return list
}

func (c *Catalog) appendAccess(list []Access, d *Dataset, path, serviceName string) []Access {
	if path == "" {
		return list
	}
	escaped := d.escape(path)
	plain := !strings.Contains(path, "./")
	for _, s := range c.byName[serviceName] {
		tail := escaped + fetch.Tidy(s.suffix)
		if s.prefix != "" && plain {
			list = append(list, Access{s.serviceType, s.prefix + tail, path})
		} else if u, err := c.base.Parse(fetch.Tidy(s.base + tail)); err == nil {
			list = append(list, Access{s.serviceType, fetch.Bare(u).String(), path})
		}
	}
	return list
}

// escapeFileName escapes text in which nothing is URL syntax but the slash.
func escapeFileName(text string) string { return fetch.Escape(text, "%#;?[]") }

// escape escapes one of d's urlPaths. A scan puts the raw file name there, and
// is told by a dated entry of that name. Other catalogs may put URL text there,
// even with a query, which is told by its = sign.
func (d *Dataset) escape(path string) string {
	if d.modified != "" && d.Name == path[strings.LastIndexByte(path, '/')+1:] {
		return escapeFileName(path)
	}
	file, query, _ := strings.Cut(path, "?")
	if strings.Contains(query, "=") {
		return fetch.Escape(file, "#;") + "?" + fetch.Escape(query, "#")
	}
	return fetch.Escape(path, "#;?[]")
}
