package downloader

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/record/fill"
	"github.com/harvest/harvest/internal/record/iso"
)

// Modifier changes or inspects a record. It returns [Drop] to leave the record
// out; any other error, or a panic, fails that record only.
type Modifier func(*Record) error

// Namer returns a record's file name. A slash makes a folder. The downloader
// makes the name safe, ends it in .xml, and adds a suffix if another record
// wants it too.
type Namer func(*Record) (string, error)

// Drop returns the error by which a modifier leaves a record out. The reason is
// counted in the report and kept in the folder's state, so it should not quote
// the record.
func Drop(reason string) error { return &DropError{reason} }

// DropError is what [Drop] returns.
type DropError struct{ Reason string }

func (e *DropError) Error() string { return "dropped: " + e.Reason }

// Named returns m under a name, which reports show. It also promises that m
// gives the same result for as long as name and inputs stay the same, so that
// unchanged records need not be fetched again. The ready-made modifiers are named.
func (m Modifier) Named(name string, inputs ...string) Modifier {
	return (&label{name: name, inputs: inputs, modifier: m}).modify
}

// Named is [Modifier.Named] for a namer.
func (n Namer) Named(name string, inputs ...string) Namer {
	return (&label{name: name, inputs: inputs, namer: n}).nameFile
}

// label is what a named function is bound to. Functions cannot carry data, so
// a named one is recognised by its code, and then asked for its label.
type label struct {
	name     string
	inputs   []string
	modifier Modifier
	namer    Namer
}

func (l *label) modify(r *Record) error {
	if r.asked != nil {
		*r.asked = *l
		return nil
	}
	return l.modifier(r)
}

func (l *label) nameFile(r *Record) (string, error) {
	if r.asked != nil {
		*r.asked = *l
		return "", nil
	}
	return l.namer(r)
}

func (m Modifier) label() (l label) {
	if reflect.ValueOf(m).Pointer() == reflect.ValueOf(l.modify).Pointer() {
		_ = m(&Record{asked: &l})
	}
	return l
}

func (n Namer) label() (l label) {
	if reflect.ValueOf(n).Pointer() == reflect.ValueOf(l.nameFile).Pointer() {
		_, _ = n(&Record{asked: &l})
	}
	return l
}

// chain is the modifiers and the namer of a run.
type chain struct {
	modifiers []Modifier
	steps     []string // their names
	namer     Namer
	id        digest.Sum // zero if some function is neither named nor covered by a revision
	unnamed   string     // the first such function
}

func newChain(d *XmlDownloader, variant string) chain {
	c := chain{modifiers: d.Modifiers, namer: d.Namer}
	var labels []label
	for i, modifier := range d.Modifiers {
		labels = append(labels, modifier.label())
		if c.steps = append(c.steps, labels[i].name); c.steps[i] == "" {
			c.steps[i] = "modifier " + strconv.Itoa(i+1)
		}
	}
	if d.Namer != nil {
		labels = append(labels, d.Namer.label())
	}
	identity := []string{d.Revision, variant, strconv.Itoa(len(d.Modifiers))}
	for i, l := range labels {
		if l.name == "" && d.Revision == "" {
			c.unnamed = c.stepName(i)
			return c
		}
		identity = append(identity, l.name, digest.Strings(l.inputs...).String())
	}
	c.id = digest.Strings(identity...)
	return c
}

const namerStep = "namer"

var errNamerDrops = errors.New("namer: only a modifier can drop a record")

// stepName returns what reports call a place in the chain.
func (c *chain) stepName(step int) string {
	switch {
	case step == plan.UnknownStep:
		return "unique"
	case step < len(c.steps):
		return c.steps[step]
	}
	return namerStep
}

// apply modifies the record and returns its safe file name.
func (c *chain) apply(r *Record) (name string, err error) {
	if r.Fill {
		listed := fill.Dataset{ID: r.ID, Name: r.Name, FileName: r.FileName, Access: r.Access, Metadata: r.Metadata}
		if err := guarded(func() error { return fill.Unusable(iso.DraftOf(r), listed) }); err != nil {
			return "", fmt.Errorf("fill: %w", err)
		}
	}
	for i, modifier := range c.modifiers {
		r.step = i
		if err := guarded(func() error { return modifier(r) }); err != nil {
			return "", fmt.Errorf("%s: %w", shortName(c.steps[i]), err)
		}
	}
	if err := guarded(func() error { r.checked(); return r.broken }); err != nil {
		return "", err
	}
	r.step, name = len(c.modifiers), filename.Flat(r.FileName)
	if c.namer != nil {
		err = guarded(func() (err error) {
			name, err = c.namer(r)
			return err
		})
	}
	if err == nil {
		name, err = filename.Safe(name)
	}
	if _, drops := errors.AsType[*DropError](err); drops {
		return "", errNamerDrops
	} else if err != nil {
		return "", fmt.Errorf("namer: %w", err)
	}
	return name, nil
}

// shortName leaves out a step's argument, which may be private and so must not
// reach the folder.
func shortName(step string) string {
	name, _, _ := strings.Cut(step, "=")
	return name
}

func guarded(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return call()
}
