package thredds

import (
	"cmp"
	"fmt"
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

func (s *service) isISO() bool { return isISOType(s.serviceType) }

// isISOType accepts ncISO's "ISO", and types that name the standard, such as "ISO19115-2".
func isISOType(serviceType string) bool {
	const standard = "ISO19115"
	return strings.EqualFold(serviceType, "ISO") || len(serviceType) >= len(standard) && strings.EqualFold(serviceType[:len(standard)], standard)
}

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
// service, goes to the first service that includes ISO, or else OPeNDAP.
func (c *Catalog) indexServices() {
	c.byName = map[string][]*service{}
	var withDAP []*service
	if strings.Contains(c.URL.RawQuery, "output=thredds.catalog") {
		c.software = "RAMADDA"
	}
	for queue := slices.Clone(c.services); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		queue = append(queue, s.members...)
		if base, err := c.base.Parse(fetch.Tidy(s.base)); err == nil && strings.HasSuffix(s.base, "/") && !strings.ContainsAny(s.base, "?#") {
			s.prefix = fetch.Bare(base).String()
		}
		c.software = cmp.Or(c.software, s.software())
		leaves := s.leaves()
		if _, taken := c.byName[s.name]; !taken && s.name != "" {
			c.byName[s.name] = leaves
		}
		if c.byName[""] == nil && slices.ContainsFunc(leaves, (*service).isISO) {
			c.byName[""] = leaves
		}
		if withDAP == nil && slices.ContainsFunc(leaves, func(s *service) bool { return strings.EqualFold(s.serviceType, "OPENDAP") }) {
			withDAP = leaves
		}
	}
	if c.byName[""] == nil {
		c.byName[""] = withDAP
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
func (a Access) IsISO() bool { return isISOType(a.Service) }

// AppendAccess appends every way to reach d.
func (c *Catalog) AppendAccess(list []Access, d *Dataset) []Access {
	for a := range d.accesses {
		list = c.appendAccess(list, d, a.urlPath, a.service)
	}
	return list
}

// accesses yields each of d's paths with the name of its service.
func (d *Dataset) accesses(yield func(access) bool) {
	var own rareParts
	if d.rare != nil {
		own = *d.rare
	}
	name := cmp.Or(own.service, d.inherited(func(r *rareParts) string { return r.heritableService }))
	if d.URLPath != "" && !yield(access{d.URLPath, name}) {
		return
	}
	for _, a := range own.accesses {
		if a.urlPath != "" && !yield(access{a.urlPath, cmp.Or(a.service, name)}) {
			return
		}
	}
}

// IsContainer reports whether d only holds others, and has no data of its own.
func (d *Dataset) IsContainer() bool {
	for range d.accesses {
		return false
	}
	return d.HasChildren
}

// WhyNoISO says why d has no ISO service. It is empty if the cause may be that
// a TDS has the service turned off.
func (c *Catalog) WhyNoISO(d *Dataset) string {
	if d.rare != nil && d.rare.aliasOf != "" {
		return "an alias of a dataset that the catalog does not have"
	}
	for a := range d.accesses {
		if _, defined := c.byName[a.service]; !defined && a.service != "" {
			return fmt.Sprintf("the catalog does not define the service %.40q", a.service)
		}
	}
	if c.software != "" {
		return "the server is " + c.software + ", which lists none"
	}
	return ""
}

// software names a server other than TDS by the base of one of its services.
func (s *service) software() string {
	switch base := strings.ToLower(s.base) + "/"; {
	case strings.Contains(base, "/hyrax/") || s.name == "dap" && strings.Contains(base, "/opendap/"):
		return "Hyrax"
	case strings.Contains(base, "/entry/"):
		return "RAMADDA"
	}
	return ""
}

func (c *Catalog) appendAccess(list []Access, d *Dataset, path, serviceName string) []Access {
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

func lastSegment(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// escape escapes one of d's urlPaths. A scan puts the raw file name there, and
// is told by a dated entry that has that name or, as a namer may have changed
// that, ends its ID with it. Other catalogs may put URL text there, even with a
// query, which is told by its = sign.
func (d *Dataset) escape(path string) string {
	if name := lastSegment(path); d.modified != "" && (d.Name == name || d.Size >= 0 && lastSegment(d.ID) == name) {
		return escapeFileName(path)
	}
	file, query, _ := strings.Cut(path, "?")
	if strings.Contains(query, "=") {
		return fetch.Escape(file, "#;") + "?" + fetch.Escape(query, "#")
	}
	return fetch.Escape(path, "#;?[]")
}
