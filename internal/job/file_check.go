package job

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/harvest/harvest/internal/feed/check"
	"github.com/harvest/harvest/internal/record/rules"
)

// Check is how to check a folder, filled through [CheckOptions].
type Check struct {
	check.Options
	Page string // the HTML file to write, if any
}

// CheckOptions is the one definition of the flags of "harvest check" and of the keys under a job's check.
var CheckOptions = slices.Concat(
	inGroup("Rules",
		Option[Check]{Name: "for", Arg: "CATALOG", Repeats: true, Usage: "add the rules of ckan, pycsw or geonetwork", Set: addCatalogs},
		Option[Check]{Name: "schema", Arg: "XSD", Usage: "also validate against this schema, with xmllint",
			Set: into(text, func(c *Check) *string { return &c.Schema })},
		Option[Check]{Name: "links", Usage: "also ask for every link in the records, and report the dead",
			Set: into(boolean, func(c *Check) *bool { return &c.Links })},
	),
	inGroup("Messages",
		Option[Check]{Name: "html", Arg: "FILE", Usage: "also write a self-contained page with a map of the records",
			Set: into(pageName, func(c *Check) *string { return &c.Page })},
	),
	lift(Select(slices.Concat(networkOptions, LimitOptions),
		"workers", "rate", "timeout", "retries", "retry-wait", "ca-cert", "allow-private", "max-record-size", "max-xml-depth"),
		func(c *Check) *network { return (*network)(&c.Network) }),
)

func addCatalogs(c *Check, names string) error {
	for name := range strings.SplitSeq(names, ",") {
		catalog, err := rules.ParseCatalog(name)
		if err != nil {
			return err
		}
		c.For = append(c.For, catalog)
	}
	return nil
}

func pageName(value string) (string, error) {
	if strings.EqualFold(filepath.Ext(value), ".xml") {
		return "", errors.New("the page must not have a record's name; end it in .html")
	}
	return text(value)
}

// readCheck takes a mapping of options, or a switch. The bare key is on.
func (l *loader) readCheck(e *entry) error {
	if e == nil {
		return nil
	}
	c := new(Check)
	if node := followAlias(e.value); node.Kind == yaml.MappingNode {
		settings, err := readMapping(node)
		if err == nil {
			err = settings.checkKeys(optionNames(CheckOptions)...)
		}
		if err == nil {
			err = apply(settings, CheckOptions, c)
		}
		if err != nil {
			return err
		}
	} else if on, err := boolean(node.Value); err != nil && !isNull(node) {
		return e.errorf("give true, false or options, such as {for: pycsw}")
	} else if err == nil && !on {
		return nil
	}
	c.Schema, c.Page, c.Network.CACert = l.resolve(c.Schema), l.resolve(c.Page), l.resolve(c.Network.CACert)
	l.job.Check = c
	return nil
}
