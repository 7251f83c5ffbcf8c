package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/internal/job"
	"github.com/harvest/harvest/internal/mirror/changelog"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/record/dates"
)

var sinceOption = job.Option[time.Time]{
	Name: "since", Arg: "TIME|DATE", Group: "Filters", Usage: "show only what happened within this time, or from this date on",
	Set: func(since *time.Time, value string) error {
		age, err := job.ParseDuration(value)
		if *since = time.Now().Add(-age); err != nil {
			if *since, err = dates.Typed(value); err != nil {
				return fmt.Errorf("give a time such as 7d, or a date: %w", err)
			}
		}
		return nil
	},
}

func logCommand(console *console) *cli.Command {
	return &cli.Command{
		Name: "log", Usage: "tell what happened to all records, or to those whose file, URL, ID or identifier contains TEXT", ArgsUsage: "DIR [TEXT]",
		Description: "Examples:\n  harvest log iso --since 7d\n  harvest log iso sst_2024",
		Flags:       slices.Concat(flagsOf("", sinceOption), flagsOf("", jsonFlag)),
		Action:      func(c *cli.Context) error { return showLog(c, console) },
	}
}

func showLog(c *cli.Context, console *console) error {
	if c.NArg() < 1 || c.NArg() > 2 {
		return usagef("usage: %s [options] %s", c.Command.HelpName, c.Command.ArgsUsage)
	}
	var since time.Time
	if err := applyFlags(c, []job.Option[time.Time]{sinceOption}, &since); err != nil {
		return err
	}
	all, err := readLog(c.Args().First())
	if err != nil {
		return err
	}
	text, lines := c.Args().Get(1), all
	if text != "" {
		lines = changelog.About(all, text)
	}
	shown := 0
	for _, line := range lines {
		if line.Time.Before(since) {
			continue
		}
		if shown++; c.Bool("json") {
			err = printJSON(console, line)
		} else {
			err = console.print(describeLine(line))
		}
		if err != nil {
			return err
		}
	}

	switch {
	case shown > 0:
	case len(lines) > 0:
		console.sayf("nothing in that time; the last change was %s", describeLine(lines[len(lines)-1]))
	case text == "":
		console.sayf("nothing has happened yet")
	default:
		if len(all) > 0 {
			console.sayf("the log, which goes back to %s, has nothing about %q", all[0].Time.Format(time.DateOnly), text)
		}
		console.sayf("to see whether a source leaves it out and why, rehearse your job, or add the same flags to your command:")
		console.sayf("  harvest run JOB --dry-run --debug 2>&1 | grep -iF -- %s", shellQuoted(text))
	}
	return nil
}

func readLog(path string) ([]changelog.Line, error) {
	dir, err := disk.Inspect(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if _, err := fs.Stat(dir.FS(), disk.StateDir); err != nil {
		return nil, fmt.Errorf("%s holds no record of a harvest; give the folder that --out named", path)
	}
	return changelog.Read(dir)
}

// prepositions join a change of publishing to its catalog.
var prepositions = map[string]string{
	changelog.Sent: "to", changelog.Withdrawn: "from", changelog.Withheld: "from", changelog.Refused: "by", changelog.Lost: "by",
}

func describeLine(l changelog.Line) string {
	if l.Catalog != "" {
		l.Change = fmt.Sprintf("%s %s %s:", l.Change, cmp.Or(prepositions[l.Change], "for"), l.Catalog)
	} else {
		l.Change = l.Source + ": " + l.Change
	}
	return l.Time.Format(time.RFC3339) + " " + describeChange(l)
}

// describeChange says what happened to which record, and why.
func describeChange(l changelog.Line) string {
	text := strings.TrimSpace(l.Change + " " + cmp.Or(l.File, l.URL, l.Identifier))
	if l.PreviousFile != "" {
		text += ", from " + l.PreviousFile
	}
	if !l.Until.IsZero() {
		text += " until " + l.Until.Format(dayAndTime)
	}
	details := []string{strings.Join(l.Fields, ", "), strings.Trim(l.Step+": "+l.Reason, ": ")}
	if l.PreviousIdentifier != "" {
		details = append(details, fmt.Sprintf("%q is now %q", l.PreviousIdentifier, l.Identifier))
	}
	if details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" }); len(details) > 0 {
		text += " (" + strings.Join(details, "; ") + ")"
	}
	return text
}

// shellQuoted makes text one word of a command that is to be pasted.
func shellQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
