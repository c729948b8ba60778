package lang

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what the catalog lacks, marked "+untranslated+", and drop what is unused")

const (
	catalogFile  = "../../assets/text/messages/zh.json"
	untranslated = "TRANSLATE"
)

func readCatalog(t *testing.T) (formats map[string]string) {
	t.Helper()
	if err := json.Unmarshal(read(t, catalogFile), &formats); err != nil {
		t.Fatal(err)
	}
	return formats
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// shown is all that may be shown: the source's strings, the summaries of the sets of models, and what testdata lists.
func shown(t *testing.T) []phrase {
	found := phrases(t)
	for _, summary := range regexp.MustCompile(`"summary": "(.*)"`).FindAllSubmatch(read(t, "../../assets/models.json"), -1) {
		found = append(found, phrase{text: string(summary[1]), file: "assets/models.json", needed: true})
	}
	for line := range strings.Lines(string(read(t, "testdata/assembled.txt"))) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			found = append(found, phrase{text: line, file: "testdata/assembled.txt", needed: true})
		}
	}
	return found
}

func TestTheCatalogMatchesTheSource(t *testing.T) {
	formats, wanted := readCatalog(t), map[string]string{}
	for _, p := range shown(t) {
		translation, listed := formats[p.text]
		if !listed && p.needed {
			translation, listed = untranslated, true
		}
		if _, seen := wanted[p.text]; translation == untranslated && !seen {
			t.Errorf(`%s: %q needs a translation, or "" if no user reads it`, p.file, p.text)
		}
		if p.among && strings.Contains(translation, "%[") {
			t.Errorf("%s: %q is one line of a format, so its translation must keep the order of its verbs", p.file, p.text)
		}
		if listed {
			wanted[p.text] = translation
		}
	}
	if *update {
		var content bytes.Buffer
		encoder := json.NewEncoder(&content)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		_ = encoder.Encode(wanted) // strings always encode
		if err := os.WriteFile(catalogFile, content.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for english := range formats {
		if _, used := wanted[english]; !used {
			t.Errorf("%q is no longer in the source: run `go test ./internal/lang -update`", english)
		}
	}
}

func TestTranslationsKeepTheirVerbsAndCommands(t *testing.T) {
	kinds := func(format string) map[int]byte {
		_, verbs := parse(format)
		byArg := map[int]byte{}
		for _, v := range verbs {
			if byArg[v.arg] = v.letter; strings.Contains("svw", string(v.letter)) {
				byArg[v.arg] = 's'
			}
		}
		return byArg
	}
	// The first quoted word of a flag's help names its value, so even the order matters.
	quoted := func(format string) []string { return regexp.MustCompile("`[^`]*`").FindAllString(format, -1) }
	for english, translation := range readCatalog(t) {
		if translation == "" || translation == untranslated {
			continue
		}
		if !maps.Equal(kinds(english), kinds(translation)) || strings.Contains(translation, "%w") {
			t.Errorf("the verbs of %q differ from those of %q; write %%v for %%w", translation, english)
		}
		if !slices.Equal(quoted(english), quoted(translation)) {
			t.Errorf("%q does not quote what %q does", translation, english)
		}
	}
}

// No format may be taken for another's, however alike they begin.
func TestEachFormatIsRecognisedOncePrinted(t *testing.T) {
	c := load()
	for _, p := range c.patterns() {
		if !p.telling() || len(p.verbs) == 0 {
			continue
		}
		// Where verbs touch, there is no telling which printed what.
		if slices.Contains(p.literals[1:len(p.verbs)], "") {
			continue
		}
		line, args := p.literals[0], map[int]string{}
		for i, v := range p.verbs {
			args[v.arg] = cmp.Or(map[byte]string{'d': "7", 'q': `"x"`}[v.letter], "SOME_NAME")
			line += args[v.arg] + p.literals[i+1]
		}
		if got, want := c.translate(line, 0), c.fill(c.formats[p.english], args, 0); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}
