//go:build linux

package chaos

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"qwenaudio/internal/api"
)

// keptWords keeps the document and the list below their limits.
const keptWords = 20

// A ledger does a user's work, and writes down what the product has acknowledged.
// A command that failed may or may not have had its effect, but not twice.
type ledger struct {
	*machine
	runs string // a file for each time that an agent has run a task

	mu sync.Mutex
	// kept has each word that was put in memory or on the list, and forgotten each that was taken out.
	kept, forgotten map[string]bool
	// numbers has the number of each task and schedule, by the word in its objective.
	numbers map[string]int
	ended   map[string]api.TaskStatus
}

func newLedger(m *machine) *ledger {
	return &ledger{
		machine: m, runs: m.TempDir(),
		kept: map[string]bool{}, forgotten: map[string]bool{}, numbers: map[string]int{}, ended: map[string]api.TaskStatus{},
	}
}

func (l *ledger) note(write func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	write()
}

func (l *ledger) chores() []func() error {
	return []func() error{l.remember, l.list, l.forget, l.work, l.remind, l.plan, l.planAndCancel}
}

func (l *ledger) remember() error { return l.keep("memory", "add") }

func (l *ledger) list() error { return l.keep("notes", "add", "Errands") }

func (l *ledger) keep(command ...string) error {
	word := l.word()
	_, err := l.run(append(command, word)...)
	if err == nil {
		l.note(func() { l.kept[word] = true })
	}
	return err
}

func (l *ledger) forget() error {
	var surplus []string
	l.note(func() {
		surplus = slices.Sorted(maps.Keys(l.kept))
		surplus = surplus[min(keptWords, len(surplus)):]
		for _, word := range surplus {
			delete(l.kept, word)
		}
	})
	for _, word := range surplus {
		if _, err := l.run("memory", "forget", word); err != nil {
			return err
		}
		l.note(func() { l.forgotten[word] = true })
	}
	return nil
}

func (l *ledger) objective(word string) string {
	return fmt.Sprintf("%s [[run mktemp %s/%[1]s.XXXXXX; sleep 0.05]] [[say Result of %[1]s.]]", word, l.runs)
}

// add runs a command that prints a new task's number.
func (l *ledger) add(word string, args ...string) (string, error) {
	printed, err := l.run(args...)
	if err != nil {
		return "", err
	}
	number, err := strconv.Atoi(printed)
	l.note(func() { l.numbers[word] = number })
	return printed, err
}

// end runs a command that succeeds only if the task has ended so.
func (l *ledger) end(word string, status api.TaskStatus, args ...string) error {
	_, err := l.run(args...)
	if err == nil {
		l.note(func() { l.ended[word] = status })
	}
	return err
}

func (l *ledger) work() error {
	word := l.word()
	number, err := l.add(word, "tasks", "add", l.objective(word))
	if err != nil {
		return err
	}
	return l.end(word, api.StatusCompleted, "tasks", "wait", number)
}

func (l *ledger) remind() error {
	word := l.word()
	_, err := l.add(word, "schedule", "add", "--in", "150ms", word)
	return err
}

func (l *ledger) plan() error {
	word := l.word()
	_, err := l.add(word, "schedule", "add", "--task", "--in", "150ms", l.objective(word))
	return err
}

func (l *ledger) planAndCancel() error {
	word := l.word()
	number, err := l.add(word, "schedule", "add", "--in", "2d", word)
	if err != nil {
		return err
	}
	return l.end(word, api.StatusCancelled, "schedule", "cancel", number)
}

// audit needs the chores to be over.
func (l *ledger) audit() {
	l.Helper()
	l.auditMemory()
	l.auditTasks()
}

func (l *ledger) auditMemory() {
	shown := l.home.Run("memory", "show")
	for word := range l.kept {
		if n := strings.Count(shown, word); n != 1 {
			l.Errorf("%s was remembered, and is there %d times", word, n)
		}
	}
	for word := range l.forgotten {
		if strings.Contains(shown, word) {
			l.Errorf("%s was forgotten, and is back", word)
		}
	}
	// What got in unacknowledged is from now on expected to stay.
	for _, word := range anyWord.FindAllString(shown, -1) {
		l.kept[word] = true
	}
	for _, name := range []string{"tasks.json", "frontend-notes.json"} {
		if content, err := os.ReadFile(l.data(name)); err == nil && !json.Valid(content) {
			l.Errorf("%s is damaged", name)
		}
	}
}

func (l *ledger) auditTasks() {
	byWord, byNumber, runs := map[string]api.Task{}, map[int]bool{}, map[string]int{}
	tasks := l.tasks()
	files, err := os.ReadDir(l.runs)
	must(l.T, err)
	for _, file := range files {
		runs[strings.TrimSuffix(file.Name(), filepath.Ext(file.Name()))]++
	}
	for _, task := range tasks {
		word := anyWord.FindString(task.Objective)
		if _, doubled := byWord[word]; doubled || byNumber[task.Number] {
			l.Errorf("task %d, or its objective %s, is there twice", task.Number, word)
		}
		byWord[word], byNumber[task.Number] = task, true
		done := task.Status == api.StatusCompleted && task.Kind != api.KindReminder
		if runs[word] > 1 || done && task.Result != "Result of "+word+"." {
			l.Errorf("task %d was run %d times, and its result is %q", task.Number, runs[word], task.Result)
		}
	}
	for word, number := range l.numbers {
		if task := byWord[word]; task.Number != number {
			l.Errorf("task %d, for %s, is lost", number, word)
		} else if status, ended := l.ended[word]; ended && task.Status != status {
			l.Errorf("task %d was %s, and is now %s (%s)", number, status, task.Status, task.Error)
		}
	}
}

// settled reports whether all that is due has been done.
func (l *ledger) settled() bool {
	return !slices.ContainsFunc(l.tasks(), func(task api.Task) bool {
		return task.Status.Active() || task.Status == api.StatusScheduled && task.Schedule.At-task.CreatedAt < 60_000
	})
}
