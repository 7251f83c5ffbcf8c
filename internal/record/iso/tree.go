package iso

import (
	"slices"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/xmlscan"
)

// Main returns the element that holds a record's properties: the root, or for
// an aggregate such as DS_Series its first record. It is nil if there is none.
func Main(doc *etree.Document) *etree.Element {
	root := doc.Root()
	if !strings.HasPrefix(root.Tag, "DS_") {
		return root
	}
	var main *etree.Element
	follow(root, "*/*", func(class *etree.Element) bool {
		if strings.HasSuffix(class.Tag, "_Metadata") {
			main = class
		}
		return main == nil
	})
	return main
}

// order lists a class's properties in schema order, as far as harvest needs them,
// with those of ISO 19115-3 merged in. The key is the class's name after its last
// underscore, which is the same in gmd, gmi and national profiles.
var order = map[string][]string{
	"Metadata": strings.Fields(`metadataIdentifier defaultLocale parentMetadata metadataScope
		fileIdentifier language characterSet parentIdentifier hierarchyLevel hierarchyLevelName
		contact dateStamp dateInfo metadataStandardName metadataStandardVersion dataSetURI locale
		metadataStandard metadataProfile alternativeMetadataReference otherLocale metadataLinkage
		spatialRepresentationInfo referenceSystemInfo metadataExtensionInfo identificationInfo contentInfo distributionInfo`),
	"DataIdentification": identificationOrder, "ServiceIdentification": identificationOrder,
	"Citation":               strings.Fields("title alternateTitle date edition editionDate identifier citedResponsibleParty"),
	"Extent":                 {"description", "geographicElement", "temporalElement"},
	"Identifier":             {"authority", "code"},
	"Distribution":           {"description", "distributionFormat", "distributor", "transferOptions"},
	"DigitalTransferOptions": {"unitsOfDistribution", "transferSize", "onLine"},
}

// The two standards order an identification differently.
var (
	identificationOrder = strings.Fields(`citation abstract purpose credit status pointOfContact resourceMaintenance
		graphicOverview resourceFormat descriptiveKeywords resourceSpecificUsage resourceConstraints aggregationInfo
		spatialRepresentationType spatialResolution language characterSet topicCategory environmentDescription
		serviceType serviceTypeVersion accessProperties restrictions keywords extent`)
	identificationOrder3 = strings.Fields(`citation abstract purpose credit status pointOfContact spatialRepresentationType
		spatialResolution temporalResolution topicCategory extent additionalDocumentation processingLevel resourceMaintenance
		graphicOverview resourceFormat descriptiveKeywords resourceSpecificUsage resourceConstraints`)
)

// Property returns the first child of class with that local name, adding one
// in space where the schema wants it if there is none.
func Property(class *etree.Element, space, local string) *etree.Element {
	if found := xmlscan.Open(class).SelectElement(local); found != nil {
		return found
	}
	return AddProperty(class, space, local)
}

// AddProperty adds a child to class, after those that the schema puts before
// it and any of its own name.
func AddProperty(class *etree.Element, space, local string) *etree.Element {
	sequence := order[class.Tag[strings.LastIndexByte(class.Tag, '_')+1:]]
	if strings.HasSuffix(class.Tag, "Identification") && gcoFor(class) == gco3 {
		sequence = identificationOrder3
	}
	earlier := sequence[:slices.Index(sequence, local)+1]
	index := 0
	for _, sibling := range Children(class) {
		if slices.Contains(earlier, sibling.Tag) {
			index = sibling.Index() + 1
		}
	}
	child := etree.NewElement(local)
	class.InsertChildAt(index, child)
	child.Space = Prefix(child, space)
	if first := class.Child[0]; index > 0 { // keep the indentation
		if indent, ok := first.(*etree.CharData); ok && indent.IsWhitespace() {
			class.InsertChildAt(index, etree.NewText(indent.Data))
		}
	}
	return child
}

// Class returns the element inside a property, adding one if it is empty. It
// removes the property's nilReason.
func Class(property *etree.Element, space, local string) *etree.Element {
	dropAttrs(property, "nilReason")
	if class := firstClass(property); class != nil {
		return class
	}
	return AddProperty(property, space, local)
}

