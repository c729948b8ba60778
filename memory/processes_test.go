package memory

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/textfile"
)

// TestMain is a writer, in a process that a test started as one.
func TestMain(m *testing.M) {
	dir := os.Getenv("WRITER_DIR")
	if dir == "" {
		m.Run()
		return
	}
	edits, _ := strconv.Atoi(os.Getenv("WRITER_EDITS"))
	if err := countUp(dir, os.Getenv("WRITER_NAME"), edits); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// countUp raises a writer's own counter. Each edit names the last value, so a lost one fails the next.
func countUp(dir, name string, edits int) error {
	store := storeIn(dir)
	text, err := textfile.Read(store.documents[1].path)
	_, value, _ := strings.Cut(text, name+"=")
	var from int
	_, _ = fmt.Sscan(value, &from)
	for n := from; n < from+edits && err == nil; n++ {
		_, err = store.Edit(api.MemoryEdit{Old: fmt.Sprintf("%s=%d", name, n), New: fmt.Sprintf("%s=%d", name, n+1)}, you)
		if n == from {
			fmt.Println("writing")
		}
		if err == nil && name == "lists" {
			_, err = store.ChangeList(api.ListRequest{Action: []string{"add", "remove"}[n%2], List: "list", Items: []string{"passing"}}, you)
		}
	}
	return err
}

func (h home) writer(name string, edits int) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "WRITER_DIR="+h.dir, "WRITER_NAME="+name, "WRITER_EDITS="+strconv.Itoa(edits), "GORACE=atexit_sleep_ms=0")
	cmd.Stderr = h.t.Output()
	return cmd
}

func TestEightProcessesLoseNoEdit(t *testing.T) {
	t.Parallel()
	counters := func(value int) (text string) {
		for i := range 8 {
			text += fmt.Sprintf("- p%d=%d .\n", i, value)
		}
		return text
	}
	h := newHome(t, counters(0))
	var writers []*exec.Cmd
	for i := range 8 {
		writers = append(writers, h.writer(fmt.Sprint("p", i), 200))
		h.must(writers[i].Start())
	}
	for _, writer := range writers {
		h.must(writer.Wait())
	}
	h.expect("MEMORY.md", counters(200))
	same(t, len(h.changes()), 1600)
}

func TestAKilledWriterNeverLeavesATornFile(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat("- 一条不会变的记忆\n", 100)
	whole := regexp.MustCompile(`^` + padding + `- lists=\d+ \.\n$`)
	h := newHome(t, padding+"- lists=0 .\n")
	h.list(api.ByUser, "add", "list", "lasting")
	random, locksLeft := rand.New(rand.NewPCG(9, 9)), 0
	for kill := range 200 {
		if kill%25 == 0 {
			h.must(os.Remove(h.path("memory-history.jsonl"))) // each writer would take longer to start
		}
		writer := h.writer("lists", 1<<30)
		out, err := writer.StdoutPipe()
		h.must(err)
		h.must(writer.Start())
		_, err = bufio.NewReader(out).ReadString('\n')
		h.must(err)
		time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
		h.must(writer.Process.Kill())
		_ = writer.Wait() // it was killed

		if text, items := h.get("MEMORY.md"), h.lists()["list"]; !whole.MatchString(text) || items != "lasting" && items != "lasting,passing" {
			t.Fatalf("torn: %q and %q", text, items)
		}
		for _, lock := range []string{"MEMORY.md.lock", "frontend-notes.json.lock"} {
			if longAgo := time.Now().Add(-time.Minute); os.Chtimes(h.path(lock), longAgo, longAgo) == nil {
				locksLeft++
			}
		}
	}
	if locksLeft == 0 {
		t.Error("no writer was killed in mid-write")
	}
	before := h.get("MEMORY.md")
	h.undo(h.edit("", "The history still works").ID)
	h.expect("MEMORY.md", before)
}
