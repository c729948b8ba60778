package toolfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"qwenaudio/session/tools/external/toolfile"
)

func FuzzAddingAServerLeavesTheOthers(f *testing.F) {
	f.Add("{\r\n\t\"version\": 1, \"servers\": {\"a.b\": {\"enabled\": true, \"url\": \"https://example.org/${X}\", \"tools\": {\"t\": {\"enabled\": true}}}}}")
	f.Add(`{"version":1,"servers":{"s":{"transport":{"type":"stdio","command":"c","args":["${A}"],"env":{"K":"v"}}}}}`)
	file := toolfile.File{Kind: toolfile.MCP, Path: filepath.Join(f.TempDir(), "mcp.json")}
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(file.Path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		before, _ := file.Read()
		for _, server := range before {
			_, _, _ = server.Resolve(map[string]string{"A": "${A}"})
		}
		if err := file.Add("added", toolfile.Endpoint{Command: "true"}); err != nil {
			if left, _ := os.ReadFile(file.Path); string(left) != text {
				t.Errorf("a refused file became %q", left)
			}
			return
		}
		after, err := file.Read()
		others := slices.DeleteFunc(slices.Clone(after), func(s toolfile.Server) bool { return s.Name == "added" })
		if err != nil || len(after) != len(before)+1 || !slices.EqualFunc(before, others, sameServer) {
			t.Errorf("%+v became %+v (%v)", before, after, err)
		}
	})
}

func sameServer(a, b toolfile.Server) bool {
	return fmt.Sprint(a.Name, a.Enabled, a.Endpoint, a.Tools) == fmt.Sprint(b.Name, b.Enabled, b.Endpoint, b.Tools)
}
