package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/harvest/harvest/internal/mirror/state"
)

// A record that the listing shows unchanged is fetched all the same within
// MaxAge. Were each left until then, all would fall due on one night. So every
// run takes those unchecked for longest, in proportion to the time since the last.

// check is when a record was last fetched, in Unix microseconds.
type check struct {
	at int64
	id state.ID
}

func (c check) compare(other check) int {
	return cmp.Or(cmp.Compare(c.at, other.at), cmp.Compare(c.id, other.id))
}

// rechecks says which records are due in this run.
type rechecks struct {
	last    check // of this run's share
	overdue int64 // what was checked by then cannot wait for the next run
	now     int64
}

func (p *Plan) spreadRechecks(s *Source) rechecks {
	var checks []check
	now := p.now.UnixMicro()
	for id, r := range p.of(s.ID) {
		if 0 < r.checked && r.checked <= now {
			checks = append(checks, check{r.checked, id})
		}
	}
	due := rechecks{overdue: p.now.Add(-s.MaxAge).UnixMicro(), now: now}
	if len(checks) == 0 {
		return due
	}
	slices.SortFunc(checks, check.compare)
	// The next run is expected after the same interval, give or take a tenth.
	interval := p.now.Sub(time.UnixMicro(checks[len(checks)-1].at))
	due.overdue += interval.Microseconds() / 10 * 9
	if share := int(float64(len(checks)) * min(interval.Seconds()/s.MaxAge.Seconds(), 1)); share > 0 {
		due.last = checks[share-1]
	}
	return due
}

// due also takes a check in the future, which means that the clock was wrong.
func (r rechecks) due(id state.ID, checked int64) bool {
	return checked <= r.overdue || checked > r.now || check{checked, id}.compare(r.last) <= 0
}
