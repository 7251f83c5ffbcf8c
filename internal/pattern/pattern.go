// Package pattern compiles regular expressions that behave as Python's do, so
// that patterns written for thredds_crawler and metadown carry over.
package pattern

import (
	"fmt"
	"regexp"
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
	// Alone first: the wrapper would balance a pattern such as "a)(b".
	if _, err := Compile(source); err != nil {
		return nil, err
	}
	return compile(source, `\A(?:%s)`)
}

func compile(source, wrapper string) (*Pattern, error) {
	re, err := regexp2.Compile(fmt.Sprintf(wrapper, fromPython(source)), regexp2.RE2, regexp2.OptionMaintainCaptureOrder())
	if err != nil {
		return nil, fmt.Errorf("bad pattern %#q: %w", source, err)
	}
	re.MatchTimeout = Timeout
	return &Pattern{source, re}, nil
}

// Escapes and classes are matched whole, so that what they hold is left alone.
var pythonSyntax = regexp.MustCompile(`\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{,\d+\}|\(\?P=\w+\)`)

// fromPython respells what the engine reads differently from Python.
func fromPython(source string) string {
	return pythonSyntax.ReplaceAllStringFunc(source, func(token string) string {
		switch {
		case token == `\w`:
			return `[\p{L}\p{N}_]`
		case token == `\W`:
			return `[^\p{L}\p{N}_]`
		case token == `\Z`:
			return `\z`
		case token[0] == '[':
			return pythonEscape.ReplaceAllStringFunc(token, widenWordClass)
		case token[0] == '{':
			return "{0" + token[1:]
		case token[0] == '(':
			return `\k<` + token[len("(?P="):len(token)-1] + ">"
		}
		return token
	})
}

var pythonEscape = regexp.MustCompile(`\\.`)

func widenWordClass(escape string) string {
	if escape == `\w` {
		return `\p{L}\p{N}_`
	}
	return escape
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

var pythonGroup = regexp.MustCompile(`\\(\d)|\\g<(\w+)>`)

// Replace replaces every match. The replacement names groups as \1, \g<name>,
// $1 or ${name}.
func (p *Pattern) Replace(text, replacement string) (string, error) {
	replaced, err := p.re.Replace(text, pythonGroup.ReplaceAllString(replacement, "$${$1$2}"), -1, -1)
	return replaced, p.explain(err)
}

// explain names the pattern. The engine fails only by running out of time or stack.
func (p *Pattern) explain(err error) error {
	if err != nil {
		return &SlowError{p.source}
	}
	return nil
}
