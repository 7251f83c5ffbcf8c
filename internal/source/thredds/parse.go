package thredds

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

const (
	catalogSpace = "http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0"
	xlinkSpace   = "http://www.w3.org/1999/xlink"
	wanted       = "a THREDDS catalog"
)

// Parse reads a catalog as it streams in, keeping only what harvesting needs.
// location is the URL reached after redirects.
func Parse(r io.Reader, location *url.URL, limits Limits) (*Catalog, error) {
	buffered := bufio.NewReaderSize(r, headSize)
	head, err := buffered.Peek(headSize)
	if err != nil && err != io.EOF {
		return nil, err
	}
	head = bytes.Clone(head)
	text, err := xmlscan.UTF8Reader(buffered)
	if err != nil {
		return nil, err
	}
	p := &parser{catalog: &Catalog{URL: location, base: location}}
	p.Scanner = xmlscan.New(&limitedInput{Reader: text, Limits: limits, parser: p}, limits.Depth)
	defer p.Close()
	for p.Scan() {
		if p.Kind() != xmlscan.Start {
			continue
		}
		if !p.is("catalog") {
			return nil, reply.Unexpected(head, wanted)
		}
		p.readCatalog()
	}
	if err := p.Err(); err != nil {
		return nil, reply.Explain(head, wanted, err)
	}
	p.catalog.indexServices()
	p.catalog.resolveAliases()
	p.catalog.parameter = catalogParameter(location)
	return p.catalog, nil
}

// headSize is how much is kept to describe a reply that is no catalog.
const headSize = 4 << 10

// parser descends recursively; the scanner bounds the depth, and after a fault
// every loop ends at once.
type parser struct {
	*xmlscan.Scanner
	catalog *Catalog
	hash    uint64 // of the tokens read since it was last set
	buffer  []byte
	// overhead estimates the memory that the catalog takes beside its text.
	overhead int64
}

func (p *parser) is(local string) bool { return string(p.Local()) == local && p.inCatalogSpace() }

// inCatalogSpace also accepts no namespace below the root, which is what an
// element gets when a script adds it to a catalog that uses a prefix.
func (p *parser) inCatalogSpace() bool {
	return p.Space() == catalogSpace || p.Space() == "" && p.Depth() > 1
}

func (p *parser) next() bool {
	if !p.Scan() {
		return false
	}
	if p.Kind() == xmlscan.Start {
		p.overhead += elementSize
	}
	if raw := p.Raw(); p.Kind() != xmlscan.End && (p.Kind() != xmlscan.Text || len(bytes.TrimSpace(raw)) > 0) {
		p.hash = xxh3.HashSeed(raw, p.hash)
	}
	return true
}

// nextChild moves to the next child of the element at depth, passing over
// whatever is left of the previous one.
func (p *parser) nextChild(depth int) bool {
	for p.next() {
		if p.Kind() == xmlscan.Start && p.Depth() == depth+1 {
			return true
		}
		if p.Kind() == xmlscan.End && p.Depth() == depth {
			break
		}
	}
	return false
}

func (p *parser) readText() string {
	p.buffer = p.buffer[:0]
	for depth := p.Depth(); p.next() && (p.Kind() != xmlscan.End || p.Depth() > depth); {
		if p.Kind() == xmlscan.Text || p.Kind() == xmlscan.CData {
			p.buffer = p.AppendText(p.buffer)
		}
	}
	return string(bytes.TrimSpace(p.buffer))
}

func (p *parser) readCatalog() {
	if base, err := fetch.Resolve(p.catalog.URL, p.Attr("", "base")); err == nil {
		p.catalog.base = base
	}
	for depth := p.Depth(); p.nextChild(depth); {
		p.readMember(nil)
	}
}

// readMember reads what both a catalog and a dataset can hold.
func (p *parser) readMember(parent *Dataset) (isChild bool) {
	switch {
	case p.is("dataset"):
		p.readDataset(parent)
	// The other three belong in a server's configuration. They lead nowhere, which is then reported.
	case p.is("catalogRef"), p.is("datasetScan"), p.is("featureCollection"), p.is("catalogScan"):
		p.catalog.Refs = append(p.catalog.Refs, p.readRef(parent))
	case p.is("service"):
		p.catalog.services = append(p.catalog.services, p.readService())
		return false
	default:
		return false
	}
	return true
}

// readRef takes href and title in any namespace, as catalogs written by hand get xlink's wrong.
func (p *parser) readRef(parent *Dataset) CatalogRef {
	p.overhead += refSize + int64(len(p.catalog.base.Path))
	ref := CatalogRef{id: p.Attr("", "ID"), parent: parent, lacksHref: true}
	for _, attr := range p.Attrs() {
		switch string(attr.Local) {
		case "href":
			ref.Href, ref.lacksHref = attr.Value(), false
		case "title":
			ref.Title = attr.Value()
		}
	}
	ref.Title = cmp.Or(ref.Title, p.Attr("", "name"))
	return ref
}

