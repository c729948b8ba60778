package config

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/settings.md")

func TestTheDocsListEverySetting(t *testing.T) {
	const page, marker = "../docs/settings.md", "<!-- The rest is written by `go test ./config -update`. -->\n"
	content, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(content), marker)
	var want strings.Builder
	want.WriteString(intro + marker)
	for _, section := range Sections {
		fmt.Fprintf(&want, "\n## %s\n\n| Name | Default | Meaning |\n|---|---|---|\n", section.Title)
		for _, setting := range section.Settings {
			names := "`" + strings.Join(append([]string{setting.Name}, setting.Aliases...), "`, `") + "`"
			fmt.Fprintf(&want, "| %s | %s | %s |\n", names, cmp.Or(setting.Default, "none"), setting.Help)
		}
	}
	if *update {
		write(t, page, want.String())
	} else if want.String() != string(content) {
		t.Error("docs/settings.md is out of date: run `go test ./config -update`")
	}
}
