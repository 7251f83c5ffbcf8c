// Package pattern compiles regular expressions that behave as Python's do, so
// that patterns written for thredds_crawler and metadown carry over.
package pattern

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// Timeout is how long one match may take before its pattern is refused.
const Timeout = time.Second

// Pattern is a compiled expression, safe for concurrent use.
type Pattern struct {
	source string
	re     *regexp2.Regexp
}

// SlowError reports a pattern that backtracks without end.
type SlowError struct{ Pattern string }

func (e *SlowError) Error() string {
	return fmt.Sprintf("the pattern %#q took more than %v on one value; remove nested repeats such as (a+)+", e.Pattern, Timeout)
}

// Compile returns a pattern that matches anywhere, as re.search does.
func Compile(source string) (*Pattern, error) { return compile(source, "%s") }

// CompilePrefix returns a pattern that matches at the start, as re.match does.
func CompilePrefix(source string) (*Pattern, error) {
	// Check it unwrapped first, as the wrapper would make "a)(b" valid.
	if _, err := Compile(source); err != nil {
		return nil, err
	}
	// A verbose pattern may end in a # comment, which the line break closes.
	// (?x) makes other patterns ignore that line break.
	return compile(source, "\\A(?:%s(?x)\n)")
}

func compile(source, wrapper string) (*Pattern, error) {
	re, err := regexp2.Compile(fmt.Sprintf(wrapper, fromPython(source)), regexp2.OptionMaintainCaptureOrder())
	if err != nil {
		return nil, fmt.Errorf("bad pattern %#q: %w", source, err)
	}
	re.MatchTimeout = Timeout
	return &Pattern{source, re}, nil
}

// Escapes and classes are matched whole, so that what they hold is left alone.
var pythonSyntax = regexp.MustCompile(`\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{,\d*\}|\(\?P<|\(\?P=\w+\)|\(\?u\)`)

var pythonEquivalents = map[string]string{`\Z`: `\z`, `\_`: `_`, `\<`: `<`, `\'`: `'`, `(?P<`: `(?<`, `(?u)`: ``}

// The engine reads [ inside a class as the start of another, to subtract.
var inClass = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, `[`, `\[`, `\_`, `_`)

// fromPython respells what the engine reads differently from Python.
func fromPython(source string) string {
	return pythonSyntax.ReplaceAllStringFunc(source, func(token string) string {
		if spelling, differs := pythonEquivalents[token]; differs {
			return spelling
		}
		switch token[0] {
		case '[':
			return "[" + inClass.Replace(token[1:])
		case '{':
			return "{0" + token[1:]
		case '(':
			return `\k<` + token[len("(?P="):len(token)-1] + ">"
		}
		return token
	})
}

func (p *Pattern) String() string { return p.source }

// Match reports whether text matches.
func (p *Pattern) Match(text string) (bool, error) {
	matched, err := p.re.MatchString(text)
	return matched, p.explain(err)
}

// Capture returns the first group of the first match, the whole match if the
// pattern has no group, or "" if there is no match.
func (p *Pattern) Capture(text string) (string, error) {
	match, err := p.re.FindStringMatch(text)
	if match == nil {
		return "", p.explain(err)
	}
	return match.GroupByNumber(min(1, match.GroupCount()-1)).String(), nil
}

// Replace replaces every match. The replacement names groups as \1, \g<name>,
// $1 or ${name}, and has the escapes \\, \n, \t and $$.
func (p *Pattern) Replace(text, replacement string) (string, error) {
	translated, err := p.translateReplacement(replacement)
	if err != nil {
		return "", err
	}
	replaced, err := p.re.Replace(text, translated, -1, -1)
	return replaced, p.explain(err)
}

var (
	replacementSyntax  = regexp.MustCompile(`[\\$]\d\d?|\\g<\w+>|\$\{\w+\}|\\[\\nt]|\$\$?`)
	replacementEscapes = map[string]string{`\\`: `\`, `\n`: "\n", `\t`: "\t", `$$`: `$$`, `$`: `$$`}
)

// translateReplacement converts to the engine's syntax. It refuses a reference
// to an unknown group, which the engine would copy into the result.
func (p *Pattern) translateReplacement(replacement string) (translated string, err error) {
	translated = replacementSyntax.ReplaceAllStringFunc(replacement, func(token string) string {
		if literal, isEscape := replacementEscapes[token]; isEscape {
			return literal
		}
		group := strings.Trim(strings.TrimPrefix(token, `\g`), `\$<>{}`)
		number, notNumber := strconv.Atoi(group)
		if notNumber != nil {
			number = p.re.GroupNumberFromName(group)
		}
		if !slices.Contains(p.re.GetGroupNumbers(), number) {
			err = fmt.Errorf(`the pattern %#q has no group %s; write $$ for a dollar sign and \\ for a backslash`, p.source, token)
		}
		return "${" + strconv.Itoa(number) + "}"
	})
	return translated, err
}

// explain names the pattern. The engine fails only by running out of time or stack.
func (p *Pattern) explain(err error) error {
	if err != nil {
		return &SlowError{p.source}
	}
	return nil
}
