package xpath

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
)

// parser descends the grammar of XPath 1.0 with no lexer, since what a name or
// a * means depends on where it stands. After a fault it has nothing left to
// read, so every loop ends.
type parser struct {
	rest string // never starts with white space
	err  error
}

func parse(source string) (term, error) {
	p := &parser{rest: source}
	p.skip(0)
	t := p.expression(0)
	if p.rest != "" {
		p.unexpected("an operator")
	}
	return t, p.err
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err, p.rest = fmt.Errorf(format, args...), ""
	}
}

func (p *parser) unexpected(wanted string) {
	if p.rest == "" {
		p.fail("%s is missing at the end", wanted)
	} else {
		p.fail("expected %s at %#.24q", wanted, p.rest)
	}
}

func (p *parser) skip(size int) { p.rest = strings.TrimLeft(p.rest[size:], whiteSpace) }

// accept takes a symbol, or a word if it is a whole one.
func (p *parser) accept(token string) bool {
	word := leadingName.FindString(p.rest)
	found := strings.HasPrefix(p.rest, token) && (word == "" || word == token)
	if found {
		p.skip(len(token))
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.unexpected(token)
	}
}

const ncName = `[\pL_][\pL\pN\pM_.·-]*`

var (
	leadingName = regexp.MustCompile(`^` + ncName)
	leadingCall = regexp.MustCompile(`^((?:` + ncName + `:)?` + ncName + `)\s*\(`)
	leadingAxis = regexp.MustCompile(`^(` + ncName + `)\s*::`)
	leadingTest = regexp.MustCompile(`^(?:(` + ncName + `):)?(\*|` + ncName + `)`)
	leadingStep = regexp.MustCompile(`^[\pL_*@.]`)
	literal     = regexp.MustCompile(`^(?:"[^"]*"|'[^']*')`)
)

// take returns what a pattern matches and its groups, or nil.
func (p *parser) take(pattern *regexp.Regexp) []string {
	match := pattern.FindStringSubmatch(p.rest)
	if match != nil {
		p.skip(len(match[0]))
	}
	return match
}

// expression reads operands joined by the operators of a level of precedence.
func (p *parser) expression(level int) term {
	if level == len(precedence) {
		return p.unary()
	}
	t := p.expression(level + 1)
	for {
		i := slices.IndexFunc(precedence[level], func(o operator) bool { return p.accept(o.symbol) })
		if i < 0 {
			return t
		}
		t = once(precedence[level][i].combine(t, p.expression(level+1)))
	}
}

func (p *parser) unary() term {
	if p.accept("-") {
		return multiply(constant(numberValue(-1)), p.unary())
	}
	t := p.path()
	for p.accept("|") {
		t = once(union(p.nodes(t, "|"), p.nodes(p.path(), "|")))
	}
	return t
}

func (p *parser) nodes(t term, user string) term {
	if t.kind != nodesKind {
		p.fail("%s needs nodes, not a plain value", user)
	}
	return t
}

func constant(v Value) term {
	return term{kind: v.kind, literal: &v, evaluate: func(context) Value { return v }}
}

func (p *parser) path() term {
	var steps []*step
	start, isPrimary := p.primary()
	switch {
	case isPrimary:
		for p.accept("[") {
			start = once(filtered(p.nodes(start, "a predicate"), p.predicate()))
		}
		if !strings.HasPrefix(p.rest, "/") {
			return start
		}
	case !strings.HasPrefix(p.rest, "/"):
		start, steps = contextNode, append(steps, p.step())
	case !strings.HasPrefix(p.rest, "//") && !leadingStep.MatchString(strings.TrimLeft(p.rest[1:], whiteSpace)):
		p.expect("/")
		return rootNode
	default:
		start = rootNode
	}
	for {
		if p.accept("//") {
			steps = append(steps, afterDoubleSlash(p.step())...)
		} else if p.accept("/") {
			steps = append(steps, p.step())
		} else {
			return once(path(p.nodes(start, "/"), steps))
		}
	}
}

func (p *parser) predicate() term {
	defer p.expect("]")
	return p.expression(0)
}

