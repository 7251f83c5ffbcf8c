package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const referencePath = "../../docs/cli.md"

// Everything in the reference after this line comes from the commands themselves.
const generatedMark = "<!-- Below is generated: UPDATE_DOCS=1 go test ./cmd/harvest -run Reference -->\n"

func TestTheReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	written, generated, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), generatedMark)
	if want := reference(); os.Getenv("UPDATE_DOCS") != "" {
		err = os.WriteFile(referencePath, []byte(written+generatedMark+want), 0o666)
	} else if generated != want {
		err = fmt.Errorf("docs/cli.md is stale; see its line %s", generatedMark)
	}
	if err != nil {
		t.Error(err)
	}
}

// reference lists the commands, and then each flag once with the commands that have it.
func reference() string {
	var out strings.Builder
	var rows []flagHelp
	commandsOf := map[flagHelp][]string{}
	cell := strings.NewReplacer("|", `\|`).Replace

	out.WriteString("\n## Commands\n\n| Command | What it does |\n|---|---|\n")
	for command, name := range allCommands(newApp(newConsole(nil, nil, nil)).Commands) {
		if len(command.Subcommands) == 0 {
			fmt.Fprintf(&out, "| `%s` | %s |\n", cell(strings.TrimSpace("harvest "+name+" "+command.ArgsUsage)), command.Usage)
		}
		for _, f := range command.Flags {
			r, _ := helpOf(f)
			if commandsOf[r] == nil {
				rows = append(rows, r)
			}
			commandsOf[r] = append(commandsOf[r], name)
		}
	}

	shorten := strings.NewReplacer("thredds, geonetwork, csw, waf, urls", "sources", "publish csw, publish geonetwork", "publish").Replace
	for len(rows) > 0 {
		group := rows[0].group
		fmt.Fprintf(&out, "\n## %s\n\n| Flag | Meaning | Commands |\n|---|---|---|\n", group)
		rows = slices.DeleteFunc(rows, func(r flagHelp) bool {
			if r.group == group {
				fmt.Fprintf(&out, "| `%s` | %s | %s |\n", cell(r.synopsis), cell(r.description), shorten(strings.Join(commandsOf[r], ", ")))
			}
			return r.group == group
		})
	}
	return out.String()
}
