package job

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

var variable = regexp.MustCompile(`\$\{\w+\}`)

// expand replaces each ${NAME} by that environment variable. escape, if set, is
// also given what follows the variable.
func expand(text string, escape func(value, rest string) string) (string, error) {
	if strings.Contains(variable.ReplaceAllString(text, ""), "${") {
		return "", errors.New("write a variable as ${NAME}, with only letters, digits and _")
	}
	for _, at := range slices.Backward(variable.FindAllStringIndex(text, -1)) {
		name := text[at[0]+len("${") : at[1]-len("}")]
		value := os.Getenv(name)
		if value == "" {
			return "", fmt.Errorf("the environment variable %s is not set", name)
		}
		if escape != nil {
			value = escape(value, text[at[1]:])
		}
		text = text[:at[0]] + value + text[at[1]:]
	}
	return text, nil
}

// escapeCredentials keeps a password with / or @ in it from changing the host.
func escapeCredentials(value, rest string) string {
	if authority, _, _ := strings.Cut(rest, "/"); strings.Contains(authority, "@") {
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	}
	return value
}
