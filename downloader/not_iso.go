package downloader

import (
	"errors"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
)

// skipNotISO reports whether err is for a document of another kind that has never
// been a record. It is remembered as a drop is, so that the next run need only ask
// whether it has changed.
func (w *worker) skipNotISO(it *item, validators collectors.Validators, err error) bool {
	other, ok := errors.AsType[*collectors.NotISOError](err)
	if !ok || it.Entry != nil && (it.Entry.Dropped == nil || !it.Entry.Dropped.NotISO) {
		return false
	}
	result := &finished{Offer: plan.Offer{Entry: *it.seen, WhyDropped: state.Drop{Reason: other.Kind, NotISO: true}}}
	result.Checked, result.ETag, result.LastModified = now().UnixMicro(), validators.ETag, validators.LastModified
	var a plan.Action
	w.folder.planning(func(p *plan.Plan) { a = p.Dropped(w.source, it.ID, it.Entry, &result.Offer) })
	w.folder.carryOut(a, result)
	return true
}
