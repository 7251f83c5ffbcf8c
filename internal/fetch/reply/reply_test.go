package reply

import (
	"fmt"
	"strings"
	"testing"
)

func TestDescribe(t *testing.T) {
	for body, want := range map[string]string{
		"\uFEFF \n":     "an empty reply",
		"Not\n  found":  `text saying "Not found"`,
		"<html></html>": "an HTML page",
		`<?xml version="1.0"?><!-- c --><HTML><title>A &amp; B</title>`:         `an HTML page saying "A & B"`,
		"<html><title>Error</title><b>Message</b> ISO is off</p>":               `an HTML page saying "ISO is off"`,
		`{"message": "No", "description": "such id"}`:                           `an error saying "No such id"`,
		"<ServiceExceptionReport><E> Bad </E></ServiceExceptionReport>":         `an exception report saying "Bad"`,
		`<ExceptionReport><E exceptionCode="C" locator="l"/></ExceptionReport>`: `an exception report saying "C l"`,
		"<error><message>Denied</message></error>":                              `XML with the root <error> saying "Denied"`,
		`<p:a xmlns:p="u"><cut`:                                                 "XML with the root <p:a>",
		strings.Repeat("x", 400):                                                `text saying "` + strings.Repeat("x", 300) + `"`,
	} {
		if got := Describe([]byte(body)); got != want {
			t.Errorf("%.40q: got %s, want %s", body, got, want)
		}
	}
}

func TestParse(t *testing.T) {
	for body, want := range map[string]string{
		`<p:list xmlns:p="u"><p:name> é </p:name></p:list>`:                         "é",
		"\uFEFF<?xml version='1.0'?><!-- c --><list><name>é</name></list>":          "é",
		"<?xml version='1.0' encoding='ISO-8859-1'?><list><name>\xE9</name></list>": "é",
		"<other/>":   "got XML with the root <other> instead of a list",
		"<html><br>": "got an HTML page instead of a list",
		"<list>":     "the XML is cut off (unexpected EOF)",
	} {
		root, err := Parse([]byte(body), "a list", "list")
		got := fmt.Sprint(err)
		if err == nil {
			got = Text(root, "name")
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", body, got, want)
		}
	}
}
