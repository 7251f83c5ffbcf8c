package check

import (
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/rules"
)

// Rules about files.
var (
	unreadable = rules.Define("unreadable", rules.Error, "cannot be read",
		"Fix its permissions or the link, or remove it.")
	linkedFolder = rules.Define("linked-folder", rules.Warning, "link to a folder elsewhere, not checked",
		"Run harvest check on the folder that it points to.")
	notPublished = rules.Define("not-published", rules.Warning, "harvest publish and --index pass over the file",
		"Put the record in a plain file that is not hidden, or remove it: a catalog that reads the folder itself may still load it.")
	tooLarge = rules.Define("too-large", rules.Error, "too large to check",
		"Raise --max-record-size if it really is one record.")
	illFormed = rules.Define("ill-formed", rules.Error, "not well-formed XML",
		"Harvest it again, repair it or remove it. One such file can stop a whole pycsw load.")
	notISO = rules.Define("not-iso", rules.Error, "not an ISO record",
		"Move it out of the folder: harvesters take every .xml file for a record.")
	schemaInvalid = rules.Define("schema-invalid", rules.Error, "not valid against the schema",
		"Most faults need the source's owner. For those of dates, numbers, boxes and keywords, harvest with --modifier repair")
	identifierShared = rules.Define("identifier-shared", rules.Error, "shared identifier",
		"A catalog keeps one record for each identifier. If they are different datasets, the modifier identifier "+
			"can tell them apart. To keep one, harvest with --modifier unique")
)

// judge notes the fields and the problems of a record, which was read from data.
func (f *File) judge(record *iso.Record, data []byte, catalogs []rules.Catalog) {
	f.isRecord = true
	f.Identifier, f.Boxes = record.Identifier, rules.Boxes(record)
	f.Title, f.DateStamp = clip(record.Title, maxTextLength), clip(record.DateStamp, maxTextLength)
	for _, finding := range rules.Judge(record, catalogs...) {
		f.addFinding(finding)
	}
	for _, catalog := range catalogs {
		f.checkLoading(catalog, data)
	}
}
