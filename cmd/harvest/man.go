package main

import (
	"fmt"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/urfave/cli/v2"
)

func manCommand(console *console) *cli.Command {
	return &cli.Command{
		Name: "man", Usage: "print the manual page", Description: "Examples:\n  harvest man | man -l -",
		Action: func(c *cli.Context) error {
			_, err := console.Write(md2man.Render([]byte(manual(c.App))))
			return err
		},
	}
}

// manual returns the page as Markdown. That of urfave/cli leaves out the
// flags' arguments and the examples.
func manual(app *cli.App) string {
	var page strings.Builder
	plain := strings.NewReplacer("[", `\[`, "_", `\_`, "*", `\*`).Replace
	fmt.Fprintf(&page, "# HARVEST 1\n\n# NAME\n\nharvest - %s\n\n# SYNOPSIS\n\n%s\n\n# DESCRIPTION\n\n```\n%s\n```\n\n# COMMANDS\n\n",
		app.Usage, plain(app.UsageText), app.Description)
	for command, name := range allCommands(app.Commands) {
		if len(command.Subcommands) > 0 || command.Description == "" {
			continue
		}
		fmt.Fprintf(&page, "## harvest %s %s\n\n%s\n\n```\n%s\n```\n\n", name, command.ArgsUsage, command.Usage, command.Description)
		for _, flag := range command.Flags {
			if help, ours := helpOf(flag); ours {
				fmt.Fprintf(&page, "**%s**\n: %s\n\n", plain(help.synopsis), plain(help.description))
			}
		}
	}
	return page.String()
}
