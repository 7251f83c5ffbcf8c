package csw

import (
	"context"
	"errors"
)

// dialect is how a GetRecords is worded. The zero value is what most servers take:
// a POST for gmd:MD_Metadata, sorted by [CoreIdentifier].
type dialect struct {
	get           bool
	coreType      bool
	isoIdentifier bool
	unsorted      bool
}

func (d dialect) typeName() string {
	if d.coreType {
		return "csw:Record"
	}
	return "gmd:MD_Metadata"
}

func (d dialect) identifier() string {
	if d.isoIdentifier {
		return ISOIdentifier
	}
	return CoreIdentifier
}

// turnedDown reports whether another wording of the request may fare better.
func turnedDown(err error) bool {
	return (Refused(err) || Blocked(err)) && !errors.Is(err, errSchema)
}

// negotiate looks for a dialect that the server accepts, now that it has turned down
// the usual one, and returns the search's total. If there is none it returns refusal.
func (s *Search) negotiate(ctx context.Context, refusal error) (total int, err error) {
	for _, get := range []bool{false, true} {
		if !get && Blocked(refusal) {
			continue
		}
		for _, coreType := range []bool{false, true} {
			base := dialect{get: get, coreType: coreType, unsorted: true}
			if _, err = s.client.count(ctx, getRecords{dialect: base, start: 1}); err == nil {
				total, err = s.chooseSort(ctx, base)
			}
			if !turnedDown(err) {
				return total, err
			}
			if Blocked(err) { // whatever the type name
				break
			}
		}
	}
	return 0, refusal
}

// chooseSort settles the rest of a dialect in which the plainest request has worked.
func (s *Search) chooseSort(ctx context.Context, base dialect) (total int, err error) {
	s.dialect = base
	for _, s.dialect.unsorted = range []bool{false, true} {
		for _, s.dialect.isoIdentifier = range []bool{false, true} {
			if total, err = s.client.count(ctx, s.query(1, 1)); !turnedDown(err) {
				return total, err
			}
		}
	}
	return 0, err
}
