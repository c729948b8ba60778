//go:build linux && bench

package chaos

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/standin"
)

// A limit is a row of docs/limits.md that a command can meet.
type limit struct {
	name string
	// most is the greatest size that passes, and far is well over it.
	most, far int
	refusal   string
	try       func(m *machine, size int) *exec.Cmd
}

func letters(count int) string { return strings.Repeat("a b c d e ", count/10+1)[:count-1] + "z" }

func (m *machine) write(name, content string) string {
	path := filepath.Join(m.home.Dir, name)
	must(m.T, os.MkdirAll(filepath.Dir(path), 0o700))
	must(m.T, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// padded is content with line feeds up to size, or for a very large one a hole.
func (m *machine) padded(name, content string, size int) string {
	path := m.write(name, content+strings.Repeat("\n", max(0, min(size, 16<<20)-len(content))))
	must(m.T, os.Truncate(path, int64(size)))
	return path
}

func (m *machine) piping(input string, args ...string) *exec.Cmd {
	cmd := m.home.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	return cmd
}

func each(count int, format string) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprintf(format, i))
	}
	return all
}

func words(args ...string) func(*machine, int) *exec.Cmd {
	return func(m *machine, size int) *exec.Cmd { return m.home.Command(append(args, letters(size))...) }
}

func piped(args ...string) func(*machine, int) *exec.Cmd {
	return func(m *machine, size int) *exec.Cmd { return m.piping(letters(size), args...) }
}

func file(name, content string, args ...string) func(*machine, int) *exec.Cmd {
	return func(m *machine, size int) *exec.Cmd {
		m.padded(name, content, size)
		return m.home.Command(args...)
	}
}

func messageLimits() []limit {
	return []limit{
		{"a message", 100_000, 50e6, "100000 characters", piped("ask")},
		{"an objective", 100_000, 50e6, "100000 characters", piped("tasks", "add", "-")},
		{"a session id", 80, 100_000, "80 bytes", words("ask", "Hello", "--session")},
		{"an attachment", 8 << 20, 4 << 30, "8 MiB", file("big.txt", "text", "ask", "See @big.txt")},
		{"attachments together", 4 << 20, 8 << 20, "12 MiB", func(m *machine, size int) *exec.Cmd {
			return m.home.Command("ask", "@"+m.padded("a", "text", 8<<20), "@"+m.padded("b", "text", size))
		}},
		{"files in a message", 15, 1000, "16 parts", func(m *machine, count int) *exec.Cmd {
			for _, name := range each(count, "f%d") {
				m.write(name, "text")
			}
			return m.home.Command(append([]string{"ask", "See"}, each(count, "@f%d")...)...)
		}},
		{"a recording", 600, 3600, "600 seconds", func(m *machine, seconds int) *exec.Cmd {
			var wav bytes.Buffer
			second := standin.Tone(time.Second, testkit.SpeechRate)
			must(m.T, audio.WriteWAV(&wav, append(second, make([]int16, (seconds-1)*len(second))...), testkit.SpeechRate))
			return m.piping(wav.String(), "ask", "--audio", "-")
		}},
		{"a model's reply", 200_000, 20e6, "1 MiB", func(m *machine, size int) *exec.Cmd {
			model := scripted.NewLLM(m, scripted.Steps(scripted.Text(each(size/1000, "%04d"+letters(995)+" ")...), scripted.Finish("stop")))
			cmd := m.home.Command("ask", "Hello")
			cmd.Env = append(append(cmd.Env, model.Env()...), "QWEN_AUDIO_REALTIME_PROVIDER=local")
			return cmd
		}},
	}
}

func memoryLimits() []limit {
	return []limit{
		{"MEMORY.md", 7500, 120_000, "8000 characters", words("memory", "add")},
		{"USER.md", 5200, 120_000, "6000 characters", words("memory", "add", "user")},
		{"ASSISTANT.md", 2500, 120_000, "4000 characters", words("memory", "add", "assistant")},
		{"a document's file", 1 << 20, 4 << 30, "limit", file("data/MEMORY.md", "- a", "memory", "show", "memory")},
		{"the lists' file", 16 << 20, 4 << 30, "limit", file("data/frontend-notes.json", `{"version":1}`, "notes", "list")},
		{"an item", 100, 120_000, "100 characters", words("notes", "add", "Shop")},
		{"a list's name", 30, 120_000, "30 characters", func(m *machine, size int) *exec.Cmd { return m.home.Command("notes", "add", letters(size), "milk") }},
		{"items", 100, 50_000, "100 items", func(m *machine, count int) *exec.Cmd {
			return m.home.Command(append([]string{"notes", "add", "Shop"}, each(count, "item %d")...)...)
		}},
		{"a search", 4096, 120_000, "4096 bytes", words("conversations", "search")},
	}
}

func fileLimits() []limit {
	const api = `{"openapi":"3.0.0","paths":{"/x":{"post":{"operationId":"x","requestBody":{"content":{"application/json":{"schema":%s}}}}}}}`
	addAPI := []string{"tools", "add", "shop", "--openapi", "api.json", "--base-url", "http://127.0.0.1:9"}
	return []limit{
		{"config.env", 1 << 20, 4 << 30, "1 MiB", file("data/config.env", "PORT=1", "ask", "Hello")},
		{"a profile", 64 << 10, 4 << 30, "limit", file("data/agents/p.md", "Review.", "tasks", "add", "--agent", "p", "x")},
		{"an export", 4 << 20, 4 << 30, "4 MiB", file("e.json", `{"format":"qwenaudio-settings","version":1,"sections":{"settings":{"PORT":"1"}}}`, "config", "import", "--yes", "e.json")},
		{"an export's depth", 0, 1e6, "depth", func(m *machine, depth int) *exec.Cmd {
			return m.home.Command("config", "import", "--yes", m.write("e.json", `{"format":"qwenaudio-settings","version":1,"sections":`+strings.Repeat("[", depth)+"{}"+strings.Repeat("]", depth)+"}"))
		}},
		{"an OpenAPI document", 4 << 20, 4 << 30, "limit", file("api.json", fmt.Sprintf(api, "{}"), addAPI...)},
		{"an OpenAPI document's depth", 10, 200_000, "depth", func(m *machine, depth int) *exec.Cmd {
			m.write("api.json", fmt.Sprintf(api, strings.Repeat(`{"items":`, depth)+"{}"+strings.Repeat("}", depth)))
			return m.home.Command(addAPI...)
		}},
		{"a tool's arguments", 0, 100e6, "1 MiB", func(m *machine, size int) *exec.Cmd {
			m.write("api.json", fmt.Sprintf(api, "{}"))
			_, _ = m.run(addAPI...)
			return m.piping(`{"body":"`+letters(size+1)+`"}`, "tools", "call", "shop", "x", "-")
		}},
	}
}

func TestLimitsHoldAndRefuseCheaply(t *testing.T) {
	for _, l := range append(append(messageLimits(), memoryLimits()...), fileLimits()...) {
		t.Run(l.name, func(t *testing.T) {
			for _, size := range []int{l.far, l.most} {
				if size == 0 {
					continue
				}
				m := newMachine(t)
				cmd := l.try(m, size)
				_, err := m.try(cmd)
				cost := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				t.Logf("%d: %v of CPU: %.200v", size, cost.Round(time.Millisecond), err)
				if size == l.most && err != nil || size == l.far && (err == nil || !strings.Contains(err.Error(), l.refusal) || len(err.Error()) > 400) {
					t.Errorf("at %d, want it to pass, or to be refused briefly with %q", size, l.refusal)
				}
			}
		})
	}
}
