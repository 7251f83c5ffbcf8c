package modifiers

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/shlex"

	"github.com/harvest/harvest/downloader"
)

// Options is what some modifiers need besides their argument.
type Options struct {
	Tables Tables
	Exec   ExecOptions
	// Show is where the show modifier writes. The default is standard error.
	Show io.Writer
}

// Parse returns the modifier that the command line means by spec, NAME[=ARG].
func Parse(spec string, options Options) (downloader.Modifier, error) {
	name, arg, hasArg := strings.Cut(spec, "=")
	name = strings.ToLower(strings.TrimSpace(name))
	if options.Show == nil {
		options.Show = os.Stderr
	}
	plain := map[string]downloader.Modifier{
		"iso19115-2": ToISO19115_2, "iso19139": ToISO19139, "fill": Fill, "stamp": Stamp, "unique": Unique, "show": Show(options.Show),
	}[name]
	build := map[string]func(string) (downloader.Modifier, error){
		"identifier": options.identifier, "set": options.set, "replace": parseReplace, "remove": Remove,
		"drop": Drop, "require": Require, "exec": options.exec, "repair": parseRepair, "default": options.parseDefault,
	}[name]
	switch {
	case plain != nil && hasArg:
		return nil, fmt.Errorf("the modifier %s takes no argument", name)
	case plain != nil:
		return plain, nil
	case name == "repair" && !hasArg:
		return Repair()
	case build == nil:
		return nil, fmt.Errorf("there is no modifier %q; use iso19115-2, iso19139, fill, repair, default, identifier, stamp, "+
			"set, replace, remove, drop, require, unique, exec or show", name)
	case strings.TrimSpace(arg) == "":
		return nil, fmt.Errorf("the modifier %s needs an argument, as in %s=ARG", name, name)
	}
	return build(arg)
}

func (o Options) identifier(text string) (downloader.Modifier, error) {
	return Identifier(text, o.Tables)
}

func (o Options) set(arg string) (downloader.Modifier, error) {
	path, value, ok := cutXPath(arg)
	if !ok {
		return nil, errors.New("write set=XPATH=VALUE")
	}
	return Set(path, value, o.Tables)
}

func parseReplace(arg string) (downloader.Modifier, error) {
	path, rule, _ := cutXPath(arg)
	delimiter, _ := utf8.DecodeRuneInString(rule)
	parts := strings.Split(rule, string(delimiter))
	if len(parts) != 4 || parts[3] != "" || unicode.IsLetter(delimiter) || unicode.IsDigit(delimiter) {
		return nil, errors.New("write replace=XPATH=/REGEX/REPLACEMENT/, with another delimiter such as | if either part holds a /")
	}
	return Replace(path, parts[1], parts[2])
}

func (o Options) exec(command string) (downloader.Modifier, error) {
	// shlex would take # for a comment and lose the rest. No argument can hold NUL.
	words, err := shlex.Split(strings.ReplaceAll(command, "#", "\x00"))
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "\x00", "#")
	}
	if err != nil || len(words) == 0 {
		return nil, errors.New("write exec=PROGRAM ARGS, closing every quote")
	}
	return Exec(o.Exec, words[0], words[1:]...)
}

// cutXPath cuts arg at the first = outside brackets and quotes.
func cutXPath(arg string) (path, rest string, found bool) {
	depth, quote := 0, rune(0)
	for i, c := range arg {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"', c == '\'':
			quote = c
		case c == '[', c == '(':
			depth++
		case c == ']', c == ')':
			depth--
		case c == '=' && depth == 0:
			return arg[:i], arg[i+1:], true
		}
	}
	return arg, "", false
}
