package rules

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

func pointForComma(number string) string { return strings.Replace(number, ",", ".", 1) }

// isNoValue reports whether a number is one that programs write for "none":
// not a number, infinite, or as large as their type allows.
func isNoValue(number string) bool {
	value, _ := strconv.ParseFloat(number, 64) // infinite if out of range, and 0 if malformed
	return math.IsNaN(value) || math.Abs(value) > 1e30
}

// isDecimal reports whether text is an xs:decimal: digits with a sign and a point at most.
func isDecimal(text string) bool {
	whole, fraction, _ := strings.Cut(withoutSign(text), ".")
	return len(whole)+len(fraction) > 0 && isDigits(whole) && isDigits(fraction)
}

func isInteger(text string) bool { return isDecimal(text) && !strings.Contains(text, ".") }

// isDouble reports whether text is an xs:double.
func isDouble(text string) bool {
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		return isDecimal(text[:at]) && isInteger(text[at+1:])
	}
	return isDecimal(text) || text == "INF" || text == "-INF" || text == "NaN"
}

func withoutSign(text string) string {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		return text[1:]
	}
	return text
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
}

// thousands matches a number whose comma may as well group its digits.
var thousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)

// plainNumber rewrites a number with a decimal point and no exponent.
func plainNumber(text string) (plain string, ok bool) {
	value, err := strconv.ParseFloat(pointForComma(text), 64)
	return strconv.FormatFloat(value, 'f', -1, 64), err == nil && !isNoValue(text) && !thousands.MatchString(text)
}
