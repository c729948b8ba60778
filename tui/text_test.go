package tui

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"qwenaudio/assets"
	"qwenaudio/tui/keys"
)

func TestBothLanguagesSayEverything(t *testing.T) {
	blanks := regexp.MustCompile(`%[.\d]*[a-z]|\{key\}`)
	var compare func(path string, en, zh reflect.Value)
	compare = func(path string, en, zh reflect.Value) {
		switch {
		case !zh.IsValid() || en.IsZero() || zh.IsZero():
			t.Errorf("%s is missing", path)
		case en.Kind() == reflect.Interface:
			compare(path, en.Elem(), zh.Elem())
		case en.Kind() == reflect.Struct:
			for i := range en.NumField() {
				compare(path+"."+en.Type().Field(i).Name, en.Field(i), zh.Field(i))
			}
		case en.Kind() == reflect.Map:
			for _, key := range en.MapKeys() {
				compare(path+"."+key.String(), en.MapIndex(key), zh.MapIndex(key))
			}
		case !slices.Equal(blanks.FindAllString(en.String(), -1), blanks.FindAllString(zh.String(), -1)):
			t.Errorf("%s has different blanks: %q and %q", path, en, zh)
		}
	}
	compare("text", reflect.ValueOf(*assets.TextFor("en")), reflect.ValueOf(*assets.TextFor("zh_CN.UTF-8")))
	for _, part := range []string{"settings", "firstrun", "home", "talk", "remote", "frame", "approve", "tasks", "memory", "history"} {
		compare(part, reflect.ValueOf(*assets.Words[map[string]any](part, "en")), reflect.ValueOf(*assets.Words[map[string]any](part, "zh")))
	}
}

func TestTheManualListsEveryKeyAndCommand(t *testing.T) {
	const path = "../docs/tui.md"
	text := assets.TextFor("en")
	code := func(words []string) string { return "`" + strings.Join(words, "` `") + "`" }
	var keyRows, commandRows strings.Builder
	frame := assets.Words[words]("frame", "en")
	maps.Copy(text.Actions, frame.Actions)
	for _, group := range keys.Defaults() {
		for _, b := range group.Bindings {
			fmt.Fprintf(&keyRows, "| %s | %s | %s | `%s` |\n", frame.Scopes[group.Scope], code(b.Keys), text.Actions[string(b.Action)], b.Action)
		}
	}
	for _, c := range keys.Commands() {
		fmt.Fprintf(&commandRows, "| %s | %s |\n", code(c.Words()), text.Commands[c.Name])
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	manual := string(content)
	for head, rows := range map[string]string{
		"| Where | Keys | What they do | Action |\n|---|---|---|---|\n": keyRows.String(),
		"| Command | What it does |\n|---|---|\n":                       commandRows.String(),
	} {
		before, rest, found := strings.Cut(manual, head)
		if !found || strings.Contains(rows, "|  |") {
			t.Fatalf("a table or a description is missing:\n%s%s", head, rows)
		}
		_, after, _ := strings.Cut(rest, "\n\n")
		manual = before + head + rows + "\n" + after
	}
	checkFile(t, path, manual)
}
