package job

import (
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
	"go.yaml.in/yaml/v3"
)

// entry is one key of a YAML mapping, with its line for messages.
type entry struct {
	key   string // in lower case, with - for _
	line  int
	value *yaml.Node
}

func (e *entry) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s: %w", e.line, e.key, fmt.Errorf(format, args...))
}

type mapping []*entry

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }

func readMapping(node *yaml.Node) (mapping, error) { return readMerged(node, 0) }

// maxMerges bounds <<, by which a mapping can include itself.
const maxMerges = 4

func readMerged(node *yaml.Node, merges int) (mapping, error) {
	if node = resolved(node); node.Kind != yaml.MappingNode && !isNull(node) || merges > maxMerges {
		return nil, fmt.Errorf("line %d: expected keys and values, as in \"out: iso\"", node.Line)
	}
	var own, merged mapping
	for pair := range slices.Chunk(node.Content, 2) {
		e := &entry{strings.ReplaceAll(strings.ToLower(pair[0].Value), "_", "-"), pair[0].Line, resolved(pair[1])}
		if own.get(e.key) != nil {
			return nil, e.errorf("the key is given twice")
		} else if e.key != "<<" {
			own = append(own, e)
			continue
		}
		for _, included := range e.items() {
			more, err := readMerged(included, merges+1)
			if err != nil {
				return nil, err
			}
			merged = append(merged, more...)
		}
	}
	for _, e := range merged {
		if own.get(e.key) == nil {
			own = append(own, e)
		}
	}
	return own, nil
}

// items returns the members of a list, or a single value as a list of one.
func (e *entry) items() []*yaml.Node {
	switch {
	case e == nil || isNull(e.value):
		return nil
	case e.value.Kind == yaml.SequenceNode:
		return e.value.Content
	}
	return []*yaml.Node{e.value}
}

func eachItem(list *entry, read func(item mapping, line int) error) error {
	for _, node := range list.items() {
		item, err := readMapping(node)
		if err == nil {
			err = read(item, node.Line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m mapping) get(key string) *entry {
	if i := slices.IndexFunc(m, func(e *entry) bool { return e.key == key }); i >= 0 {
		return m[i]
	}
	return nil
}

func (m mapping) keep(wanted func(*entry) bool) mapping {
	return slices.DeleteFunc(slices.Clone(m), func(e *entry) bool { return !wanted(e) })
}

func (m mapping) without(key string) mapping {
	return m.keep(func(e *entry) bool { return e.key != key })
}
func (m mapping) secrets() mapping { return m.keep((*entry).isSecret) }
func (m mapping) withoutSecrets() mapping {
	return m.keep(func(e *entry) bool { return !e.isSecret() })
}

func (e *entry) isSecret() bool {
	return slices.ContainsFunc(networkOptions, func(o networkOption) bool { return o.Secret && o.Name == e.key })
}

func (m mapping) allow(keys ...string) error {
	for _, e := range m {
		if slices.Contains(keys, e.key) {
			continue
		}
		distance := func(key string) int { return smetrics.WagnerFischer(e.key, key, 1, 1, 1) }
		if near := slices.MinFunc(keys, func(a, b string) int { return distance(a) - distance(b) }); distance(near) <= 2 {
			return fmt.Errorf("line %d: unknown key %q; did you mean %s?", e.line, e.key, near)
		}
		return fmt.Errorf("line %d: unknown key %q; the keys here are %s", e.line, e.key, strings.Join(keys, ", "))
	}
	return nil
}

// kind finds the one key that says what an item is.
func (m mapping) kind(line int, kinds ...Kind) (Kind, *entry, error) {
	switch found := m.keep(func(e *entry) bool { return slices.Contains(kinds, Kind(e.key)) }); len(found) {
	case 0:
		return "", nil, fmt.Errorf("line %d: the entry needs one of the keys %v, with its URL", line, kinds)
	case 1:
		return Kind(found[0].key), found[0], nil
	default:
		return "", nil, found[1].errorf("the entry already has %s; start another entry with a dash", found[0].key)
	}
}

func optionNames[T any](options []Option[T]) []string {
	names := make([]string, len(options))
	for i, o := range options {
		names[i] = o.Name
	}
	return names
}

func checkKeys[T any](m mapping, options []Option[T], kind Kind) error {
	for _, o := range options {
		if e := m.get(o.Name); e != nil && !o.AppliesTo(kind) {
			return e.errorf("%s has no such setting; it is for %v", kind, o.Kinds)
		}
	}
	return m.allow(optionNames(options)...)
}

// apply sets the options that m names.
func apply[T any](m mapping, options []Option[T], target *T) error {
	for _, e := range m {
		option := Select(options, e.key)[0]
		values, err := e.values(option.Repeats)
		if err != nil {
			return err
		}
		for _, v := range values {
			if option.Secret {
				v.text, err = expand(v.text, nil)
			}
			if err == nil {
				err = option.Set(target, v.text)
			}
			if err != nil {
				return fmt.Errorf("line %d: %s: %w", v.line, e.key, err)
			}
		}
	}
	return nil
}

type value struct {
	text string
	line int
}

func (e *entry) values(many bool) (values []value, err error) {
	for _, node := range e.items() {
		switch node = resolved(node); {
		case node.Kind == yaml.ScalarNode:
			values = append(values, value{node.Value, node.Line})
		case node.Kind == yaml.MappingNode && e.key == "header":
			for pair := range slices.Chunk(node.Content, 2) {
				values = append(values, value{pair[0].Value + ": " + resolved(pair[1]).Value, pair[0].Line})
			}
		default:
			return nil, fmt.Errorf("line %d: %s: put the value in 'single quotes', as YAML reads it as a structure", node.Line, e.key)
		}
	}
	switch {
	case many || len(values) == 1:
		return values, nil
	case len(values) == 0:
		return nil, e.errorf("the key has no value")
	case e.key == "bbox":
		for _, v := range values[1:] {
			values[0].text += "," + v.text
		}
		return values[:1], nil
	}
	return nil, e.errorf("give one value, not a list")
}

// locations returns the entry's URLs, or its file.
func (e *entry) locations() (locations []string, err error) {
	values, err := e.values(true)
	for _, v := range values {
		location, err := expand(strings.TrimSpace(v.text), escapeCredentials)
		if err != nil {
			return nil, e.errorf("%w", err)
		}
		locations = append(locations, location)
	}
	return locations, err
}

var variable = regexp.MustCompile(`\$\{\w+\}`)

// expand replaces each ${NAME} by that environment variable. escape, if set, is
// also given what follows the variable.
func expand(text string, escape func(value, rest string) string) (string, error) {
	for _, at := range slices.Backward(variable.FindAllStringIndex(text, -1)) {
		name := text[at[0]+len("${") : at[1]-len("}")]
		value := os.Getenv(name)
		if value == "" {
			return "", fmt.Errorf("the environment variable %s is not set", name)
		}
		if escape != nil {
			value = escape(value, text[at[1]:])
		}
		text = text[:at[0]] + value + text[at[1]:]
	}
	return text, nil
}

// escapeCredentials keeps a password with / or @ in it from changing the host.
func escapeCredentials(value, rest string) string {
	if authority, _, _ := strings.Cut(rest, "/"); strings.Contains(authority, "@") {
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	}
	return value
}
