package external_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/external"
)

// A user has config files, and a gateway's pool that they have joined.
type user struct {
	t     *testing.T
	dir   string
	world external.World
	pool  *external.Pool

	mu   sync.Mutex
	told []api.ToolServer
}

func newUser(t *testing.T, env ...string) *user {
	t.Parallel()
	u := &user{t: t, dir: t.TempDir()}
	u.world = external.World{Environment: map[string]string{"PATH": os.Getenv("PATH")}, Settings: config.Values{
		config.MCPConfig.Name: u.path("mcp.json"), config.OpenAPIConfig.Name: u.path("openapi.json"),
	}}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		u.world.Environment[name] = value
	}
	t.Cleanup(func() { u.pool.Close() })
	return u
}

func (u *user) path(name string) string { return filepath.Join(u.dir, name) }

func (u *user) write(name, format string, args ...any) {
	u.t.Helper()
	if err := os.WriteFile(u.path(name), fmt.Appendf(nil, format, args...), 0o600); err != nil {
		u.t.Fatal(err)
	}
}

// servers saves the entries of mcp.json, and starts a gateway if none runs.
func (u *user) servers(format string, args ...any) {
	u.write("mcp.json", `{"version":1,"servers":{`+format+`}}`, args...)
	if u.pool == nil {
		u.restart()
	}
}

func (u *user) restart() {
	if u.pool != nil {
		u.pool.Close()
	}
	log, err := os.Create(filepath.Join(u.dir, "gateway.log"))
	if err != nil {
		u.t.Fatal(err)
	}
	u.pool = external.NewPool(config.Dirs{Runtime: u.path("runtime")}, slog.New(slog.NewTextHandler(log, nil)))
	u.pool.Join(u.t.Context(), u.world, func(servers []api.ToolServer) {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.told = servers
	})
}

// turn names the tools that a turn would be offered now.
func (u *user) turn() string {
	var names []string
	for _, tool := range u.pool.Tools(u.t.Context(), u.world) {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func (u *user) tool(name string) (tool tools.Tool) {
	u.t.Helper()
	testkit.Eventually(u.t, name, func() bool {
		tool = u.pool.Tools(u.t.Context(), u.world).Find(name)
		return tool.Outside
	})
	return tool
}

func (u *user) call(name, arguments string, want ...string) string {
	u.t.Helper()
	result := u.tool(name).Do(u.t.Context(), tools.NewCall(arguments)).JSON
	for _, part := range want {
		if !strings.Contains(result, part) || !json.Valid([]byte(result)) {
			u.t.Errorf("%s %s gave %.600s, want %s", name, arguments, result, part)
		}
	}
	return result
}

// sees waits to be told of a server's problem; "" is its recovery.
func (u *user) sees(server, problem string) {
	u.t.Helper()
	defer func() {
		if u.t.Failed() {
			u.t.Logf("told %+v", u.told)
		}
	}()
	testkit.Eventually(u.t, server+": "+problem, func() bool {
		u.mu.Lock()
		defer u.mu.Unlock()
		for _, state := range u.told {
			if state.Name == server && strings.Contains(state.Problem, problem) && (problem != "" || state.Problem == "") {
				return true
			}
		}
		return false
	})
}

// keptNowhere checks the log, the catalogs and what the client was told.
func (u *user) keptNowhere(secret string) {
	u.t.Helper()
	u.pool.Close()
	_ = filepath.WalkDir(u.dir, func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), secret) {
			u.t.Errorf("%s holds the secret", path)
		}
		return nil
	})
	if strings.Contains(fmt.Sprint(u.told), secret) {
		u.t.Errorf("the client was told %v", u.told)
	}
}
