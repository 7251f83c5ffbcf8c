package check

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// maxListed is how many files the text names for one rule, so that a problem of
// every file does not bury that of one.
const maxListed = 20

// WriteText writes how many records have an error, then the problems by file,
// each kind with its remedy, and the totals.
func (r *Report) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	r.writeHeadline(out)
	r.writeFiles(out)
	for _, kind := range r.Kinds {
		fmt.Fprintf(out, "%s in %s: %s [%s]\n", kind.Severity, count(kind.Files, "file"), kind.Summary, kind.Name)
		advice, options, hasOptions := strings.Cut(kind.Remedy, " --modifier ")
		fmt.Fprintln(out, wrap(advice, "  "))
		if hasOptions { // on one line, for pasting
			fmt.Fprintln(out, "    --modifier", options)
		}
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

func (r *Report) writeHeadline(out *bufio.Writer) {
	if r.RecordsWithErrors == 0 {
		return
	}
	fmt.Fprintf(out, "%s of %s will be refused or misplaced; %s would mend %s of them.\n\n",
		commas(r.RecordsWithErrors), count(r.Records, "record"), r.RepairFlags(), commas(r.RecordsRepairable))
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
