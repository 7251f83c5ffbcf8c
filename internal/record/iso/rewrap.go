package iso

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/xmlscan"
)

// The two roots that catalogs disagree on.
var (
	RootGMD = xml.Name{Space: GMD, Local: "MD_Metadata"}
	RootGMI = xml.Name{Space: GMI, Local: "MI_Metadata"}
)

// ToGMI returns a gmd:MD_Metadata record as gmi:MI_Metadata, and any other as it is.
func (r *Record) ToGMI() (*Record, error) {
	if r.Root != RootGMD {
		return r, nil
	}
	r, err := r.WithoutGeoNetworkInfo()
	if err != nil {
		return nil, err
	}
	if r.Uses(OldGML) {
		if r, err = r.withCurrentGML(); err != nil {
			return nil, err
		}
	}
	return r.withRoot(RootGMI)
}

// withCurrentGML moves GML 3.1 elements to 3.2, the only version that the gmi
// schemas know, where they need an id.
func (r *Record) withCurrentGML() (*Record, error) {
	doc, err := r.Document()
	if err != nil {
		return nil, err
	}
	ids := 0
	Walk(doc.Root(), func(e *etree.Element) bool {
		for i, attr := range e.Attr {
			if _, declares := DeclaredPrefix(attr); declares && attr.Value == OldGML {
				e.Attr[i].Value = GML
			}
		}
		if slices.Contains(gmlObjects, e.Tag) && e.NamespaceURI() == GML && e.SelectAttr("id") == nil {
			ids++
			SetAttr(e, GML, "id", "harvest-gml-"+strconv.Itoa(ids))
		}
		return true
	})
	return r.FromDocument(doc)
}

var gmlObjects = []string{"TimePeriod", "TimeInstant", "Point", "LineString", "Polygon", "MultiSurface", "MultiCurve", "MultiPoint"}

// gmdClass names the ISO 19115 class that each gmi class extends.
var gmdClass = map[string]string{
	"MI_Band": "MD_Band", "MI_CoverageDescription": "MD_CoverageDescription", "MI_ImageDescription": "MD_ImageDescription",
	"MI_Georectified": "MD_Georectified", "MI_Georeferenceable": "MD_Georeferenceable",
	"LE_ProcessStep": "LI_ProcessStep", "LE_Source": "LI_Source",
}

// ToGMD returns a gmi:MI_Metadata record as gmd:MD_Metadata, and any other as it
// is. gmi classes become the classes they extend; removed names the elements
// that ISO 19115 has no place for, each once.
func (r *Record) ToGMD() (converted *Record, removed []string, err error) {
	if r.Root != RootGMI {
		return r, nil, nil
	}
	doc, err := r.Document()
	if err != nil {
		return nil, nil, err
	}
	root := doc.Root()
	Walk(root, func(e *etree.Element) bool {
		if e == root || e.NamespaceURI() != GMI {
			return true
		}
		if base, ok := gmdClass[e.Tag]; ok {
			e.Space, e.Tag = Prefix(e, GMD), base
			return true
		}
		if name := "gmi:" + e.Tag; !slices.Contains(removed, name) {
			removed = append(removed, name)
		}
		Remove(e)
		return false
	})
	if r, err = r.FromDocument(doc); err != nil {
		return nil, nil, err
	}
	converted, err = r.withRoot(RootGMD)
	return converted, removed, err
}

// withRoot renames the root under its usual prefix, which CKAN matches as text.
// Only the two tags change, so the rest is not scanned again.
func (r *Record) withRoot(name xml.Name) (*Record, error) {
	prefix := UsualPrefix(name.Space)
	qualified := prefix + ":" + name.Local
	start, err := r.renamedStartTag(qualified, prefix, name.Space)
	if err != nil {
		return nil, err
	}
	var end []byte
	if r.end.From < r.end.To {
		end = []byte("</" + qualified + ">")
	}
	if err := xmlscan.Check(slices.Concat(start, end), 0); err != nil {
		return nil, err
	}

	renamed := *r
	renamed.Bytes = bytes.Join([][]byte{r.Bytes[:r.start.From], start, r.Bytes[r.start.To:r.end.From], end, r.Bytes[r.end.To:]}, nil)
	renamed.Root, renamed.RootName = name, qualified
	if !r.Uses(name.Space) {
		renamed.Spaces = append(slices.Clone(r.Spaces), name.Space)
	}
	shift := r.start.From + len(start) - r.start.To
	renamed.start.To += shift
	renamed.end = xmlscan.Span{From: r.end.From + shift, To: r.end.From + shift + len(end)}
	renamed.volatile, renamed.info = shifted(r.volatile, shift), shifted(r.info, shift)
	return &renamed, nil
}

func (r *Record) renamedStartTag(qualified, prefix, space string) ([]byte, error) {
	tag := r.Bytes[r.start.From:r.start.To]
	s := xmlscan.New(bytes.NewReader(tag), 0)
	defer s.Close()
	if !s.Scan() {
		return nil, s.Err()
	}
	renamed, from, declared := []byte("<"+qualified), 1+len(s.Name()), false
	for _, attr := range s.Attrs() {
		from = attr.Span.To
		if bound, declares := attr.Declares(); declares && bound == prefix {
			if declared = attr.Value() == space; !declared && r.Uses(attr.Value()) {
				return nil, fmt.Errorf("cannot rewrap: the record uses the prefix %s for %s", prefix, attr.Value())
			} else if !declared {
				continue
			}
		}
		// These two state the old root's type, and are invalid on the new one.
		if local := string(attr.Local); local != "isoType" && (local != "type" || attr.Space != XSI) {
			renamed = append(renamed, tag[attr.Span.From:attr.Span.To]...)
		}
	}
	if !declared {
		renamed = fmt.Appendf(renamed, ` xmlns:%s="%s"`, prefix, space)
	}
	return append(renamed, tag[from:]...), nil
}

func shifted(spans []xmlscan.Span, by int) []xmlscan.Span {
	moved := make([]xmlscan.Span, len(spans))
	for i, span := range spans {
		moved[i] = xmlscan.Span{From: span.From + by, To: span.To + by}
	}
	return moved
}
