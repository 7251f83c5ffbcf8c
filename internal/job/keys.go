package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
	"go.yaml.in/yaml/v3"
)

func (m mapping) checkKeys(keys ...string) error {
	for _, e := range m {
		if slices.Contains(keys, e.key) {
			continue
		}
		if e.key == "password" {
			return e.errorf("write it as user: NAME:${VARIABLE}")
		}
		distance := func(key string) int { return smetrics.WagnerFischer(e.key, key, 1, 1, 1) }
		if near := slices.MinFunc(keys, func(a, b string) int { return distance(a) - distance(b) }); distance(near) <= 2 {
			return fmt.Errorf("line %d: unknown key %q; did you mean %s?", e.line, e.key, near)
		}
		return fmt.Errorf("line %d: unknown key %q; the keys here are %s", e.line, e.key, strings.Join(keys, ", "))
	}
	return nil
}

// protocolOf finds the one key that says what an item is, and checks that the others
// are options of that protocol.
func protocolOf[T any](item mapping, line int, options []Option[T], protocols ...Protocol) (Protocol, *entry, error) {
	var protocolKeys []string
	for _, protocol := range protocols {
		protocolKeys = append(protocolKeys, string(protocol))
	}
	if err := item.checkKeys(slices.Concat(protocolKeys, optionNames(options))...); err != nil {
		return "", nil, err
	}
	found := item.keep(func(e *entry) bool { return slices.Contains(protocolKeys, e.key) })
	if len(found) == 0 {
		return "", nil, fmt.Errorf("line %d: the entry needs one of the keys %s, with its URL", line, strings.Join(protocolKeys, ", "))
	} else if len(found) > 1 {
		return "", nil, found[1].errorf("the entry already has %s; start another entry with a dash", found[0].key)
	}
	protocol := Protocol(found[0].key)
	for _, o := range options {
		if e := item.get(o.Name); e != nil && !o.AppliesTo(protocol) {
			return "", nil, e.errorf("%s has no such setting; it is for %v", protocol, o.Protocols)
		}
	}
	return protocol, found[0], nil
}

func optionNames[T any](options []Option[T]) []string {
	names := make([]string, len(options))
	for i, o := range options {
		names[i] = o.Name
	}
	return names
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
			if option.Secret || option.isPath() {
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

// values returns the entry's texts, of which there must be one unless many is set.
func (e *entry) values(many bool) (values []value, err error) {
	add := func(prefix string, node *yaml.Node) error {
		text, err := scalar(e.key, node)
		values = append(values, value{prefix + text, node.Line})
		return err
	}
	for _, node := range e.items() {
		if node = followAlias(node); node.Kind == yaml.MappingNode && e.key == "header" {
			for pair := range slices.Chunk(node.Content, 2) {
				err = cmp.Or(err, add(pair[0].Value+": ", pair[1]))
			}
		} else {
			err = cmp.Or(err, add("", node))
		}
	}
	switch {
	case err != nil:
		return nil, err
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

// scalar returns the text that node gives to key.
func scalar(key string, node *yaml.Node) (string, error) {
	switch node = followAlias(node); {
	case isNull(node):
		return "", fmt.Errorf("line %d: %s: a value is missing", node.Line, key)
	case node.Kind != yaml.ScalarNode:
		return "", fmt.Errorf("line %d: %s: put the value in 'single quotes', as YAML reads it as a structure", node.Line, key)
	}
	return strings.TrimRight(node.Value, "\n"), nil // YAML ends a | or > block with a line break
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
