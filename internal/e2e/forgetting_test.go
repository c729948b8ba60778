package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
)

func (c *cloud) notes() (all string) {
	paths, err := filepath.Glob(filepath.Join(c.home.Dir, "data", "memory", "*.md"))
	c.must(err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		c.must(err)
		all += string(content)
	}
	return all
}

func (c *cloud) compact(summary string) {
	c.Helper()
	c.service.Reply(standin.Reply{Text: summary})
	c.submit("/compact")
	c.screen.WaitFor(summary)
}

func TestWhatIsErasedOrDeletedLeavesTheDailyNoteForGood(t *testing.T) {
	c := newCloud(t)
	c.screen = testkit.StartTerminal(t, c.home.Command("--session", "plans"))
	c.screen.WaitFor(ready)
	c.ask("Let us go to Lisbon", "Gladly.")
	c.compact("A trip to Lisbon.")
	testkit.Eventually(t, "an index, with no search", func() bool {
		_, err := os.Stat(filepath.Join(c.home.Dir, "data", "index", "recall.db"))
		return err == nil
	})

	c.ask("I am allergic to peanuts", "Noted.")
	c.home.Run("memory", "add", "Allergic to peanuts")
	told, err := c.home.Command("memory", "erase", "--yes", "peanuts").CombinedOutput()
	if c.must(err); !strings.Contains(string(told), "conversations delete plans") {
		t.Errorf("erasing said %q", told)
	}
	c.compact("No nuts for them.")
	if notes := c.notes(); !strings.Contains(notes, "Lisbon") || strings.Contains(notes, "nuts") {
		t.Errorf("the note is %q", notes)
	}

	c.submit("/new")
	testkit.Eventually(t, "the conversation to close", func() bool { return c.home.Command("conversations", "delete", "plans").Run() == nil })
	if notes := c.notes(); strings.Contains(notes, "Lisbon") || strings.Contains(notes, "plans") {
		t.Errorf("the note is still %q", notes)
	}
}
