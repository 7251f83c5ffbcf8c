package template

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/pattern"
	"github.com/harvest/harvest/internal/record/xpath"
)

var errDefines = errors.New("define, block and template are not supported")

// checker finds, before any request, the mistakes that text/template would find
// only on a record. For a path it also routes every value through flatten.
type checker struct {
	*functions
	isPath bool
	used   Tables
}

// list checks nodes. atRoot says that the dot is still the record.
func (c *checker) list(nodes *parse.ListNode, atRoot bool) (err error) {
	if nodes == nil {
		return nil
	}
	for _, node := range nodes.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if err = c.pipe(node.Pipe, atRoot); c.isPath && len(node.Pipe.Decl) == 0 {
				last := &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(flattenFunc)}}
				node.Pipe.Cmds = append(node.Pipe.Cmds, last)
			}
		case *parse.IfNode:
			err = c.branch(&node.BranchNode, atRoot, atRoot)
		case *parse.WithNode:
			err = c.branch(&node.BranchNode, atRoot, false)
		case *parse.RangeNode:
			err = c.branch(&node.BranchNode, atRoot, false)
		case *parse.TemplateNode:
			err = errDefines
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) branch(node *parse.BranchNode, atRoot, bodyAtRoot bool) error {
	return cmp.Or(c.pipe(node.Pipe, atRoot), c.list(node.List, bodyAtRoot), c.list(node.ElseList, atRoot))
}

func (c *checker) pipe(pipe *parse.PipeNode, atRoot bool) (err error) {
	for i, command := range pipe.Cmds {
		for _, arg := range command.Args {
			switch arg := arg.(type) {
			case *parse.PipeNode:
				err = cmp.Or(err, c.pipe(arg, atRoot))
			case *parse.ChainNode:
				if inner, ok := arg.Node.(*parse.PipeNode); ok {
					err = cmp.Or(err, c.pipe(inner, atRoot))
				}
			case *parse.FieldNode:
				if atRoot {
					err = cmp.Or(err, checkField(arg.Ident))
				}
			case *parse.VariableNode:
				if len(arg.Ident) > 1 && arg.Ident[0] == "$" {
					err = cmp.Or(err, checkField(arg.Ident[1:]))
				}
			}
		}
		err = cmp.Or(err, c.arity(command.Args, i > 0, atRoot), c.literals(command.Args))
	}
	return err
}

func checkField(chain []string) error {
	fields := reflect.TypeFor[*data]()
	if _, known := fields.MethodByName(chain[0]); !known {
		var names []string
		for method := range fields.Methods() {
			names = append(names, method.Name)
		}
		return fmt.Errorf("there is no field .%s; the fields are %s", chain[0], strings.Join(names, ", "))
	}
	if chain[0] == "Columns" && len(chain) > 1 {
		chain[1] = strings.ToLower(chain[1])
	}
	return nil
}

// arity counts the arguments of a call to a function or field of this package.
// Unlike dryRun it reaches every branch.
func (c *checker) arity(args []parse.Node, piped, atRoot bool) error {
	name, given := args[0].String(), len(args)-1
	if piped {
		given++
	}
	callee := reflect.ValueOf(c.funcs()[name])
	if field, isField := strings.CutPrefix(name, "."); isField && atRoot {
		callee = reflect.ValueOf(new(data)).MethodByName(field)
	}
	if callee.IsValid() && callee.Type().NumIn() != given {
		return fmt.Errorf("wrong number of arguments for %s: it takes %d and has %d", name, callee.Type().NumIn(), given)
	}
	return nil
}

// joining lists the functions of which every argument may go into the result.
var joining = []string{"print", "printf", "or"}

// outputArg gives, by function, the argument whose text goes into the result.
var outputArg = map[string]int{"date": 1, "default": 1, "replace": 2}

// literals checks the quoted arguments of one call.
func (c *checker) literals(args []parse.Node) (err error) {
	function := strings.TrimPrefix(args[0].String(), "$")
	for i, arg := range args {
		literal, ok := arg.(*parse.StringNode)
		switch {
		case !ok && i == 1 && function == "lookup":
			return errors.New("lookup needs its table's name in quotes")
		case !ok:
		case c.isPath && (i == outputArg[function] || slices.Contains(joining, function)):
			literal.Text = strings.ReplaceAll(literal.Text, "/", literalSlash)
		case i != 1:
		case function == "replace", function == "capture":
			c.patterns[literal.Text], err = pattern.Compile(literal.Text)
		case function == ".XPath":
			_, err = xpath.Cached(literal.Text)
		case function == "lookup":
			if c.used[literal.Text] = c.tables[literal.Text]; c.tables[literal.Text] == nil {
				err = fmt.Errorf("there is no table %q; tables are defined in a job file", literal.Text)
			}
		}
	}
	if err == nil && function == "replace" && len(args) > 2 {
		err = c.replacement(args[1], args[2])
	}
	return err
}

// replacement finds a reference to a group that the pattern lacks.
func (c *checker) replacement(expression, replacement parse.Node) (err error) {
	source, isQuoted := expression.(*parse.StringNode)
	if text, ok := replacement.(*parse.StringNode); ok && isQuoted {
		_, err = c.replace(source.Text, text.Text, "")
	}
	return err
}

// dryRun runs the template on an empty record, to find arguments of the wrong
// number or type. It ignores errors that depend on the record's data.
func dryRun(parsed *template.Template) error {
	record, err := downloader.NewRecord(collectors.Ref{}, []byte(`<MD_Metadata xmlns="`+iso.GMD+`"/>`))
	if err != nil {
		return err
	}
	err = parsed.Execute(io.Discard, &data{record: record})
	if err != nil && !strings.Contains(err.Error(), "error calling ") && !strings.Contains(err.Error(), "no entry for key") {
		return err
	}
	return nil
}
