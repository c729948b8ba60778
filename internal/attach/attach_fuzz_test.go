package attach

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

func FuzzADroppedFileIsAttachedWhateverItsName(f *testing.F) {
	for _, name := range []string{"notes.txt", "my 报告，final (2).md", "it's@home."} {
		f.Add(name, []byte("content"))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, name string, content []byte) {
		path := filepath.Join(dir, "f"+name)
		if strings.Contains(name, "/") || os.WriteFile(path, content, 0o600) != nil {
			return
		}
		defer os.Remove(path)
		typed := Pasted(path)
		if typed == path {
			return // it stays a paste
		}
		parts, rest, err := Read("See " + typed + "please")
		if err != nil || len(parts) != 1 || rest != "See  please" {
			t.Fatalf("%q gave %d parts and %q (%v)", typed, len(parts), rest, err)
		}
		if _, files, err := Unpack(parts); err != nil || !bytes.Equal(files[0].Data, content) {
			t.Errorf("it arrived as %+v (%v)", files, err)
		}
	})
}

func FuzzAPartIsContentOrAWebLink(f *testing.F) {
	f.Add("a\x1b[2J.txt", "text/plain", "data:text/plain;charset=utf-8;base64,aGk=")
	f.Add("", "image/png", "https://example.org/a%1b.png")
	f.Fuzz(func(t *testing.T, name, mime, address string) {
		_, files, err := Unpack([]api.Part{{Type: "file", Filename: name, MIME: mime, URL: address}})
		if err != nil {
			return
		}
		if file := files[0]; file.Name != plain.Text(file.Name) || file.Link != "" && !strings.HasPrefix(strings.ToLower(file.Link), "http") {
			t.Errorf("got %+v", file)
		}
	})
}
