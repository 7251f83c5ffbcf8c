package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

func completionCommand(console *console) *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print a completion script for bash, zsh or fish", ArgsUsage: "SHELL",
		Description: "Examples:\n  source <(harvest completion bash)\n  harvest completion fish > ~/.config/fish/completions/harvest.fish",
		Action: func(c *cli.Context) error {
			args, err := arguments(c)
			if err != nil {
				return err
			}
			script, err := completionScript(c.App, args[0])
			if err == nil {
				_, err = io.WriteString(console, script)
			}
			return err
		},
	}
}

// These scripts list every command and flag. Those of urfave/cli run the program
// on each Tab, which could execute a half-typed command.
const (
	bashScript = `_harvest() {
  local word=${COMP_WORDS[COMP_CWORD]} words
  case "${COMP_WORDS[*]:1:COMP_CWORD-1} :$word" in
%s  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _harvest harvest
`
	zshScript = `#compdef harvest
_harvest() {
  local choices
  case "${words[2,CURRENT-1]} :${words[CURRENT]}" in
%s  esac
  compadd -- ${=choices} || _files
}
if [ "$funcstack[1]" = _harvest ]; then _harvest "$@"; else compdef _harvest harvest; fi
`
)

func completionScript(app *cli.App, shell string) (string, error) {
	switch shell {
	case "bash":
		return fmt.Sprintf(bashScript, completionCases(app, "words")), nil
	case "zsh":
		return fmt.Sprintf(zshScript, completionCases(app, "choices")), nil
	case "fish":
		return app.ToFishCompletion()
	}
	return "", usagef("there is no completion for %q; use bash, zsh or fish", shell)
}

// completionCases matches "WORDS SO FAR :CURRENT WORD".
func completionCases(app *cli.App, variable string) string {
	var cases strings.Builder
	add := func(pattern string, words []string) {
		fmt.Fprintf(&cases, "    %s) %s='%s' ;;\n", pattern, variable, strings.Join(words, " "))
	}
	add(`' :'*`, append(commandNames(app.VisibleCommands()), "--help", "--version"))
	for command, name := range allCommands(app.Commands) {
		if len(command.Subcommands) > 0 {
			add("'"+name+" :'*", commandNames(command.VisibleCommands()))
			continue
		}
		flags := []string{"--help"}
		for _, flag := range command.Flags {
			flags = append(flags, "--"+flag.Names()[0])
		}
		slices.Sort(flags)
		add("'"+name+" '*:-*", slices.Compact(flags))
	}
	return cases.String()
}

func commandNames(commands []*cli.Command) []string {
	names := make([]string, len(commands))
	for i, command := range commands {
		names[i] = command.Name
	}
	return names
}
