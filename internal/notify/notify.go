// Package notify shows a line on the user's desktop.
package notify

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

const notifierLimit = 5 * time.Second

// toastScript posts in PowerShell's name, since Windows shows only what comes from a program that it knows.
const toastScript = `$m = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType=WindowsRuntime];` +
	`$t = $m::GetTemplateContent('ToastText01'); $t.GetElementsByTagName('text').Item(0).InnerText = $env:QWAUDIO_NEWS;` +
	`$m::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe').Show([Windows.UI.Notifications.ToastNotification]::new($t))`

// Desktop shows text, which may be anyone's, as a notification.
func Desktop(ctx context.Context, text string) error {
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
