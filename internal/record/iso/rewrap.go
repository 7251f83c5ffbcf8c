package iso

import (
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

// WithoutGeoNetworkInfo removes GeoNetwork's bookkeeping element, which is not
// valid ISO, and leaves every other byte alone.
func (r *Record) WithoutGeoNetworkInfo() (*Record, error) {
	if !r.Uses(GeoNetwork) {
		return r, nil
	}
	return r.edited(func(doc *etree.Document) (bool, error) { return removeGeoNetworkInfo(doc.Root()), nil })
}

func removeGeoNetworkInfo(root *etree.Element) (removed bool) {
	for _, e := range Children(root) {
		if e.Tag == "info" && e.NamespaceURI() == GeoNetwork {
			removed = e.Remove()
		}
	}
	return removed
}

// ToGMI makes a gmd:MD_Metadata record gmi:MI_Metadata, and leaves any other as it is.
func (d *Draft) ToGMI() error {
	if d.Fields().Root != RootGMD {
		return nil
	}
	return d.Edit(func(doc *etree.Document) (bool, error) {
		root := doc.Root()
		removeGeoNetworkInfo(root)
		if uses(root, OldGML) {
			moveToCurrentGML(root)
		}
		return true, renameRoot(root, RootGMI)
	})
}

// uses reports whether any element below root is in the namespace.
func uses(root *etree.Element, space string) bool {
	for e := range xmlscan.ViewOf(root).Descendants {
		if e.Space() == space {
			return true
		}
	}
	return false
}

// moveToCurrentGML moves GML 3.1 elements to 3.2, the only version that the gmi
// schemas know, where they need an id.
func moveToCurrentGML(root *etree.Element) {
	ids := 0
	Walk(root, func(e *etree.Element) bool {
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
}

var gmlObjects = []string{"TimePeriod", "TimeInstant", "Point", "LineString", "Polygon", "MultiSurface", "MultiCurve", "MultiPoint"}

// gmdClass names the ISO 19115 class that each gmi class extends.
var gmdClass = map[string]string{
	"MI_Band": "MD_Band", "MI_CoverageDescription": "MD_CoverageDescription", "MI_ImageDescription": "MD_ImageDescription",
	"MI_Georectified": "MD_Georectified", "MI_Georeferenceable": "MD_Georeferenceable",
	"LE_ProcessStep": "LI_ProcessStep", "LE_Source": "LI_Source",
}

// ToGMD is Draft.ToGMD for a record that gets no other edit.
func (r *Record) ToGMD() (converted *Record, removed []string, err error) {
	draft := r.Draft()
	if removed, err = draft.ToGMD(); err != nil {
		return nil, nil, err
	}
	converted, err = draft.Record()
	return converted, removed, err
}

// ToGMD makes a gmi:MI_Metadata record gmd:MD_Metadata, and leaves any other as it
// is. gmi classes become the classes they extend; removed names the elements
// that ISO 19115 has no place for, each once.
func (d *Draft) ToGMD() (removed []string, err error) {
	if d.Fields().Root != RootGMI {
		return nil, nil
	}
	err = d.Edit(func(doc *etree.Document) (bool, error) {
		removed = removeGMI(doc.Root())
		return true, renameRoot(doc.Root(), RootGMD)
	})
	return removed, err
}

func removeGMI(root *etree.Element) (removed []string) {
	xmlscan.Reveal(root, func(e xmlscan.View) bool { return e.Space() == GMI })
	walkOpen(root, func(e *etree.Element) bool {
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
	return removed
}

// renameRoot gives the root a name under its usual prefix, which CKAN matches as text.
func renameRoot(root *etree.Element, name xml.Name) error {
	prefix := UsualPrefix(name.Space)
	if bound := root.SelectAttrValue("xmlns:"+prefix, name.Space); bound != name.Space {
		if uses(root, bound) {
			return fmt.Errorf("cannot rewrap: the record uses the prefix %s for %s", prefix, bound)
		}
		root.RemoveAttr("xmlns:" + prefix)
	}
	for _, attr := range slices.Clone(root.Attr) {
		// These two state the old root's type, and are invalid on the new one.
		if attr.Key == "isoType" || attr.Key == "type" && attr.NamespaceURI() == XSI {
			root.RemoveAttr(attr.FullKey())
		}
	}
	root.CreateAttr("xmlns:"+prefix, name.Space)
	root.Space, root.Tag = prefix, name.Local
	return nil
}
