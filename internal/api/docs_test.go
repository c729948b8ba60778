package api

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEveryEventAndPathIsPublished(t *testing.T) {
	page, err := os.ReadFile("../../docs/api.md")
	if err != nil {
		t.Fatal(err)
	}
	sources, _ := filepath.Glob("*.go")
	declaration := regexp.MustCompile(`(?m)^(?:\t|const )\w+(?: +Type|Path) += "(.+)"`)
	for _, name := range sources {
		source, _ := os.ReadFile(name)
		for _, match := range declaration.FindAllStringSubmatch(string(source), -1) {
			if !strings.Contains(string(page), match[1]) {
				t.Errorf("docs/api.md does not have %s", match[1])
			}
		}
	}
}