func firstClass(property *etree.Element) *etree.Element {
	for _, class := range Children(property) {
		if class.Tag != "PT_FreeText" { // translations follow the value
			return class
		}
	}
	return nil
}

// Add appends a new element to parent.
func Add(parent *etree.Element, space, local string) *etree.Element {
	child := xmlscan.Open(parent).CreateElement(local)
	child.Space = Prefix(child, space)
	return child
}

// Prefix returns a prefix that stands for space at e, declaring one on e if need be.
func Prefix(e *etree.Element, space string) string { return prefixFor(e, space, true) }

// SetAttr sets an attribute in a namespace. It always uses a prefix, since the
// default namespace does not apply to attributes.
func SetAttr(e *etree.Element, space, local, value string) {
	e.CreateAttr(prefixFor(e, space, false)+":"+local, value)
}

func prefixFor(e *etree.Element, space string, allowDefault bool) string {
	if space == XML {
		return "xml"
	}
	for scope := e; scope != nil; scope = scope.Parent() {
		for i := range scope.Attr {
			if attr := &scope.Attr[i]; attr.Value == space {
				if prefix, declares := DeclaredPrefix(*attr); declares && (prefix != "" || allowDefault) && Resolve(e, prefix) == space {
					return prefix
				}
			}
		}
	}
	prefix := UsualPrefix(space)
	for n := 2; Resolve(e, prefix) != ""; n++ {
		prefix = UsualPrefix(space) + strconv.Itoa(n)
	}
	e.CreateAttr("xmlns:"+prefix, space)
	return prefix
}

// Resolve returns the namespace that a prefix stands for at e, or "".
func Resolve(e *etree.Element, prefix string) string {
	if prefix == "xml" {
		return XML
	}
	for ; e != nil; e = e.Parent() {
		for i := range e.Attr {
			if declared, declares := DeclaredPrefix(e.Attr[i]); declares && declared == prefix {
				return e.Attr[i].Value
			}
		}
	}
	return ""
}

// DeclaredPrefix reports whether attr declares a namespace, and for which prefix.
func DeclaredPrefix(attr etree.Attr) (prefix string, declares bool) {
	if attr.Space == "xmlns" {
		return attr.Key, true
	}
	return "", attr.Space == "" && attr.Key == "xmlns"
}

// SetText makes text the only text of e.
func SetText(e *etree.Element, text string) {
	for i := len(xmlscan.Open(e).Child) - 1; i >= 0; i-- {
		if _, isText := e.Child[i].(*etree.CharData); isText {
			e.RemoveChildAt(i)
		}
	}
	e.SetText(text)
}

// Remove takes nodes out of their tree, each element along with the indentation
// before it. It goes through the children of a parent once, however many leave.
func Remove(nodes ...etree.Token) {
	leaving, parents := map[etree.Token]bool{}, map[*etree.Element]bool{}
	for _, node := range nodes {
		parent := node.Parent()
		if parent == nil {
			continue
		}
		leaving[node], parents[parent] = true, true
		if _, isElement := node.(*etree.Element); isElement && node.Index() > 0 {
			if indent, ok := parent.Child[node.Index()-1].(*etree.CharData); ok && indent.IsWhitespace() {
				leaving[indent] = true
			}
		}
	}
	for parent := range parents {
		before := slices.Clone(parent.Child)
		for i := len(before) - 1; i >= 0; i-- { // from the end, where etree has nothing to shift
			parent.RemoveChildAt(i)
		}
		for _, token := range before {
			if !leaving[token] {
				parent.AddChild(token)
			}
		}
	}
}

// Walk visits e and its descendants in document order, and does not enter an
// element for which visit returns false. visit may remove that element.
func Walk(e *etree.Element, visit func(*etree.Element) bool) {
	walkOpen(e, func(e *etree.Element) bool { return visit(xmlscan.Open(e)) })
}

// walkOpen is Walk that does not enter closed elements.
func walkOpen(e *etree.Element, visit func(*etree.Element) bool) {
	if visit(e) {
		for _, child := range e.ChildElements() {
			walkOpen(child, visit)
		}
	}
}
