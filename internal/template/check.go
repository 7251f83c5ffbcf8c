package template

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/iso"
	"github.com/harvest/harvest/internal/pattern"
	"github.com/harvest/harvest/internal/xpath"
)

var errDefines = errors.New("define, block and template are not supported")

// checker finds, before any request, the mistakes that text/template would find
// only on a record. For a path it also routes every value through flatten.
type checker struct {
	*library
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
	for _, command := range pipe.Cmds {
		for _, arg := range command.Args {
			switch arg := arg.(type) {
			case *parse.PipeNode:
				err = cmp.Or(err, c.pipe(arg, atRoot))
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
		err = cmp.Or(err, c.literals(command.Args))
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

// outputArg gives, by function, the argument whose text goes into the result.
var outputArg = map[string]int{"printf": 1, "date": 1, "default": 1, "replace": 2}

// literals checks the quoted arguments of one call.
func (c *checker) literals(args []parse.Node) (err error) {
	function := strings.TrimPrefix(args[0].String(), "$")
	for i, arg := range args {
		literal, ok := arg.(*parse.StringNode)
		switch {
		case !ok:
		case c.isPath && (i == outputArg[function] || function == "print"):
			literal.Text = strings.ReplaceAll(literal.Text, "/", writtenSlash)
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
	return err
}

// tryOut runs the template on an empty record, for the wrong number or type of
// arguments. What a function or a missing key says may differ on a real record.
func tryOut(parsed *template.Template) error {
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
