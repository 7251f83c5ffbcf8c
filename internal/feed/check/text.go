package check

import (
	"bufio"
	"fmt"
	"io"
)

// maxListed is how many files the text names for one rule, so that a problem of
// every file does not bury that of one.
const maxListed = 20

// WriteText writes the problems by file, then each kind with its remedy, then
// the totals.
func (r *Report) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	r.writeFiles(out)
	for _, kind := range r.Kinds {
		fmt.Fprintf(out, "%s in %s: %s [%s]\n", kind.Severity, count(kind.Files, "file"), kind.Summary, kind.Name)
		fmt.Fprintln(out, wrap(kind.Remedy, "  "))
		if kind.Files > maxListed {
			fmt.Fprintf(out, "  The first %d are named above; --json and --html name them all.\n", maxListed)
		}
		fmt.Fprintln(out)
	}
	if r.Links != nil {
		fmt.Fprintf(out, "Links: %s.\n", r.LinkSummary())
	}
	totals := "no problems"
	if len(r.Kinds) > 0 {
		totals = count(r.Errors, "error") + ", " + count(r.Warnings, "warning")
	}
	fmt.Fprintf(out, "Checked %s: %s.\n", count(r.Records, "record"), totals)
	return out.Flush()
}

func (r *Report) writeFiles(out *bufio.Writer) {
	listed := map[string]int{}
	for _, f := range r.Files {
		wanted := false
		for _, problem := range f.Problems {
			listed[problem.Rule]++
			wanted = wanted || listed[problem.Rule] <= maxListed
		}
		if !wanted {
			continue
		}
		fmt.Fprintln(out, printable(f.Path))
		for _, fact := range [][2]string{{"source", f.Source}, {"url", f.URL}} {
			if fact[1] != "" {
				fmt.Fprintf(out, "  %-8s %s\n", fact[0], printable(fact[1]))
			}
		}
		for _, problem := range f.Problems {
			fmt.Fprintf(out, "  %-8s %s\n", problem.Severity, printable(problem.Message))
		}
	}
	if len(listed) > 0 {
		fmt.Fprintln(out)
	}
}
