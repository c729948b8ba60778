//go:build linux && bench

package chaos

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
)

var turns = flag.Int("turns", 2000, "how many turns the soak takes")

const (
	// What is said is kept, to be scrolled and exported, and so are the tasks: a turn may cost this much for good.
	keptPerTurn = 4 << 10
	// These allow for what happens to be going on at the moment of a look.
	spareDescriptors, spareGoroutines = 4, 8
)

// A gauge is what one process has held, at each look.
type gauge struct {
	name                string
	pid                 int
	memory, descriptors []int
	goroutines          int
}

func (g *gauge) look(t *testing.T) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", g.pid))
	must(t, err)
	kilobytes, _ := strconv.Atoi(string(regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(status)[1]))
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", g.pid))
	must(t, err)
	g.memory, g.descriptors = append(g.memory, kilobytes<<10), append(g.descriptors, len(open))
}

// quarters gives the median of each, which the collector's rise and fall hardly moves.
func quarters(looks []int) (medians [4]int) {
	for i := range medians {
		part := slices.Sorted(slices.Values(looks[i*len(looks)/4 : (i+1)*len(looks)/4]))
		medians[i] = part[len(part)/2]
	}
	return medians
}

// Goroutines can be counted only by a crash, so a short run stands for the start of the long one.
func TestSoakStaysFlat(t *testing.T) {
	var early, late []*gauge
	if !t.Run("short", func(t *testing.T) { early = soak(t, 100) }) || !t.Run("long", func(t *testing.T) { late = soak(t, *turns) }) {
		return
	}
	for i, g := range late {
		memory, descriptors := quarters(g.memory), quarters(g.descriptors)
		perTurn := (memory[3] - memory[1]) / (*turns / 2)
		t.Logf("%s, by quarter: %.1f, %.1f, %.1f, %.1f MiB (%d bytes a turn); %v descriptors; %d goroutines after 100 turns, and %d after %d",
			g.name, mib(memory[0]), mib(memory[1]), mib(memory[2]), mib(memory[3]), perTurn, descriptors, early[i].goroutines, g.goroutines, *turns)
		if perTurn > keptPerTurn || descriptors[3] > descriptors[1]+spareDescriptors || g.goroutines > early[i].goroutines+spareGoroutines {
			t.Errorf("the %s grows", g.name)
		}
	}
}

func mib(size int) float64 { return float64(size) / (1 << 20) }

func soak(t *testing.T, count int) []*gauge {
	m := newMachine(t)
	var lastWords bytes.Buffer
	serve := m.home.Command("gateway", "--on-demand")
	serve.Stderr, serve.SysProcAttr = &lastWords, &syscall.SysProcAttr{Setsid: true}
	must(t, serve.Start())
	testkit.Eventually(t, "the gateway", func() bool { _, err := m.run("gateway", "status"); return err == nil })
	m.openTUI()
	gateway, tui := &gauge{name: "gateway", pid: serve.Process.Pid}, &gauge{name: "TUI", pid: m.tui.Process.Pid}
	for turn := range count {
		if m.takeTurn(turn); turn%10 == 0 {
			gateway.look(t)
			tui.look(t)
		}
	}
	m.screen.WaitFor(ready)
	spoken, cut, tasks := len(m.service.Committed()), len(m.service.Frames("response.cancel")), len(m.tasks())
	if t.Logf("%d turns: %d spoken, %d cut off, %d tasks", count, spoken, cut, tasks); min(spoken, cut, tasks) < count/40 {
		t.Error("too few of some kind")
	}

	m.screen.Signal(syscall.SIGABRT)
	m.screen.Wait()
	must(t, serve.Process.Signal(syscall.SIGABRT))
	_ = serve.Wait()
	for g, trace := range map[*gauge]string{gateway: lastWords.String(), tui: m.screen.Output()} {
		if g.goroutines = strings.Count(trace, "created by "); g.goroutines == 0 {
			t.Errorf("the %s left no trace", g.name)
		}
	}
	m.wantNoOrphans()
	return []*gauge{gateway, tui}
}

func (m *machine) takeTurn(turn int) {
	answer := standin.Reply{Text: standin.DefaultReply + " Here is **more**, so that it has the length of a real one.", Length: 100 * time.Millisecond}
	call := func(name, arguments string) {
		m.service.Reply(standin.Reply{Calls: []standin.Call{{Name: name, Arguments: arguments}}})
	}
	switch turn % 20 {
	case 2, 12:
		call("get_current_time", "{}")
	case 4:
		call("notes", `{"action":"add","list":"Errands","items":["milk"]}`)
	case 14:
		call("notes", `{"action":"remove","list":"Errands","items":["milk"]}`)
	case 6:
		call("spawn_thinking", fmt.Sprintf(`{"objective":"[[say Result %d.]]"}`, turn))
	case 8, 16: // the next turn cuts it off
		answer.Text, answer.Length, answer.Paced = answer.Text+strings.Repeat(" And on.", 10), 2*time.Second, true
	case 9, 19:
		words := m.word()
		m.service.Hear(words)
		m.service.Reply(answer)
		m.speak()
		m.awaitAnswer(words)
		return
	}
	m.service.Reply(answer)
	m.converse()
}
