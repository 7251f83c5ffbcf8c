package job

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func readDocument(data []byte) (mapping, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var top mapping
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case err == io.EOF:
			return top, nil
		case err != nil:
			return nil, explainSyntax(err, data)
		case isNull(document.Content[0]):
		case top != nil:
			return nil, fmt.Errorf("line %d: there is more after a --- line; a job is one YAML document", document.Line)
		default:
			if top, err = readMapping(document.Content[0]); err != nil {
				return nil, err
			}
		}
	}
}

var unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)

func explainSyntax(err error, data []byte) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	// The library's message has no line, and repeats what may be a secret.
	if match := unknownAnchor.FindStringSubmatch(problem); match != nil {
		problem = "a value that starts with * must name an anchor"
		if before, _, found := bytes.Cut(data, []byte("*"+match[1])); found {
			problem = fmt.Sprintf("line %d: %s", bytes.Count(before, []byte("\n"))+1, problem)
		}
	}
	return errors.New(problem + "; indent with spaces, save as UTF-8, and put patterns, XPaths and templates in 'single quotes'")
}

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

func followAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func readMapping(node *yaml.Node) (mapping, error) { return readMerged(node, 0) }

// maxMerges bounds the nesting of YAML's merge key, <<, which can form a cycle.
const maxMerges = 4

func readMerged(node *yaml.Node, merges int) (mapping, error) {
	if node = followAlias(node); node.Kind != yaml.MappingNode && !isNull(node) || merges > maxMerges {
		return nil, fmt.Errorf("line %d: expected keys and values, as in \"out: iso\"", node.Line)
	}
	var own, merged mapping
	for pair := range slices.Chunk(node.Content, 2) {
		if strings.Contains(pair[0].Value, ":") { // what follows may be a secret, so it is not repeated
			return nil, fmt.Errorf("line %d: put a space between a key's colon and its value", pair[0].Line)
		}
		e := &entry{strings.ReplaceAll(strings.ToLower(pair[0].Value), "_", "-"), pair[0].Line, followAlias(pair[1])}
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
