package channel_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/channel"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
)

func TestTheNotifyCommandGetsNewsAsTextOnce(t *testing.T) {
	t.Parallel()
	const command = `sh -c 'echo "$QWENAUDIO_KIND/$QWENAUDIO_TASK/$QWENAUDIO_STATUS/$DASHSCOPE_API_KEY$TOPIC/$0 $(cat)." >> told' $HOME`
	home := testkit.NewHome(t, append(agents.Scripted(t), "QWEN_AUDIO_NOTIFY_COMMAND="+command, "DASHSCOPE_API_KEY=sk-secret", "TOPIC=desk")...)
	var told string
	expect := func(want string) {
		t.Helper()
		testkit.Eventually(t, want, func() bool {
			content, _ := os.ReadFile(filepath.Join(home.Dir, "told"))
			told = string(content)
			return strings.Contains(told, want)
		})
	}
	home.Run("tasks", "add", "[[say $(touch made); `touch made`]]")
	expect("result/1/completed/desk/$HOME Task 1 is done.")
	expect("\n\n$(touch made); `touch made`.")
	home.Run("tasks", "add", "[[ask make clean]]")
	expect("request/2/pending/desk/$HOME Task 2")
	home.Run("schedule", "add", "--in", "1s", "Tea")
	expect("reminder/3/completed/desk/$HOME Reminder: Tea.")
	if _, err := os.Stat(filepath.Join(home.Dir, "made")); err == nil || strings.Count(told, "/desk/") != 3 {
		t.Errorf("a shell read the news (%v), or some came twice:\n%s", err, told)
	}
	if list := home.Run("tasks", "list", "--json"); strings.Contains(list, api.NotificationDelivered) {
		t.Errorf("a result counts as read: %s", list)
	}
}

func TestANotifyCommandThatHangsIsStopped(t *testing.T) {
	var log strings.Builder
	left := make(chan struct{})
	hook := &channel.Hook{
		Over: t.Context(), Command: "sleep 600", Environment: map[string]string{"PATH": os.Getenv("PATH")}, Limit: time.Millisecond,
		Stay: func() bool { return true }, Leave: func() { close(left) }, Log: slog.New(slog.NewTextHandler(&log, nil)),
	}
	hook.Tell(channel.Item{Request: &api.Authorization{ID: "a"}, Body: strings.Repeat("never read\n", 100_000)}, true)
	if <-left; !strings.Contains(log.String(), "sleep was stopped after 1ms") {
		t.Errorf("the log is %q", &log)
	}
}
