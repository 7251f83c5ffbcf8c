package main

import (
	"fmt"
	"iter"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/internal/fetch"
)

const overview = `Without --out, a source's records are listed, one URL a line. With it they are
downloaded, and later runs fetch only what has changed.

Examples:
  harvest demo
  harvest thredds https://tds.example.org/thredds/catalog.html -o iso
  harvest geonetwork https://example.org/geonetwork -o iso --prune --index
  harvest check iso --for ckan

Exit codes:
  0 complete; 1 nothing could be harvested; 2 bad usage; 3 partial; 130 interrupted`

func newApp(console *console) *cli.App {
	commands := append(sourceCommands(console),
		runCommand(console), statusCommand(console), logCommand(console), forgetCommand(console), checkCommand(console), publishCommand(console),
		demoCommand(console), completionCommand(console), manCommand(console))
	for command := range allCommands(commands) {
		command.HideHelpCommand, command.OnUsageError = true, onUsageError // "help" may be a folder's name
	}
	return &cli.App{
		Name: "harvest", HelpName: "harvest", Version: fetch.Version(),
		Usage:       "collect ISO 19115 metadata into a folder that feeds catalogs",
		UsageText:   "harvest COMMAND [options] [arguments]",
		Description: overview,
		Commands:    commands,
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "version", Usage: "print the version", DisableDefaultText: true}},
		HideVersion: true, // its own flag would take -v, which means --debug everywhere else
		Action: func(c *cli.Context) error {
			if c.Bool("version") {
				return console.print("harvest " + c.App.Version)
			}
			return unknownCommand(c)
		},
		Reader: console.stdin, Writer: console, ErrWriter: console.stderr,
		DisableSliceFlagSeparator: true, // patterns have commas
		OnUsageError:              onUsageError,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
}

func onUsageError(c *cli.Context, err error, _ bool) error {
	return usagef("%v; see \"%s --help\"", err, c.Command.HelpName)
}

func unknownCommand(c *cli.Context) error {
	names := commandNames(c.Command.VisibleCommands())
	choices := fmt.Sprintf("use one of %s, or see \"%s --help\"", strings.Join(names, ", "), c.Command.HelpName)
	if !c.Args().Present() {
		return usagef("no command is given; %s", choices)
	}
	return usagef("there is no command %q; %s", fetch.Redact(c.Args().First()), choices)
}

// allCommands ranges over commands and their subcommands, each with its full name.
func allCommands(commands []*cli.Command) iter.Seq2[*cli.Command, string] {
	return func(yield func(*cli.Command, string) bool) {
		for _, command := range commands {
			if !yield(command, command.Name) {
				return
			}
			for _, sub := range command.Subcommands {
				if !yield(sub, command.Name+" "+sub.Name) {
					return
				}
			}
		}
	}
}
