package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/internal/feed/check"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/job"
	"github.com/harvest/harvest/internal/record/rules"
)

// checkLimits are the limits on a record, and on asking for links.
var checkLimits = job.Select(job.TargetOptions,
	"workers", "rate", "timeout", "retries", "retry-wait", "ca-cert", "allow-private", "max-record-size", "max-xml-depth")

func checkCommand(console *console) *cli.Command {
	const group = "Rules"
	return &cli.Command{
		Name: "check", Usage: "tell which records of a folder catalogs will refuse or misplace", ArgsUsage: "DIR",
		Description: "The exit code is 1 if there are errors.\n\nExamples:\n  harvest check iso --for ckan\n  harvest check iso --links --html report.html",
		Flags: slices.Concat(flagsOf("",
			plainFlag{Name: "for", Arg: "CATALOG", Repeats: true, Group: group, Usage: "add the rules of ckan, pycsw or geonetwork"},
			plainFlag{Name: "schema", Arg: "XSD", Group: group, Usage: "also validate against this schema, with xmllint"},
			plainFlag{Name: "links", Group: group, Usage: "also ask for every link in the records, and report the dead"},
			plainFlag{Name: "html", Arg: "FILE", Group: messages, Usage: "also write a self-contained page with a map of the records"},
			jsonFlag, quietFlag,
		), flagsOf("", checkLimits...)),
		Action: func(c *cli.Context) error { return checkFolder(c, console) },
	}
}

func checkFolder(c *cli.Context, console *console) error {
	args, err := arguments(c)
	if err != nil {
		return err
	}
	options, err := checkOptions(c)
	if err != nil {
		return err
	}
	report, err := check.Folder(c.Context, args[0], options)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		err = printJSON(console, report)
	} else if !c.Bool("quiet") || report.Errors > 0 {
		err = report.WriteText(console)
	}
	if path := c.String("html"); path != "" {
		err = cmp.Or(err, writePage(path, report))
	}
	if err == nil && report.Errors > 0 {
		return exitNothing
	}
	return err
}

func checkOptions(c *cli.Context) (check.Options, error) {
	var limits job.Target
	if err := applyFlags(c, checkLimits, &limits); err != nil {
		return check.Options{}, err
	}
	options := check.Options{
		Schema: c.String("schema"), Links: c.Bool("links"), Network: fetch.Settings(limits.Network),
		MaxRecordSize: limits.Network.MaxRecordSize, MaxXMLDepth: limits.Network.MaxXMLDepth,
	}
	for _, names := range c.StringSlice("for") {
		for name := range strings.SplitSeq(names, ",") {
			catalog, err := rules.ParseCatalog(name)
			if err != nil {
				return options, usagef("--for: %v", err)
			}
			options.For = append(options.For, catalog)
		}
	}
	if strings.EqualFold(filepath.Ext(c.String("html")), ".xml") {
		return options, usagef("--html: the page must not have a record's name; end it in .html")
	}
	return options, nil
}

func writePage(path string, report *check.Report) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(report.WriteHTML(file), file.Close())
}