func (p *parser) primary() (t term, found bool) {
	if p.accept("(") {
		defer p.expect(")")
		return p.expression(0), true
	} else if text := p.take(literal); text != nil {
		return constant(stringValue(text[0][1 : len(text[0])-1])), true
	} else if digits := p.take(numeral); digits != nil {
		return constant(numberValue(parseNumber(digits[0]))), true
	} else if call := leadingCall.FindStringSubmatch(p.rest); call != nil && nodeTypes[call[1]] == nil {
		p.skip(len(call[0]))
		return once(p.call(call[1])), true
	} else if p.accept("$") {
		p.fail("there are no variables")
	} else if p.accept(`"`) || p.accept("'") {
		p.fail("a quote is not closed")
	}
	return term{}, false
}

// call reads what follows the opening parenthesis.
func (p *parser) call(name string) term {
	f, known := functions[name]
	if !known {
		p.fail("XPath 1.0 has no function %s", name)
	}
	var args []term
	for more := !strings.HasPrefix(p.rest, ")"); more; more = p.accept(",") {
		args = append(args, p.expression(0))
	}
	p.expect(")")

	parameters := strings.TrimRight(f.parameters, "?.*")
	last := f.parameters[len(parameters):]
	if last == "." && len(args) == 0 {
		args = append(args, contextNode)
	}
	if len(args) < len(parameters)-len(last) || len(args) > len(parameters) && last != "*" {
		p.fail("%s() has the wrong number of arguments", name)
		return term{}
	}
	reads := f.reads
	for i, arg := range args {
		switch reads |= arg.reads; parameters[min(i, len(parameters)-1)] {
		case 'n':
			p.nodes(arg, name+"()")
		case 'b':
			args[i] = asBoolean(arg)
		case 'r':
			args[i] = p.pattern(arg)
		}
	}
	return term{kind: f.result, reads: reads, evaluate: func(c context) Value {
		values := make([]Value, len(args))
		for i, arg := range args {
			values[i] = arg.evaluate(c)
		}
		return f.call(c, values)
	}}
}

// pattern compiles a regular expression, which may not depend on the record.
func (p *parser) pattern(t term) term {
	if t.literal == nil {
		p.fail("a pattern must be written in quotes")
		return t
	}
	compiled, err := regexp.Compile(t.literal.String())
	if err != nil {
		p.fail("%w", err)
	}
	return constant(Value{pattern: compiled})
}

var nodeTypes = map[string]func(Node) bool{
	"node": anyNode, "text": isA[*etree.CharData], "comment": isA[*etree.Comment], "processing-instruction": isA[*etree.ProcInst],
}

func (p *parser) step() *step {
	if p.accept("..") {
		return newStep("parent", anyNode)
	} else if p.accept(".") {
		return newStep("self", anyNode)
	}
	axis := "child"
	if p.accept("@") {
		axis = "attribute"
	} else if named := p.take(leadingAxis); named != nil {
		if axis = named[1]; axes[axis] == nil {
			p.fail("there is no axis %s", axis)
		}
	}
	s := p.nodeTest(axis)
	for p.accept("[") {
		s.addPredicate(p.predicate())
	}
	return s
}

func (p *parser) nodeTest(axis string) *step {
	if call := leadingCall.FindStringSubmatch(p.rest); call != nil && nodeTypes[call[1]] != nil {
		p.skip(len(call[0]))
		defer p.expect(")")
		isType := nodeTypes[call[1]]
		if call[1] == "processing-instruction" {
			if target := p.take(literal); target != nil {
				return newStep(axis, func(n Node) bool { return isType(n) && n.local() == target[0][1:len(target[0])-1] })
			}
		}
		return newStep(axis, isType)
	}
	name := p.take(leadingTest)
	if name == nil {
		p.unexpected("a name")
		return newStep(axis, anyNode)
	}
	if name[1] != "" && !slices.Contains(iso.UsualPrefixes(), name[1]) {
		p.fail(`the prefix %s is not known; for other namespaces write *[local-name() = "NAME"]`, name[1])
	}
	return nameStep(axis, name[1], name[2])
}
