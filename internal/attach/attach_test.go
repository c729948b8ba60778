package attach

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/api"
)

// folder makes the current directory one that holds files of these sizes.
func folder(t *testing.T, sizes map[string]int) string {
	dir := t.TempDir()
	t.Chdir(dir)
	for name, size := range sizes {
		_ = os.MkdirAll(filepath.Dir(name), 0o700)
		if err := os.WriteFile(name, []byte(strings.Repeat("x", size)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestMentionedFilesTravelWhole(t *testing.T) {
	folder(t, map[string]int{"a.txt": 3, "src/my notes.md": 5})
	parts, rest, err := Read(`Ask @someone at me@a.txt about @types/node, @a.txt. 看看@"src/my notes.md" and @./a.txt`)
	if err != nil || rest != "Ask @someone at me@a.txt about @types/node, . 看看 and" {
		t.Fatalf("left %q, %v", rest, err)
	}
	_, files, err := Unpack(parts)
	if err != nil || len(files) != 2 || files[0].Name != "a.txt" || files[1].Name != "my notes.md" || string(files[1].Data) != "xxxxx" || files[1].MIME != "text/plain" {
		t.Errorf("got %+v, %v", files, err)
	}
}

func TestWhatCannotBeAttachedIsNamed(t *testing.T) {
	folder(t, map[string]int{"big": MaxFileBytes + 1, "one": 7 << 20, "two": 7 << 20, "dir/file": 1})
	for text, want := range map[string]string{
		"@big":       "big is over the limit of 8 MiB",
		"@one @two":  "with two, the files are over the limit of 12 MiB",
		"@./missing": "cannot attach ./missing",
		"@./dir":     "not a file",
		"@/dev/zero": "not a file",
	} {
		if _, _, err := Read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
	for want, parts := range map[string][]api.Part{
		"at most 16":        make([]api.Part, 17),
		"data or http(s)":   {{Type: "file", URL: "file:///etc/hosts"}},
		"its own MIME type": {{Type: "file", MIME: "image/png", URL: DataURL("text/plain", nil)}},
		"over the limit":    {File{Name: "a", Data: make([]byte, MaxFileBytes+1)}.Part()},
	} {
		if _, _, err := Unpack(parts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestDroppedFilesBecomeMentions(t *testing.T) {
	dir := folder(t, map[string]int{"a b.png": 1, "c": 1})
	spaced := `@"` + dir + `/a b.png" `
	for paste, want := range map[string]string{
		dir + "/a b.png":                   spaced,
		"'" + dir + "/a b.png' ":           spaced,
		"file://" + dir + "/a%20b.png\n":   spaced,
		dir + `/a\ b.png ` + dir + "/c":    spaced + "@" + dir + "/c ",
		"c":                                "c",
		"see " + dir + "/c, it's not much": "see " + dir + "/c, it's not much",
	} {
		if got := Pasted(paste); got != want {
			t.Errorf("%q became %q", paste, got)
		}
	}
}

func TestCompletion(t *testing.T) {
	folder(t, map[string]int{".hidden": 1, "README.md": 1, "src/main.go": 1})
	for prefix, want := range map[string][]string{"": {"README.md", "src/"}, "re": {"README.md"}, "src/": {"src/main.go"}, ".h": {".hidden"}, "no/": nil} {
		if got := Complete(prefix, 10); !slices.Equal(got, want) {
			t.Errorf("%q gives %q", prefix, got)
		}
	}
}
