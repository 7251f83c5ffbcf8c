package check

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/modifiers"
)

// markRepairable finds the invalid records that repair would make valid, by
// validating repaired copies: no rule can tell what else is wrong with them.
func (x *xmllint) markRepairable(ctx context.Context, files []File) (err error) {
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool { // the clones share their problems
		return f.problem(schemaInvalid) == nil || !slices.ContainsFunc(f.Problems, func(p Problem) bool { return p.Repairable })
	})
	if len(files) == 0 {
		return nil
	}
	scratch := *x
	if scratch.dir, err = os.MkdirTemp("", "harvest-check-"); err != nil {
		return err
	}
	defer os.RemoveAll(scratch.dir)

	copies := make([]File, len(files))
	for i, f := range files {
		copies[i] = File{Path: strconv.Itoa(i) + ".xml", isRecord: true}
		if err := os.WriteFile(filepath.Join(scratch.dir, copies[i].Path), x.repaired(f), 0o600); err != nil {
			return err
		}
	}
	if err := scratch.validateAll(ctx, copies); err != nil {
		return err
	}
	for i, f := range files {
		f.problem(schemaInvalid).Repairable = len(copies[i].Problems) == 0
	}
	return nil
}

// repaired returns a file as the general repairs leave it. One that fails gives
// nothing, which is not valid either.
func (x *xmllint) repaired(f File) []byte {
	data, err := os.ReadFile(x.path(&f))
	if err != nil {
		return nil
	}
	record, err := downloader.NewRecord(collectors.Ref{ID: "id", Name: "name"}, data)
	if repair, _ := modifiers.Repair(); err != nil || repair(record) != nil {
		return nil
	}
	return record.Bytes()
}
