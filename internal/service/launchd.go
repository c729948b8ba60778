package service

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Any other ProcessType has the system throttle the speech models.
const plistFormat = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>ThrottleInterval</key><integer>5</integer>
	<key>ExitTimeOut</key><integer>30</integer>
	<key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`

type launchd struct{}

func (launchd) paths(home, id string) (ours, node string) {
	dir := filepath.Join(home, "Library", "LaunchAgents")
	return filepath.Join(dir, "qwenaudio.gateway."+id+".plist"), filepath.Join(dir, "com.qwen-audio-agent.gateway.plist")
}

func label(path string) string { return strings.TrimSuffix(filepath.Base(path), ".plist") }

func domain() string { return fmt.Sprint("gui/", os.Getuid()) }

func job(path string) string { return domain() + "/" + label(path) }

func (launchd) define(path string, command []string, environment [][2]string) string {
	var words, variables strings.Builder
	for _, word := range command {
		fmt.Fprintf(&words, "\t\t<string>%s</string>\n", html.EscapeString(word))
	}
	for _, variable := range environment {
		fmt.Fprintf(&variables, "\t\t<key>%s</key><string>%s</string>\n", variable[0], html.EscapeString(variable[1]))
	}
	return fmt.Sprintf(plistFormat, label(path), &words, &variables)
}

func (launchd) serves(definition, dir string) bool {
	return strings.Contains(html.UnescapeString(definition), "<string>"+dir+"</string>")
}

// register only undoes a `launchctl disable`: a login loads every file in that directory.
func (launchd) register(ctx context.Context, path string) error {
	_, err := run(ctx, "launchctl", "enable", job(path))
	return err
}

func (l launchd) unregister(ctx context.Context, path string) error { return l.stop(ctx, path) }

func loaded(ctx context.Context, path string) bool {
	_, err := run(ctx, "launchctl", "print", job(path))
	return err == nil
}

func (launchd) start(ctx context.Context, path string) error {
	args := []string{"bootstrap", domain(), path}
	if loaded(ctx, path) {
		args = []string{"kickstart", job(path)}
	}
	_, err := run(ctx, "launchctl", args...)
	return err
}

// stop waits, because bootout does not, and a job that is still leaving cannot be loaded again.
func (launchd) stop(ctx context.Context, path string) error {
	if !loaded(ctx, path) {
		return nil
	}
	_, err := run(ctx, "launchctl", "bootout", job(path))
	for deadline := time.Now().Add(35 * time.Second); loaded(ctx, path); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			if err != nil {
				return err
			}
			return fmt.Errorf("launchd has not stopped %s", label(path))
		}
	}
	return ctx.Err()
}

func (launchd) pid(ctx context.Context, path string) int {
	shown, _ := run(ctx, "launchctl", "print", job(path))
	_, rest, _ := strings.Cut(shown, "\n\tpid = ")
	number, _, _ := strings.Cut(rest, "\n")
	pid, _ := strconv.Atoi(number)
	return pid
}
