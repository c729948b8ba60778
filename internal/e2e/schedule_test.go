package e2e

import (
	"fmt"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
)

func TestAReminderIsSpokenToSomeoneWhoHasLeftTheKeys(t *testing.T) {
	c := newCloud(t)
	c.home = testkit.NewHome(t, append(append(c.card.Env(), c.service.Env()...), "QWEN_AUDIO_AWAY_MS=1000")...)
	c.screen = testkit.StartTerminal(t, c.home.Command())
	c.screen.WaitFor(ready)
	c.service.Reply(standin.Reply{Calls: []standin.Call{{Name: "schedule_reminder", Arguments: `{"reminder":"Take the tea out","delay_seconds":3}`}}},
		standin.Reply{Text: "It is set."}, standin.Reply{Text: "Time for the tea."})
	c.submit("Remind me of the tea in three seconds.")
	c.screen.WaitFor("reminder 1 · due")
	c.screen.WaitFor("Time for the tea.")
	testkit.Eventually(t, "it to be heard", func() bool { return strings.Contains(c.home.Run("tasks", "list", "--json"), `"delivered"`) })
	if told := fmt.Sprint(c.service.History()); !strings.Contains(told, "Reminder: Take the tea out") {
		t.Errorf("the model was told %s", told)
	}
}
