package modifiers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/pattern"
	"github.com/harvest/harvest/internal/record/template"
	"github.com/harvest/harvest/internal/record/xpath"
)

// Set gives the nodes that path selects the result of a template. For an ISO
// property such as gmd:title it sets the value inside, adding one if it is nil.
// It fails a record in which text would stand in the place of elements.
func Set(path, value string, tables Tables) (downloader.Modifier, error) {
	t, err := template.Value(value, tables)
	if err != nil {
		return nil, err
	}
	expr, err := compileNodes(path)
	if err != nil {
		return nil, err
	}
	return downloader.Modifier(func(r *downloader.Record) error {
		text, err := t.Execute(r)
		if err != nil {
			return err
		}
		return editNodes(r, expr, func(node xpath.Node) (bool, error) { return setNode(node, text) })
	}).Named("set="+path, value, t.Inputs), nil
}

func setNode(node xpath.Node, text string) (changed bool, err error) {
	switch token := node.Token.(type) {
	case *etree.Element:
		if node.Attr == "" {
			return iso.SetValue(token, text)
		}
	case *etree.CharData:
		if parent := token.Parent(); parent != nil && strings.TrimSpace(node.Text()) == "" && slices.ContainsFunc(parent.Child, isElement) {
			return false, fmt.Errorf("the XPath selects the indentation in <%s>; leave out text()", parent.FullTag())
		}
	}
	return rewrite(node, func(string) (string, error) { return text, nil })
}

func isElement(token etree.Token) bool {
	_, is := token.(*etree.Element)
	return is
}

// Replace replaces what a regular expression matches, in the attributes and the
// text that path selects. The replacement names groups as \1, $1 or ${name}.
func Replace(path, expression, replacement string) (downloader.Modifier, error) {
	p, err := pattern.Compile(expression)
	if err == nil {
		_, err = p.Replace("", replacement) // finds a group that the pattern lacks
	}
	if err != nil {
		return nil, err
	}
	expr, err := compileNodes(path)
	if err != nil {
		return nil, err
	}
	return downloader.Modifier(func(r *downloader.Record) error {
		done := map[xpath.Node]bool{} // selected elements may nest
		return editNodes(r, expr, func(selected xpath.Node) (changed bool, err error) {
			for _, node := range selected.Values() {
				if done[node] {
					continue
				}
				done[node] = true
				replaced, err := rewrite(node, func(text string) (string, error) { return p.Replace(text, replacement) })
				if changed = changed || replaced; err != nil {
					return changed, err
				}
			}
			return changed, nil
		})
	}).Named("replace="+path, expression, replacement), nil
}

// rewrite changes the text of an attribute, text, comment or processing instruction.
func rewrite(node xpath.Node, change func(string) (string, error)) (changed bool, err error) {
	text, err := change(node.Text())
	if err != nil || text == node.Text() {
		return false, err
	}
	switch token := node.Token.(type) {
	case *etree.Element:
		node.Attribute().Value = text
	case *etree.CharData:
		for _, piece := range node.Pieces()[1:] {
			piece.Remove()
		}
		token.SetData(text)
	case *etree.ProcInst:
		token.Inst = text
	case *etree.Comment:
		token.Data = text
	}
	return true, nil
}

// Remove deletes the nodes that path selects.
func Remove(path string) (downloader.Modifier, error) {
	expr, err := compileNodes(path)
	if err != nil {
		return nil, err
	}
	return downloader.Modifier(func(r *downloader.Record) error {
		return editSelection(r, expr, removeNodes)
	}).Named("remove=" + path), nil
}

func removeNodes(nodes []xpath.Node) (changed bool, err error) {
	var tokens []etree.Token
	for _, node := range nodes {
		switch token := node.Token.(type) {
		case *etree.CharData:
			for _, piece := range node.Pieces() {
				tokens = append(tokens, piece)
			}
		case *etree.Element:
			if node.Attr != "" {
				token.Attr = slices.DeleteFunc(token.Attr, func(a etree.Attr) bool { return a.FullKey() == node.Attr })
			} else if token.Parent() == nil || token.Parent().Parent() == nil {
				return false, errors.New("the XPath selects the whole record; use drop to leave a record out")
			} else {
				tokens = append(tokens, token)
			}
		default:
			tokens = append(tokens, token)
		}
	}
	iso.Remove(tokens...)
	return len(nodes) > 0, nil
}

func compileNodes(path string) (*xpath.Expr, error) {
	expr, err := xpath.Compile(path)
	if err == nil && !expr.SelectsNodes() {
		return nil, fmt.Errorf("the XPath %#q gives a value, but must select nodes", path)
	}
	return expr, err
}

func editSelection(r *downloader.Record, expr *xpath.Expr, edit func([]xpath.Node) (changed bool, err error)) error {
	return iso.DraftOf(r).Edit(func(doc *etree.Document) (bool, error) {
		nodes := expr.Evaluate(doc).Nodes()
		if len(nodes) == 0 {
			r.Note("the XPath matched nothing")
		} else if slices.ContainsFunc(nodes, xpath.Node.IsNamespace) {
			return false, errors.New("the XPath selects a namespace, which cannot be edited")
		}
		return edit(nodes)
	})
}

func editNodes(r *downloader.Record, expr *xpath.Expr, edit func(xpath.Node) (changed bool, err error)) error {
	return editSelection(r, expr, func(nodes []xpath.Node) (changed bool, err error) {
		for _, node := range nodes {
			edited, err := edit(node)
			if changed = changed || edited; err != nil {
				return changed, err
			}
		}
		return changed, nil
	})
}

// Drop leaves out a record for which the XPath is true or selects a node.
func Drop(path string) (downloader.Modifier, error) {
	return condition("drop", path, downloader.Drop("the XPath matched"), nil)
}

// Require fails a record unless the XPath is true for it or selects a node.
func Require(path string) (downloader.Modifier, error) {
	return condition("require", path, nil, fmt.Errorf("the record does not match %s", path))
}

func condition(name, path string, ifTrue, ifFalse error) (downloader.Modifier, error) {
	expr, err := xpath.Compile(path)
	if err != nil {
		return nil, err
	}
	return downloader.Modifier(func(r *downloader.Record) error {
		return iso.DraftOf(r).Edit(func(doc *etree.Document) (bool, error) {
			if expr.Evaluate(doc).True() {
				return false, ifTrue
			}
			return false, ifFalse
		})
	}).Named(name + "=" + path), nil
}
