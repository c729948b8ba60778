package service

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// KillMode lets the gateway end its agents itself, and so save what they had done.
const unitFormat = `# Written by "qwenaudio gateway install", which replaces it. Settings belong in config.env.
[Unit]
Description=qwenaudio gateway

[Service]
ExecStart=%s
%sRestart=on-failure
RestartSec=5
KillMode=mixed
TimeoutStopSec=30

[Install]
WantedBy=default.target
`

type systemd struct{}

func (systemd) paths(home, id string) (ours, node string) {
	dir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "systemd", "user")
	return filepath.Join(dir, "qwenaudio-"+id+".service"), filepath.Join(dir, "qwen-audio-agent-gateway.service")
}

func (systemd) define(_ string, command []string, environment [][2]string) string {
	var words []string
	for _, word := range command {
		words = append(words, unitQuote(word))
	}
	var variables strings.Builder
	for _, variable := range environment {
		fmt.Fprintf(&variables, "Environment=%s\n", unitQuote(variable[0]+"="+variable[1]))
	}
	return fmt.Sprintf(unitFormat, strings.Join(words, " "), &variables)
}

// unitQuote leans on systemd reading C escapes, which Go's are.
func unitQuote(word string) string { return strings.ReplaceAll(strconv.Quote(word), "%", "%%") }

func (systemd) serves(definition, dir string) bool {
	return strings.Contains(definition, unitQuote("QWAUDIO_CONFIG_DIR="+dir))
}

func systemctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, "systemctl", append([]string{"--user"}, args...)...)
	return err
}

// register gives the whole path, since the manager's XDG_CONFIG_HOME may not be the shell's.
func (systemd) register(ctx context.Context, path string) error {
	// Enabling can succeed with no manager to run the unit.
	if err := systemctl(ctx, "daemon-reload"); err != nil {
		return fmt.Errorf("%w\nwith no systemd user session, have your own supervisor run `qwenaudio gateway`", err)
	}
	return systemctl(ctx, "enable", path)
}

func (s systemd) unregister(ctx context.Context, path string) error {
	_ = s.stop(ctx, path) // it fails for a unit that never loaded
	return systemctl(ctx, "disable", filepath.Base(path))
}

func (systemd) start(ctx context.Context, path string) error {
	return systemctl(ctx, "start", filepath.Base(path))
}

func (systemd) stop(ctx context.Context, path string) error {
	return systemctl(ctx, "stop", filepath.Base(path))
}

func (systemd) pid(ctx context.Context, path string) int {
	shown, _ := run(ctx, "systemctl", "--user", "show", "--property=MainPID", "--value", filepath.Base(path))
	pid, _ := strconv.Atoi(strings.TrimSpace(shown))
	return pid
}
