package xmlscan

import (
	"regexp"
	"strings"
	"sync"
)

// A DOCTYPE is checked and kept, and has no effect on how the document is read.

// grammar compiles a pattern on first use, as few documents have a DOCTYPE. Words
// in braces stand for XML's productions, and ␣ for white space.
func grammar(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		for _, production := range [][2]string{
			{"{external}", `(?:SYSTEM␣+{system}|PUBLIC␣+{public}␣+{system})`},
			{"{system}", `(?:"[^"<]*"|'[^'<]*')`},
			{"{public}", `(?:"[\w ()+,./:=?;!*@$%'-]*"|'[\w ()+,./:=?;!*@$%-]*')`},
			{"{particle}", `␣*(?:{name}|` + checkedGroup + `)[?*+]?␣*`},
			{"{name}", `[A-Za-z_][\w:.-]*`},
			{"␣", `[ \t\r\n]`},
		} {
			pattern = strings.ReplaceAll(pattern, production[0], production[1])
		}
		return regexp.MustCompile(pattern)
	})
}

// checkedGroup replaces a group of a content model. XML allows no such character.
const checkedGroup = "\x01"

var (
	doctypeParts = grammar(`^<!DOCTYPE␣+{name}(?:␣+{external})?␣*(?:\[((?s:.*))\]␣*)?>$`)
	// subsetItem matches any declaration but that of an entity.
	subsetItem = grammar(`^(?:␣+|<!--(?:-?[^-])*-->` +
		`|<!ELEMENT␣+{name}␣+(?:EMPTY|ANY|\(␣*#PCDATA(?:␣*\)|(?:␣*\|␣*{name})*␣*\)\*)|(\([^#>]*))␣*>` +
		`|<!NOTATION␣+{name}␣+(?:{external}|PUBLIC␣+{public})␣*>` +
		`|<!ATTLIST␣+{name}(?:␣+{name}␣+` +
		`(?:CDATA|ID|IDREFS?|ENTITY|ENTITIES|NMTOKENS?|NOTATION␣+\(␣*{name}(?:␣*\|␣*{name})*␣*\)|\(␣*[\w:.-]+(?:␣*\|␣*[\w:.-]+)*␣*\))␣+` +
		`(?:#REQUIRED|#IMPLIED|(?:#FIXED␣+)?(?:"[^"<&]*"|'[^'<&]*')))*␣*>)`)
	innermostGroup = grammar(`\({particle}(?:(?:\|{particle})*|(?:,{particle})*)\)`)
	checkedModel   = grammar(`^` + checkedGroup + `[?*+]?␣*$`)
)

// maxDoctypeSize bounds the time that these patterns take.
const maxDoctypeSize = 256 << 10

func (s *Scanner) doctype() error {
	switch {
	case s.sawRoot || s.sawDoctype:
		return s.fault("a DOCTYPE is misplaced")
	case len(s.Raw()) > maxDoctypeSize:
		return s.fault("the DOCTYPE is larger than the limit of 256 KiB")
	}
	if parts := doctypeParts().FindSubmatch(s.Raw()); parts == nil || !isPlainSubset(parts[1]) {
		return s.fault("the DOCTYPE is misspelt or declares entities, and entities are never expanded")
	}
	s.sawDoctype = true
	return s.characters(s.Raw(), false)
}

func isPlainSubset(subset []byte) bool {
	for len(subset) > 0 {
		item := subsetItem().FindSubmatch(subset)
		if item == nil || item[1] != nil && !isContentModel(item[1]) {
			return false
		}
		subset = subset[len(item[0]):]
	}
	return true
}

func isContentModel(model []byte) bool {
	const maxNesting = 16
	for range maxNesting {
		if model = innermostGroup().ReplaceAllLiteral(model, []byte(checkedGroup)); checkedModel().Match(model) {
			return true
		}
	}
	return false
}
