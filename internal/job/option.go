package job

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"golang.org/x/net/http/httpguts"
)

// Option is a setting of a T, as both a flag and a key of a job file.
type Option[T any] struct {
	Name, Alias string
	// Arg names the value in help. It is empty for a switch.
	Arg     string
	Usage   string
	Default string // for help only
	Group   string
	Repeats bool
	// Secret options, like paths, may use ${VARIABLES} in a job file.
	Secret bool
	// Protocols limits the option to these protocols; nil means all.
	Protocols []Protocol
	Set       func(target *T, value string) error
}

// AppliesTo reports whether sources or targets with that protocol have the option.
func (o Option[T]) AppliesTo(protocol Protocol) bool {
	return o.Protocols == nil || slices.Contains(o.Protocols, protocol)
}

// isPath reports whether the value names a folder or a file.
func (o Option[T]) isPath() bool { return o.Arg == "DIR" || o.Arg == "FILE" }

// Select returns the named options.
func Select[T any](options []Option[T], names ...string) []Option[T] {
	return slices.DeleteFunc(slices.Clone(options), func(o Option[T]) bool { return !slices.Contains(names, o.Name) })
}

// lift turns options that set a Part into options that set the T containing it.
func lift[T, Part any](options []Option[Part], part func(*T) *Part) []Option[T] {
	lifted := make([]Option[T], len(options))
	for i, o := range options {
		lifted[i] = Option[T]{
			o.Name, o.Alias, o.Arg, o.Usage, o.Default, o.Group, o.Repeats, o.Secret, o.Protocols,
			func(target *T, value string) error { return o.Set(part(target), value) },
		}
	}
	return lifted
}

func inGroup[T any](group string, options ...Option[T]) []Option[T] {
	for i := range options {
		options[i].Group = group
	}
	return options
}

// into makes an Option.Set that parses a value into a field.
func into[T, V any](parse func(string) (V, error), field func(*T) *V) func(*T, string) error {
	return func(target *T, value string) (err error) {
		*field(target), err = parse(strings.TrimSpace(value))
		return err
	}
}

func text(value string) (string, error) {
	if value == "" {
		return "", errors.New("the value is empty")
	}
	return value, nil
}

func boolean(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "yes", "on", "y", "1":
		return true, nil
	case "false", "no", "off", "n", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", value)
}

func between(least, most int) func(string) (int, error) {
	return func(value string) (int, error) {
		n, err := strconv.Atoi(value)
		switch {
		case err != nil || n < least && most == math.MaxInt:
			return 0, fmt.Errorf("%q is not a whole number of at least %d", value, least)
		case n < least || n > most:
			return 0, fmt.Errorf("%d is not between %d and %d", n, least, most)
		}
		return n, nil
	}
}

func atLeast(least int) func(string) (int, error) { return between(least, math.MaxInt) }

func perSecond(value string) (float64, error) {
	rate, err := strconv.ParseFloat(value, 64)
	if err != nil || !(rate >= 0) || math.IsInf(rate, 0) {
		return 0, fmt.Errorf("%q is not a number such as 2 or 0.5", value)
	}
	return rate, nil
}

// unitWords are the units that time.ParseDuration lacks.
var unitWords = map[string]time.Duration{
	"weeks": 7 * day, "week": 7 * day, "w": 7 * day, "days": day, "day": day, "d": day,
	"hours": time.Hour, "hour": time.Hour, "minutes": time.Minute, "minute": time.Minute, "min": time.Minute,
	"seconds": time.Second, "second": time.Second, "sec": time.Second,
}

const day = 24 * time.Hour

// ParseDuration reads a time with its unit, such as 90s, 7d or "2 weeks".
func ParseDuration(value string) (time.Duration, error) {
	tidy := strings.ToLower(strings.ReplaceAll(value, " ", ""))
	number := strings.TrimRightFunc(tidy, unicode.IsLetter)
	unit := float64(unitWords[tidy[len(number):]])
	if count, err := perSecond(number); err == nil && unit > 0 && count*unit < math.MaxInt64 {
		return time.Duration(count * unit), nil
	}
	d, err := time.ParseDuration(tidy)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a time with its unit, such as 90s, 5m or 7d", value)
	}
	return d, nil
}

// timeout also takes a bare number, as seconds.
func timeout(value string) (time.Duration, error) {
	if _, err := perSecond(value); err == nil {
		value += "s"
	}
	d, err := ParseDuration(value)
	if err == nil && d == 0 {
		err = errors.New("the time must be above zero")
	}
	return d, err
}

func size(value string) (int64, error) {
	bytes, err := humanize.ParseBytes(value)
	// The library would read 1,5MB as 15MB.
	if err != nil || strings.Contains(value, ",") || bytes == 0 || bytes > math.MaxInt64/4 {
		return 0, fmt.Errorf("%q is not a size such as 64MiB", value)
	}
	return int64(bytes), nil
}

func addHeader(header *http.Header, line string) error {
	name, value, found := strings.Cut(line, ":")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
		return errors.New(`write the header as "Name: value", on one line`) // the text may be a token, so it is not repeated
	}
	if *header == nil {
		*header = http.Header{}
	}
	header.Add(name, value)
	return nil
}
