package backend

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
)

// skillsProgram knows where each agent looks for skills.
var skillsProgram = program{Command: "skills", Package: "skills@1.5.22", AnyNode: true}

// Skills manages the skills that all of a user's agents share, in every project.
type Skills struct {
	World    World
	Progress io.Writer
}

// A Skill is one that is installed.
type Skill struct {
	Name   string   `json:"name"`
	Path   string   `json:"path"`
	Agents []string `json:"agents"`
}

// List returns the skills that are installed.
func (s Skills) List(ctx context.Context) ([]Skill, error) {
	listing, err := s.run(ctx, "list", "--global", "--json")
	skills := []Skill{}
	if err == nil {
		err = json.Unmarshal([]byte(listing), &skills)
	}
	return skills, err
}

// Offered describes the skills in a source: a repository, an address or a folder.
func (s Skills) Offered(ctx context.Context, source string) (string, error) {
	return s.run(ctx, "add", source, "--list")
}

// Install gives the named skills of a source to each backend that is ready.
func (s Skills) Install(ctx context.Context, source string, names []string) error {
	args := slices.Concat([]string{"add", source, "--global", "--yes", "--skill"}, names, []string{"--agent", "universal"})
	for _, status := range Survey(s.World) {
		if e := entryNamed(status.Backend); status.Ready && !status.Provisioned && e.Skills != "" && !slices.Contains(args, e.Skills) {
			args = append(args, e.Skills)
		}
	}
	if _, err := s.run(ctx, args...); err != nil {
		return err
	}
	return s.allInstalled(ctx, names) // it is content with finding some
}

// Update fetches the latest version of every skill, and says how that went.
func (s Skills) Update(ctx context.Context) (string, error) {
	return s.run(ctx, "update", "--global", "--yes")
}

// Remove takes skills from every agent.
func (s Skills) Remove(ctx context.Context, names []string) error {
	if err := s.allInstalled(ctx, names); err != nil {
		return err
	}
	_, err := s.run(ctx, append([]string{"remove", "--global", "--yes"}, names...)...)
	return err
}

func (s Skills) allInstalled(ctx context.Context, names []string) error {
	installed, err := s.List(ctx)
	for _, name := range names {
		if err == nil && name != "*" && !slices.ContainsFunc(installed, func(skill Skill) bool { return strings.EqualFold(skill.Name, name) }) {
			err = fmt.Errorf("no skill called %q is installed", name)
		}
	}
	return err
}

func (s Skills) run(ctx context.Context, args ...string) (string, error) {
	w := s.World
	if w.lookPath(w.ourCopy(skillsProgram)) == "" {
		fmt.Fprintf(s.Progress, "Installing %s from npm.\n", skillsProgram.Package)
		if err := w.download(ctx, skillsProgram); err != nil {
			return "", err
		}
	}
	env := w.share("CODEX_HOME", "CLAUDE_CONFIG_DIR", "HERMES_HOME", "GITHUB_TOKEN", "GH_TOKEN")
	env["DO_NOT_TRACK"], env["NO_COLOR"], env["GIT_TERMINAL_PROMPT"] = "1", "1", "0"
	var results, complaints bytes.Buffer
	cmd := exec.Command(w.ourCopy(skillsProgram), args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env.list(), &results, &complaints
	if err := run(ctx, cmd); err != nil {
		return "", fmt.Errorf("the skills installer failed (%w):\n%s", err, env.redact(undecorated(results.String()+complaints.String())))
	}
	return undecorated(results.String()), nil
}

// undecorated takes away the frames and spinners that the installer draws.
func undecorated(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(plain.Text(ansi.Strip(output))) {
		line = strings.Map(func(r rune) rune {
			if r >= '─' && r <= '◿' {
				return -1
			}
			return r
		}, line)
		if words := strings.TrimSpace(line); words != "" && words != skillsProgram.Command && !strings.HasPrefix(words, "Tip:") {
			kept.WriteString(strings.TrimPrefix(line, "  "))
		}
	}
	return kept.String()
}
