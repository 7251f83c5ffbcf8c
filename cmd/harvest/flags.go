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
// the library would take for more arguments. It also spells out aliases, as the
// library refuses -s and --select together.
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
		case name == "h" || name == "help": // with arguments, the library would look for help on those
			return []string{args[0], "--help"}
		case flag == nil:
			flags = append(flags, "--"+name)
		case attached:
			flags = append(flags, "--"+flag.Names()[0]+"="+value)
		case !flag.TakesValue():
			flags = append(flags, "--"+flag.Names()[0])
		case len(rest) == 1:
			return append(flags, rest[0]) // for the library to report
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

// flag is a library flag that prints in help as "--out DIR, -o DIR  usage".
type flag struct {
	libraryFlag
	arg, fallback string
	repeats       bool
}

type libraryFlag interface {
	cli.DocGenerationFlag
	cli.CategorizableFlag
}

func (f flag) synopsis() string {
	var names []string
	for _, name := range slices.Backward(f.Names()) {
		names = append(names, dashed(name))
	}
	return strings.TrimSpace(strings.Join(names, ", ") + " " + f.arg)
}

func (f flag) description() string {
	switch usage := f.GetUsage(); {
	case f.repeats:
		return usage + " (repeatable)"
	case f.fallback != "":
		return usage + " (default: " + f.fallback + ")"
	default:
		return usage
	}
}

func (f flag) String() string { return f.synopsis() + "\t" + f.description() }

func dashed(name string) string { return strings.Repeat("-", min(len(name), 2)) + name }

func newFlag[T any](o job.Option[T]) cli.Flag {
	var aliases []string
	if o.Alias != "" {
		aliases = []string{o.Alias}
	}
	f := flag{arg: o.Arg, fallback: o.Default, repeats: o.Repeats}
	switch {
	case o.Arg == "":
		f.libraryFlag = &cli.BoolFlag{Name: o.Name, Aliases: aliases, Usage: o.Usage, Category: o.Group, DisableDefaultText: true}
	case o.Repeats:
		f.libraryFlag = &cli.StringSliceFlag{Name: o.Name, Aliases: aliases, Usage: o.Usage, Category: o.Group, KeepSpace: true}
	default:
		f.libraryFlag = &cli.StringFlag{Name: o.Name, Aliases: aliases, Usage: o.Usage, Category: o.Group, DefaultText: o.Default}
	}
	return f
}

// plainFlag describes a flag that a command reads itself.
type plainFlag = job.Option[struct{}]

func flagsOf[T any](kind job.Kind, options ...job.Option[T]) (flags []cli.Flag) {
	for _, option := range options {
		if option.AppliesTo(kind) {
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
