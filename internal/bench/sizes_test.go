//go:build bench

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
)

// A household is a home that has been lived in, with its gateway running.
type household struct {
	*testkit.Home
	gateway *client.Gateway
	server  family
}

// settle fills a home with times a few months' use. At ten, the documents and lists are as full as they can be.
func settle(t *testing.T, times int) household {
	home := testkit.NewHome(t, append(testkit.NoSoundCard(t), standin.Start(t, standin.Options{Dialect: standin.Audio}).Env()...)...)
	talker, now := newTalker(), time.Now()
	write := func(name string, content []byte) {
		must(t, safefile.Create(filepath.Join(home.Dir, "data", name), content))
	}
	lines := func(count int, line func(n int) string) (content []byte) {
		for n := range count * times {
			content = append(content, line(n)+"\n"...)
		}
		return content
	}
	at := func(n int) string { return now.Add(-time.Duration(n) * time.Minute).UTC().Format(time.RFC3339) }
	for n := range 100 * times {
		talker.store(t, home, fmt.Sprint("c", n), 20, now.Add(-time.Duration(n+1)*time.Hour))
	}
	talker.store(t, home, "long", 500*times, now.Add(-24*time.Hour))
	for n := range 30 * times {
		write("memory/"+now.AddDate(0, 0, -n).Format(time.DateOnly)+".md", []byte("- "+talker.sentence(100, false)+"\n"))
	}
	facts := fullMemory()
	facts = facts[:bytes.LastIndexByte(facts[:790*times], '\n')+1]
	write("MEMORY.md", facts)
	write("memory-history.jsonl", append([]byte(`{"version":1,"edition":"first"}`+"\n"), lines(300, func(n int) string { return changeOf(facts, n) })...))
	write("tasks.json", taskFile(slices.Concat(finished(1000*times), reminders(100*times, now.Add(time.Hour)))))
	write("usage.jsonl", lines(10_000, func(n int) string {
		return fmt.Sprintf(`{"at":%q,"role":"voice","provider":"dashscope","model":"m%d","inputTokens":%d,"outputTokens":90}`, at(n), n%3, n%4000)
	}))
	write("logs/tui.log", lines(5000, func(n int) string {
		return fmt.Sprintf(`{"time":%q,"level":"info","event":"turn.done","component":"tui","pid":1,"turnId":"turn_%d"}`, at(5000*times-n), n)
	}))
	for list := range 2 * times {
		home.Run(slices.Concat([]string{"notes", "add", fmt.Sprint("list", list)}, strings.Fields(string(lines(9, func(n int) string { return fmt.Sprint("item", n) }))))...)
	}
	h := household{Home: home, gateway: launch(t, home)}
	var health api.Health
	must(t, json.Unmarshal([]byte(home.Run("gateway", "status", "--json")), &health))
	h.server = family{health.PID}
	return h
}

// changeOf is the nth record of a history that adds one line to a document, and takes it out again.
func changeOf(document []byte, n int) string {
	const line = "- I am out\n"
	end, text, after := len(document), line, append(slices.Clone(document), line...)
	if n%2 == 1 {
		end, text, after = len(after), "", document
	}
	return fmt.Sprintf(`{"kind":"change","id":%d,"at":1,"file":"MEMORY.md","document":"memory","author":"you","edits":[{"start":%d,"end":%d,"text":%q}],"crc32":"%08x"}`,
		n+1, len(document), end, text, crc32.ChecksumIEEE(after))
}

// TestTenTimesTheSize gives the CPU time of the client and the gateway together, which a busy machine changes little.
func TestTenTimesTheSize(t *testing.T) {
	homes := []household{settle(t, 1), settle(t, 10)}
	time.Sleep(2 * time.Second) // a file that has just changed is read again at each search
	measure := func(name string, work func(household) (clientCPU time.Duration)) {
		var least []float64
		for _, h := range homes {
			var costs series
			for range trials(3) {
				var spent time.Duration
				served := h.server.effortOf(func() { spent = work(h) })
				costs = append(costs, spent+served.onCPU)
			}
			least = append(least, milliseconds(slices.Min(costs)))
		}
		report(name, "usual %6.1f ms   ten times %6.1f ms of CPU", least[0], least[1])
	}
	for commands := range strings.SplitSeq("memory show,memory log,memory search item7,memory add tea;memory undo,notes list,notes add list0 tea;notes remove list0 tea,"+
		"conversations list,conversations search the,conversations show long,conversations export long,tasks list,tasks list --active,tasks list --all --json,tasks show 7,"+
		"schedule list,config export,config export all.json --force;config import all.json --yes,usage,logs,doctor,status", ",") {
		measure(commands, func(h household) (spent time.Duration) {
			for args := range strings.SplitSeq(commands, ";") {
				cmd := h.Command(strings.Fields(args)...)
				if out, err := cmd.CombinedOutput(); err != nil && args != "doctor" { // which misses a sound card
					t.Errorf("%s: %v: %.200s", args, err, out)
				}
				spent += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			return spent
		})
	}
	for path := range strings.FieldsSeq("health tasks timeline schedules memory memory/changes conversations conversations/long recall?q=the") {
		measure("GET /api/"+path, func(h household) time.Duration {
			reply, err := h.gateway.Open(t.Context(), http.MethodGet, "/api/"+path, nil)
			must(t, err)
			defer reply.Close()
			_, err = io.Copy(io.Discard, reply)
			must(t, err)
			return 0
		})
	}
	for _, view := range []struct{ name, keys, shows string }{{"open a long conversation", "", ready}, {"and then Tasks", "\t", " 1 of "}, {"and then Memory", "\t\t", "MEMORY.md"}} {
		measure("TUI: "+view.name, func(h household) time.Duration {
			tui := h.Command("--session", "long")
			screen := testkit.StartTerminal(t, tui)
			screen.WaitFor(ready)
			for _, key := range view.keys {
				screen.Type(string(key))
				time.Sleep(rest / 5)
			}
			screen.WaitFor(view.shows)
			screen.Signal(os.Interrupt)
			screen.Wait()
			return tui.ProcessState.UserTime() + tui.ProcessState.SystemTime()
		})
	}
}
