package toolfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"qwenaudio/session/tools/external/toolfile"
)

func saved(t *testing.T, content string) toolfile.File {
	file := toolfile.File{Kind: toolfile.MCP, Path: filepath.Join(t.TempDir(), "mcp.json")}
	must(t, os.WriteFile(file.Path, []byte(content), 0o644))
	return file
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func first(t *testing.T, file toolfile.File) toolfile.Server {
	t.Helper()
	servers, err := file.Read()
	must(t, err)
	return servers[0]
}

func only(t *testing.T, entry string) toolfile.Server {
	return first(t, saved(t, `{"version":1,"servers":{"s":{`+entry+`}}}`))
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOnlyAClearMarkSparesTheQuestion(t *testing.T) {
	for marks, asks := range map[string]bool{
		``: true, `"readOnly":false`: true, `"approval":"none"`: true, `"readOnly":false,"approval":"none"`: true,
		`"readOnly":true,"approval":"required"`: true, `"readOnly":false,"x-readOnly":true`: true,
		`"readOnly":true`: false, `"readOnly":true,"approval":"none"`: false, `"x-readOnly":true`: false,
	} {
		if only(t, `"command":"c","tools":{"t":{`+marks+`}}`).Policy("t").Asks() != asks {
			t.Errorf("{%s} should ask: %v", marks, asks)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for entry, want := range map[string]string{
		``:                           `either a "url" or a "command"`,
		`"url":"u","command":"c"`:    `either a "url" or a "command"`,
		`"url":"u","transport":{}`:   "not both",
		`"transport":{"type":"sse"}`: `"streamable-http"`,
		`"command":"c","args":"-y"`:  `"args" must hold a list`,
		`"command":"c","tools":{"t":{"enabled":true,"timeoutMs":5}}`: `t: "timeoutMs" must be from 100 to 30000`,
		`"command":"c","tools":{"t":{"readOnly":"true"}}`:            `"readOnly" must hold true or false`,
		`"url":"http://example.com"`:                                 "must use https",
		`"url":"https://me:pw@example.com"`:                          "no user name",
		`"url":"https://example.com","headers":{"Host":"a"}`:         "cannot be set",
		`"url":"https://example.com","headers":{"a":"${BROKEN}"}`:    "line break",
		`"command":"c","args":["--key=${EMPTY}"]`:                    "EMPTY is not set",
	} {
		server := only(t, entry)
		err := server.Problem
		if err == nil {
			_, _, err = server.Resolve(map[string]string{"BROKEN": "a\nb", "EMPTY": ""})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("{%s}: got %v, want %q", entry, err, want)
		}
	}
}

func TestSecretsAreToldFromPaths(t *testing.T) {
	dir := t.TempDir()
	endpoint, secrets, err := only(t, `"command":"c","args":["${DIR}/notes","${DB}","--api-key","first-secret","--token=second-secret","${small}","pg://me:fourth-secret@db"],
		"env":{"GH_TOKEN":"third\"secret","MODE":"production"}`).Resolve(map[string]string{"DIR": dir, "DB": "pg://a:b@c/${DIR}"})
	must(t, err)
	got := secrets.Hide(fmt.Sprintf(`%v %v third\"secret`, endpoint.Args, endpoint.Env))
	if want := "[" + dir + "/notes [hidden] --api-key [hidden] --token=[hidden] ${small} pg://me:[hidden]@db] map[GH_TOKEN:[hidden] MODE:production] [hidden]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAnEditKeepsTheFileAndItsDialect(t *testing.T) {
	const head = "\ufeff{ \"$schema\": \"a&b\", \"big\": 1e400, \"version\": 1,\r\n  \"servers\": { \"s\": { \"enabled\": true, \"url\": \"${URL}\", \"tools\": {\r\n    "
	const tail = "} } } }\r\n"
	file := saved(t, head+`"old": { "enabled": true, "note": 1 }`+tail)
	link := toolfile.File{Kind: toolfile.MCP, Path: filepath.Join(t.TempDir(), "link.json")}
	must(t, os.Symlink(file.Path, link.Path))
	must(t, first(t, link).Enable([]string{"a.b/c:*"}, true))
	must(t, first(t, link).Enable([]string{"7"}, false))
	must(t, first(t, link).Disable([]string{"old"}))
	wantContent(t, file.Path, head+`"old": { "enabled": false, "note": 1 },"a.b/c:*":{"enabled":true,"x-readOnly":true},"7":{"enabled":true}`+tail)

	file = saved(t, head+`"old": {"enabled": true, "readOnly": false, "approval": "required"}`+tail)
	must(t, first(t, file).Enable([]string{"old"}, true))
	must(t, first(t, file).Enable([]string{"new"}, false))
	wantContent(t, file.Path, head+`"old": {"enabled": true, "readOnly": true},"new":{"enabled":true,"readOnly":false,"approval":"required"}`+tail)
}

func TestAFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		`{"version":2}`:                           `"version": 1`,
		"{\n// mine\n}":                           "line 2",
		`{"version":1,"servers":{"new_1":{}}}`:    "the same as",
		`[]`:                                      "must be a JSON object",
		`{"mcpServers":{}}`:                       "another program's format",
		`{"version":1,"servers":{"new-1":{}}}`:    "already has",
		`{"version":1,"servers":{},"servers":{}}`: "twice",
	} {
		file := saved(t, content)
		if err := file.Add("new-1", toolfile.Endpoint{Command: "c"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
		wantContent(t, file.Path, content)
	}
}

func TestEditsAtOnceLoseNothing(t *testing.T) {
	file := toolfile.File{Kind: toolfile.OpenAPI, Path: filepath.Join(t.TempDir(), "new", "openapi.json")}
	var edits sync.WaitGroup
	for i := range 8 {
		edits.Go(func() {
			if err := file.Add(fmt.Sprint("api", i), toolfile.Endpoint{Document: "d"}); err != nil {
				t.Error(err)
			}
		})
	}
	edits.Wait()
	if servers, err := file.Read(); len(servers) != 8 || file.Add("ninth", toolfile.Endpoint{Document: "d"}) == nil {
		t.Errorf("%d servers, %v", len(servers), err)
	}
}
