package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/harvest/harvest/internal/job"
)

// previews is a temporary folder in which a job's dry run keeps the records that it
// would write, for the check and publishing to read. It is empty if there is none.
type previews string

// newPreviews gives every source and target of j its preview. Remove the folder when done.
func newPreviews(j *job.Job) (previews, error) {
	path, err := os.MkdirTemp("", "harvest-dry-run-")
	p := previews(path)
	for i := range j.Tasks {
		j.Tasks[i].Downloader.Preview = p.of(j.Tasks[i].Downloader.Dir)
	}
	for i := range j.Targets {
		j.Targets[i].Preview = p.of(j.Targets[i].Dir)
	}
	for i := range j.Idle {
		j.Idle[i].Preview = p.of(j.Idle[i].Dir)
	}
	return p, err
}

// of repeats dir's whole path, as one folder of a job may lie within another.
func (p previews) of(dir string) string {
	if p == "" {
		return ""
	}
	return filepath.Join(string(p), strings.ReplaceAll(realPath(dir), ":", "_"))
}

// realPath is the same for every spelling of a path, which need not exist.
func realPath(path string) string {
	path, _ = filepath.Abs(path) // on failure, opening the folder tells why
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
