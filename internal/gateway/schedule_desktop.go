package gateway

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/session/news"
)

const (
	// gatherFor lets what was missed come as one, and the client that has just launched the gateway arrive.
	gatherFor     = 500 * time.Millisecond
	notifierLimit = 5 * time.Second
)

// A desktop shows what comes of schedules while no conversation is open. It all stays unread.
type desktop struct {
	g *gateway

	mu      sync.Mutex
	waiting []api.Event
	sending int
}

// observe is told of every event that is published, and must not wait.
func (d *desktop) observe(event api.Event) {
	timed := event.Task != nil && (event.Task.Schedule != nil || event.Task.Kind == api.KindHeartbeat)
	if !timed || !slices.Contains([]api.Type{api.TaskCompleted, api.TaskFailed, api.PermissionRequested}, event.Type) {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.waiting = append(d.waiting, event); len(d.waiting) == 1 {
		d.sending++
		d.g.life.hold("notification", true)
		time.AfterFunc(gatherFor, d.send)
	}
}

func (d *desktop) send() {
	d.mu.Lock()
	events := d.waiting
	d.waiting = nil
	d.mu.Unlock()
	if w := d.g.ownWorld(); !d.g.announcer.Attended() {
		for _, text := range news.Notifications(events, w.locale, w.zone) {
			if err := notifyDesktop(d.g.life.over, text); err != nil {
				d.g.Log.Warn("schedule.notification_failed", "message", err)
			}
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sending--
	d.g.life.hold("notification", d.sending > 0)
}

// toastScript posts in PowerShell's name, since Windows shows only what comes from a program that it knows.
const toastScript = `$m = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType=WindowsRuntime];` +
	`$t = $m::GetTemplateContent('ToastText01'); $t.GetElementsByTagName('text').Item(0).InnerText = $env:QWAUDIO_NEWS;` +
	`$m::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe').Show([Windows.UI.Notifications.ToastNotification]::new($t))`

func notifyDesktop(ctx context.Context, text string) error {
	ctx, cancel := context.WithTimeout(ctx, notifierLimit)
	defer cancel()
	// notify-send reads a body's backslashes as escapes, and desktops read it as markup.
	body := strings.NewReplacer(`\`, `\\`, "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
	command := []string{"notify-send", "--app-name=qwenaudio", "--", "qwenaudio", body}
	switch runtime.GOOS {
	case "windows":
		command = []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", toastScript}
	case "darwin":
		command = []string{"osascript", "-e", "on run argv", "-e", `display notification (item 1 of argv) with title "qwenaudio"`, "-e", "end run", "--", text}
	}
	notifier := exec.CommandContext(ctx, command[0], command[1:]...)
	notifier.Env = append(notifier.Environ(), "QWAUDIO_NEWS="+text) // PowerShell would run an argument
	if err := notifier.Run(); err != nil {
		return fmt.Errorf("%s: %w", command[0], err)
	}
	return nil
}
