package check

import (
	"fmt"
	"strings"

	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/record/iso"
)

// Severity tells how a catalog takes a problem.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // the record is refused, lost or misplaced
	Warning Severity = "warning" // it depends on the catalog's version or settings, or the record is harder to find
)

// compare puts errors first, as the alphabet happens to.
func (s Severity) compare(other Severity) int { return strings.Compare(string(s), string(other)) }

// Rule is one thing that can be wrong with a file.
type Rule struct {
	Name     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
	Remedy   string   `json:"remedy"`
}

// rules holds every rule by name. It does not change after initialisation.
var rules = map[string]*Rule{}

func define(name string, severity Severity, summary, remedy string) *Rule {
	rules[name] = &Rule{Name: name, Severity: severity, Summary: summary, Remedy: remedy}
	return rules[name]
}

const correctValue = "Correct it at the source, or harvest with --modifier set."

// Rules about files.
var (
	unreadable = define("unreadable", Error, "cannot be read",
		"Fix its permissions or the link, or remove it.")
	linkedFolder = define("linked-folder", Warning, "link to a folder elsewhere, not checked",
		"Run harvest check on the folder that it points to.")
	notPublished = define("not-published", Warning, "harvest publish and --index pass over the file",
		"Put the record in a plain file that is not hidden, or remove it: a catalog that reads the folder itself may still load it.")
	tooLarge = define("too-large", Error, "too large to check",
		"Raise --max-record-size if it really is one record.")
	illFormed = define("ill-formed", Error, "not well-formed XML",
		"Harvest it again, repair it or remove it. One such file can stop a whole pycsw load.")
	notISO = define("not-iso", Error, "not an ISO record",
		"Move it out of the folder: harvesters take every .xml file for a record.")
	schemaInvalid = define("schema-invalid", Error, "not valid against the schema",
		"Correct it at the source, or harvest with --modifier set, replace or remove=XPATH.")
)

// Rules about a record's fields.
var (
	identifierMissing = define("identifier-missing", Error, "no identifier",
		"Harvest with --modifier fill, or --modifier identifier=TEMPLATE.")
	identifierShared = define("identifier-shared", Error, "shared identifier",
		"A catalog keeps one record for each identifier. Harvest with --modifier identifier=TEMPLATE "+
			"to tell them apart, or --modifier unique to keep one.")
	titleMissing = define("title-missing", Error, "no title",
		"Harvest with --modifier fill, which takes the title from the listing.")
	abstractMissing = define("abstract-missing", Warning, "no abstract",
		"data.gov refuses such a record. Add one at the source, or harvest with --modifier set.")
	dateStampUnreadable = define("datestamp-unreadable", Error, "no readable dateStamp",
		"Harvest with --modifier stamp.")
)

// checkFields applies the rules that hold for every catalog.
func (f *File) checkFields(record *iso.Fields) {
	f.Identifier = record.Identifier
	f.Title, f.DateStamp = clip(record.Title, maxTextLength), clip(record.DateStamp, maxTextLength)

	if record.Identifier == "" {
		f.add(identifierMissing, "")
	}
	if record.Title == "" {
		f.add(titleMissing, "")
	}
	if record.Abstract == "" {
		f.add(abstractMissing, "")
	}
	if record.DateStamp == "" {
		f.add(dateStampUnreadable, "it is missing or empty")
	} else if _, err := dates.Parse(record.DateStamp); err != nil {
		f.add(dateStampUnreadable, fmt.Sprintf("%.60q is not an ISO 8601 date", record.DateStamp))
	}
	f.checkBoxes(record.Boxes)
	for _, period := range record.Periods {
		f.checkPeriod(period)
	}
}