func (p *parser) readService() *service {
	p.overhead += serviceSize
	s := &service{name: p.Attr("", "name"), serviceType: p.Attr("", "serviceType"), base: p.Attr("", "base"), suffix: p.Attr("", "suffix")}
	for depth := p.Depth(); p.nextChild(depth); {
		if p.is("service") {
			s.members = append(s.members, p.readService())
		}
	}
	return s
}

func (p *parser) readDataset(parent *Dataset) {
	d := &Dataset{URLPath: p.Attr("", "urlPath"), Size: -1, parent: parent}
	d.ID, d.Name = tailOf(d.URLPath, p.Attr("", "ID")), tailOf(d.URLPath, p.Attr("", "name"))
	d.nameService(p.Attr("", "serviceName"), inAttribute)
	if target := p.Attr("", "alias"); target != "" {
		d.extra().aliasOf = target
	}
	if authority, dataType := p.Attr("", "authority"), p.Attr("", "dataType"); authority != "" || dataType != "" {
		own := d.metadata(false)
		own.Authority, own.DataType = authority, dataType
	}
	p.catalog.Datasets = append(p.catalog.Datasets, d)

	d.entry = xxh3.Hash(p.Raw())
	for depth := p.Depth(); ; {
		if p.hash = 0; !p.nextChild(depth) {
			p.overhead += d.overhead()
			return
		}
		if p.readMember(d) {
			d.HasChildren = true
			continue
		}
		p.readProperty(d, depth+1)
		d.entry = d.entry*31 + p.hash
	}
}

// tailOf returns text, sharing path's memory if it can. In a scan it always can.
func tailOf(path, text string) string {
	if strings.HasSuffix(path, text) {
		return path[len(path)-len(text):]
	}
	return text
}

// readProperty reads to the end of a child that is no dataset.
func (p *parser) readProperty(d *Dataset, depth int) {
	switch {
	case p.is("metadata"):
		p.readMetadata(d, false)
	case p.is("access"):
		d.extra().accesses = append(d.extra().accesses, access{p.Attr("", "urlPath"), p.Attr("", "serviceName")})
	case string(p.Local()) == "netcdf":
		d.extra().ncml = true
	default:
		p.readOwn(d, inChild)
	}
	for (p.Kind() != xmlscan.End || p.Depth() > depth) && p.next() {
	}
}

func (p *parser) readOwn(d *Dataset, rank serviceRank) {
	switch {
	case p.is("serviceName"):
		d.nameService(p.readText(), rank)
	case p.isModifiedDate():
		d.modified = cmp.Or(d.modified, p.readDate())
	case p.is("dataSize"):
		units := p.Attr("", "units")
		d.Size = parseSize(p.readText(), units)
	default:
		p.readDescription(d, false)
	}
}

func (p *parser) isModifiedDate() bool {
	return p.is("date") && strings.EqualFold(p.Attr("", "type"), "modified")
}

// readMetadata follows netcdf-java: blocks may nest, the first date counts, and
// the last serviceName.
func (p *parser) readMetadata(d *Dataset, inherited bool) {
	inherited = inherited || strings.EqualFold(p.Attr("", "inherited"), "true")
	for depth := p.Depth(); p.nextChild(depth); {
		switch {
		case p.is("metadata"):
			p.readMetadata(d, inherited)
		case !inherited:
			p.readOwn(d, inMetadata)
		case p.is("serviceName"):
			d.extra().heritableService = p.readText()
		case p.isModifiedDate():
			d.extra().heritableModified = cmp.Or(d.extra().heritableModified, p.readDate())
		default:
			p.readDescription(d, true)
		}
	}
	if inherited {
		d.extra().heritable = d.extra().heritable*31 + p.hash
	}
}

func (d *Dataset) nameService(name string, rank serviceRank) {
	if name != "" && rank >= d.extra().serviceRank {
		d.rare.service, d.rare.serviceRank = name, rank
	}
}

// parseSize returns -1 for a size that cannot be read. Units are powers of
// 1000, told by their first letter.
func parseSize(number, units string) int64 {
	size, err := strconv.ParseFloat(number, 64)
	if units != "" {
		size *= math.Pow(1000, float64(strings.IndexByte("kmgtp", units[0]|0x20)+1))
	}
	if err != nil || !(size >= 0 && size < math.MaxInt64) {
		return -1
	}
	return int64(math.Round(size))
}
