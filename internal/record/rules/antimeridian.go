package rules

import "github.com/harvest/harvest/internal/record/iso"

// CrossesAntimeridian reports whether a record's first box does, which is the only
// one that pycsw reads.
func CrossesAntimeridian(record *iso.Record) bool {
	boxes := Boxes(record)
	return len(boxes) > 0 && boxes[0].crossesAntimeridian()
}

// WithBoxForPycsw returns the record with a first box that covers its others.
func WithBoxForPycsw(record *iso.Record) (*iso.Record, error) {
	j := judge{Fields: &record.Fields, draft: record.Draft(), repair: &repairing{}}
	if j.checkPycswBox(); j.err != nil {
		return nil, j.err
	}
	return j.draft.Record()
}
