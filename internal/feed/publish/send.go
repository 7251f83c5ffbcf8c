package publish

import (
	"context"
	"errors"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/record/iso"
)

// loaded is a candidate with its content.
type loaded struct {
	*iso.Record
	file file
	sum  digest.Sum
}

func (r *run) load(c candidate) (*loaded, error) {
	info, err := r.dir.Lstat(c.file)
	if err != nil {
		return nil, err
	}
	f := file{c.file, stampOf(info)}
	data, err := r.read(f)
	if err != nil {
		return nil, err
	}
	record, err := iso.Parse(data, r.target.Network.MaxXMLDepth)
	if err != nil {
		return nil, err
	}
	if keyOf(record.Identifier) != c.key {
		return nil, errors.New("the file's identifier changed during the run")
	}
	return &loaded{record, f, digest.Bytes(data)}, nil
}

// send brings the catalog up to date with one file.
func (r *run) send(ctx context.Context, c candidate) error {
	action, identifier, err := r.deliver(ctx, c)
	if action != "" {
		r.tell(Change{Action: action, File: c.file, Identifier: identifier})
	}
	return err
}

// deliver returns no action for a record that is unchanged or has been reported
// as failed, and an error only if the run must stop.
func (r *run) deliver(ctx context.Context, c candidate) (action Action, identifier string, err error) {
	record, err := r.load(c)
	if err != nil {
		r.fail(c.file, "", err)
		return "", "", nil
	}
	before, err := r.state.get(c.key)
	switch {
	case err != nil:
		return "", "", err
	case r.upToDate(before) && before.Sum == record.sum:
		return "", "", r.keep(*before, record.file)
	case r.target.DryRun:
		r.state.advance(c.key, settled)
		return expectedAction(before), record.Identifier, nil
	}
	if err := r.state.doubt(c.key); err != nil {
		return "", "", err
	}
	action, refusal := r.put(ctx, record.Record, before)
	if err := r.judge(ctx, c.file, record.Identifier, refusal); err != nil || refusal != nil {
		return "", "", err
	}
	err = r.state.commit(entry{
		Identifier: record.Identifier, Parent: record.Parent,
		File: c.file, stamp: record.file.stamp, Sum: record.sum, sharing: r.target.sharing(),
	})
	r.state.advance(c.key, settled)
	return action, record.Identifier, err
}

func (r *run) put(ctx context.Context, record *iso.Record, before *entry) (Action, error) {
	if r.target.Kind == GeoNetwork { // which knows no gmi root
		converted, removed, err := record.ToGMD()
		if err != nil {
			return "", err
		}
		if record = converted; len(removed) > 0 {
			r.notice("GeoNetwork has no place for what ISO 19115-2 adds, so records were sent without their gmi elements")
		}
	}
	return r.to.put(ctx, record, before)
}

func expectedAction(before *entry) Action {
	if before == nil {
		return Inserted
	}
	return Updated
}
