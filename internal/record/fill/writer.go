package fill

import (
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
)

// writer adds elements to one record. Their names have the prefixes of ISO
// 19115-3, most of which stand for gmd in an ISO 19139 record. Each method passes
// on a nil parent as a nil result, which means that there is no place to write.
type writer struct {
	iso.Fields // before any edit
	main       *etree.Element
	mdb        string // the namespace, if the record is ISO 19115-3
	changed    bool
}

func (w *writer) resolve(name string) (space, local string) {
	prefix, local, _ := strings.Cut(name, ":")
	switch {
	case w.mdb == "" && prefix == "gco":
		return iso.GCO, local
	case w.mdb == "" && prefix == "srv":
		return iso.SRV, local
	case w.mdb == "" && prefix != "gml":
		return iso.GMD, local
	}
	if i := slices.IndexFunc(w.Spaces, func(space string) bool { return iso.UsualPrefix(space) == prefix }); i >= 0 {
		return w.Spaces[i], local
	}
	if prefix == "gml" {
		return iso.GML, local
	}
	version := "/1.0"
	if prefix == "cit" && !strings.HasSuffix(w.mdb, version) {
		version = "/2.0"
	}
	return "http://standards.iso.org/iso/19115/-3/" + prefix + version, local
}

// add adds a path of new elements, such as "mri:extent/gex:EX_Extent", and returns
// the last. parent is a class that the writer has added, or an empty property.
func (w *writer) add(parent *etree.Element, path string) *etree.Element {
	if parent == nil {
		return nil
	}
	w.changed = true
	parent.Attr = slices.DeleteFunc(parent.Attr, func(a etree.Attr) bool { return a.Key == "nilReason" })
	for name := range strings.SplitSeq(path, "/") {
		space, local := w.resolve(name)
		parent = iso.Add(parent, space, local)
	}
	return parent
}

// addText adds a property with a text, unless that is empty.
func (w *writer) addText(parent *etree.Element, path, text string) {
	if parent != nil && text != "" {
		w.add(parent, path+"/gco:CharacterString").SetText(text)
	}
}

// addCode adds a value of the code list that ends the path.
func (w *writer) addCode(parent *etree.Element, path, value string) {
	list := "http://www.isotc211.org/2005/resources/Codelist/gmxCodelists.xml#"
	if w.mdb != "" {
		list = "https://standards.iso.org/iso/19115/resources/Codelists/cat/codelists.xml#"
	}
	code := w.add(parent, path)
	code.CreateAttr("codeList", list+code.Tag)
	code.CreateAttr("codeListValue", value)
	code.SetText(value)
}

// addNil adds a property that ISO 19139 requires and whose value is not known.
func (w *writer) addNil(parent *etree.Element, name string) {
	if w.mdb == "" {
		iso.SetAttr(w.add(parent, name), iso.GCO, "nilReason", "missing")
	}
}

// insert adds a property to a class where the schema wants it.
func (w *writer) insert(class *etree.Element, name string) *etree.Element {
	if class == nil {
		return nil
	}
	w.changed = true
	space, local := w.resolve(name)
	return iso.AddProperty(class, space, local)
}

// vacant returns an empty property of that name, adding one if need be, or nil
// if the class has a value for it.
func (w *writer) vacant(class *etree.Element, name string) *etree.Element {
	properties := w.properties(class, name)
	switch {
	case len(properties) == 0:
		return w.insert(class, name)
	case slices.ContainsFunc(properties, hasValue):
		return nil
	}
	return properties[0]
}

// enter returns the class inside the first property of that name, adding either
// if need be, or nil if the property links to its value.
func (w *writer) enter(parent *etree.Element, property, class string) *etree.Element {
	if empty := w.vacant(parent, property); empty != nil {
		return w.add(empty, class)
	}
	return w.inside(parent, property)
}

// inside returns the first class in a property of that name.
func (w *writer) inside(parent *etree.Element, property string) *etree.Element {
	for _, p := range w.properties(parent, property) {
		if classes := iso.Children(p); len(classes) > 0 {
			return classes[0]
		}
	}
	return nil
}

func (w *writer) properties(class *etree.Element, name string) (found []*etree.Element) {
	if class == nil {
		return nil
	}
	_, local, _ := strings.Cut(name, ":")
	for _, child := range iso.Children(class) {
		if child.Tag == local {
			found = append(found, child)
		}
	}
	return found
}

func hasValue(property *etree.Element) bool {
	return len(iso.Children(property)) > 0 || property.SelectAttr("href") != nil || property.SelectAttr("uuidref") != nil
}
