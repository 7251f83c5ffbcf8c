package main

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/internal/job"
)

// flagsFirst rewrites a command line so that flags may follow arguments, which
// urfave/cli would take for more arguments. It also spells out aliases, as
// urfave/cli refuses -s and --select together.
func flagsFirst(commands []*cli.Command, args []string) []string {
	if len(args) == 0 {
		return args
	}
	i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[0]) })
	if i < 0 {
		return args
	}
	if command := commands[i]; len(command.Subcommands) > 0 {
		return append(args[:1:1], flagsFirst(command.Subcommands, args[1:])...)
	}
	flags, arguments := args[:1:1], []string{"--"}
	for rest := args[1:]; len(rest) > 0; rest = rest[1:] {
		if rest[0] == "--" {
			return slices.Concat(flags, arguments, rest[1:])
		} else if rest[0] == "-" || !strings.HasPrefix(rest[0], "-") {
			arguments = append(arguments, rest[0])
			continue
		}
		name, value, attached := strings.Cut(strings.TrimLeft(rest[0], "-"), "=")
		switch flag := findFlag(commands[i], name); {
		case name == "h" || name == "help": // with arguments, urfave/cli would look for help on those
			return []string{args[0], "--help"}
		case flag == nil:
			flags = append(flags, "--"+name)
		case attached:
			flags = append(flags, "--"+flag.Names()[0]+"="+value)
		case !flag.TakesValue():
			flags = append(flags, "--"+flag.Names()[0])
		case len(rest) == 1:
			return append(flags, rest[0]) // for urfave/cli to report the missing value
		default:
			rest = rest[1:]
			flags = append(flags, "--"+flag.Names()[0]+"="+rest[0])
		}
	}
	return slices.Concat(flags, arguments)
}

func findFlag(command *cli.Command, name string) cli.DocGenerationFlag {
	for _, flag := range command.Flags {
		if slices.Contains(flag.Names(), name) {
			return flag.(cli.DocGenerationFlag)
		}
	}
	return nil
}

// flagHelp is how a flag reads in help and in the reference.
type flagHelp struct{ group, synopsis, description string }

func helpOf(flag cli.Flag) (help flagHelp, ours bool) {
	described, ours := flag.(interface{ help() flagHelp })
	if ours {
		help = described.help()
	}
	return help, ours
}

func (h flagHelp) help() flagHelp { return h }
func (h flagHelp) line() string   { return h.synopsis + "\t" + h.description }

// These print as "-o, --out DIR  usage". They embed urfave/cli's types, as it
// looks for methods beyond those of cli.Flag.
type (
	switchFlag struct {
		*cli.BoolFlag
		flagHelp
	}
	valueFlag struct {
		*cli.StringFlag
		flagHelp
	}
	listFlag struct {
		*cli.StringSliceFlag
		flagHelp
	}
)

func (f switchFlag) String() string { return f.line() }
func (f valueFlag) String() string  { return f.line() }
func (f listFlag) String() string   { return f.line() }

func newFlag[T any](o job.Option[T]) cli.Flag {
	help := flagHelp{o.Group, strings.TrimSpace("--" + o.Name + " " + o.Arg), o.Usage}
	var aliases []string
	if o.Alias != "" {
		aliases, help.synopsis = []string{o.Alias}, "-"+o.Alias+", "+help.synopsis
	}
	switch {
	case o.Arg == "":
		return switchFlag{&cli.BoolFlag{Name: o.Name, Aliases: aliases, Usage: o.Usage, Category: o.Group, DisableDefaultText: true}, help}
	case o.Repeats:
		help.description += " (repeatable)"
		return listFlag{&cli.StringSliceFlag{Name: o.Name, Aliases: aliases, Usage: o.Usage, Category: o.Group, KeepSpace: true}, help}
	case o.Default != "":
		help.description += " (default: " + o.Default + ")"
	}
	return valueFlag{&cli.StringFlag{Name: o.Name, Aliases: aliases, Usage: o.Usage, Category: o.Group, DefaultText: o.Default}, help}
}

// plainFlag describes a flag that a command reads itself.
type plainFlag = job.Option[struct{}]

func flagsOf[T any](protocol job.Protocol, options ...job.Option[T]) (flags []cli.Flag) {
	for _, option := range options {
		if option.AppliesTo(protocol) {
			flags = append(flags, newFlag(option))
		}
	}
	return flags
}

// applyFlags sets the options that the command line gives.
func applyFlags[T any](c *cli.Context, options []job.Option[T], target *T) error {
	for _, option := range options {
		if findFlag(c.Command, option.Name) == nil || !c.IsSet(option.Name) {
			continue
		}
		values := []string{c.String(option.Name)}
		if option.Repeats {
			values = c.StringSlice(option.Name)
		}
		for _, value := range values {
			if err := option.Set(target, value); err != nil {
				return usagef("--%s: %v", option.Name, err)
			}
		}
	}
	return nil
}

// credentialsFromEnvironment fills in what --user left out. A job file names its
// own variables instead, so that one login does not go to every server.
func credentialsFromEnvironment(user, password *string) {
	*user, *password = cmp.Or(*user, os.Getenv(job.UserVariable)), cmp.Or(*password, os.Getenv(job.PasswordVariable))
}

const messages = "Messages"

var (
	jsonFlag  = plainFlag{Name: "json", Group: messages, Usage: "print the result as JSON"}
	quietFlag = plainFlag{Name: "quiet", Alias: "q", Group: messages, Usage: "say nothing unless something is wrong"}
	debugFlag = plainFlag{Name: "debug", Alias: "v", Group: messages, Usage: "tell what happens to every catalog and record, and why"}
)

// arguments returns exactly the arguments that the command's usage names.
func arguments(c *cli.Context) ([]string, error) {
	if c.NArg() != len(strings.Fields(c.Command.ArgsUsage)) {
		return nil, usagef("usage: %s [options] %s", c.Command.HelpName, c.Command.ArgsUsage)
	}
	return c.Args().Slice(), nil
}
