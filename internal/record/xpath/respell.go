package xpath

import (
	"errors"
	"regexp"
	"strings"
)

// respell says in other words what the library would get wrong in silence.
func respell(source string) (string, error) { return respellPositions(respellWildcards(source)) }

// Literals are matched so that what they hold is left alone.
var (
	prefixWildcard = regexp.MustCompile(`"[^"]*"|'[^']*'|\w+:\*`)
	brackets       = regexp.MustCompile(`"[^"]*"|'[^']*'|\[|\]`)
)

// respellWildcards is for prefix:*, with which the library matches nothing.
func respellWildcards(source string) string {
	return prefixWildcard.ReplaceAllStringFunc(source, func(token string) string {
		if prefix, ok := strings.CutSuffix(token, ":*"); ok && known[prefix] != "" {
			return "*[starts-with(name(), '" + prefix + ":')]"
		}
		return token
	})
}

var (
	// lastStep is empty after a closing parenthesis, where counting across parents is right.
	lastStep   = regexp.MustCompile(`(?:@|[\w-]+\s*::\s*)?(?:[\pL\pN_.:*-]+|(?:node|text|comment)\(\))\s*$`)
	number     = regexp.MustCompile(`^\s*\d+\s*$`)
	positional = regexp.MustCompile(`^\s*\d+\s*$|\b(?:position|last)\s*\(`)

	errPosition = errors.New("this position is not supported: after parentheses, prefix:* or another predicate " +
		"write [N] or [last()], and on an axis other than child write [N] as the first predicate")
)

// respellPositions is for a position after another predicate, as in a[b][1],
// which the library counts across all parents and not within each. It also takes
// position() and last() to be about siblings, whatever the axis.
func respellPositions(source string) (string, error) {
	var spelt, step, earlier string // earlier is the step's predicates so far
	for {
		before, predicate, after, found := cutPredicate(source)
		if !found {
			return spelt + source, nil
		}
		if strings.TrimSpace(before) != "" {
			step, earlier = strings.TrimPrefix(lastStep.FindString(before), "child::"), ""
		}
		isPosition := positional.MatchString(withoutPredicates(predicate))
		predicate, err := respellPositions(predicate)
		if err == nil && isPosition {
			predicate, err = respellPosition(step, earlier, predicate)
		}
		if err != nil {
			return "", err
		}
		spelt, earlier, source = spelt+before+"["+predicate+"]", earlier+"["+predicate+"]", after
		if isPosition {
			earlier = unrepeatable
		}
	}
}

// unrepeatable stands for predicates that mean something else on another axis.
const unrepeatable = "?"

func respellPosition(step, earlier, position string) (string, error) {
	isNumber, isLast := number.MatchString(position), strings.TrimSpace(position) == "last()"
	isChild := step != "" && step[0] != '@' && !strings.Contains(step, "::")
	switch {
	case step == "" && (isNumber || isLast), earlier == "" && (isNumber || isChild):
		return position, nil
	case !isChild, strings.HasPrefix(earlier, unrepeatable):
	case isNumber:
		return "count(preceding-sibling::" + step + earlier + ") + 1 = " + position, nil
	case isLast:
		return "not(following-sibling::" + step + earlier + ")", nil
	}
	return "", errPosition
}

// cutPredicate cuts source around its first pair of square brackets.
func cutPredicate(source string) (before, predicate, after string, found bool) {
	depth, open := 0, 0
	for _, at := range brackets.FindAllStringIndex(source, -1) {
		switch source[at[0]] {
		case '[':
			if depth++; depth == 1 {
				open = at[0]
			}
		case ']':
			if depth--; depth == 0 {
				return source[:open], source[open+1 : at[0]], source[at[1]:], true
			}
		}
	}
	return source, "", "", false
}

func withoutPredicates(source string) string {
	before, _, after, found := cutPredicate(source)
	if !found {
		return source
	}
	return before + withoutPredicates(after)
}
