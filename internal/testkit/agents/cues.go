// Package agents gives tests coding agents to hand work to: real ones on a loopback
// model, and a scripted one for what those cannot do on cue. Both obey the cues in
// their latest prompt, in order and once each, and ignore its other words:
//
//	[[write PATH TEXT]]  write TEXT and a line feed to a file in the session's directory
//	[[run COMMAND]]      run a shell command
//	[[sleep 5s]]         take that long
//	[[wait PATH]]        go on once the file exists; the path is absolute
//	[[hang]]             say "Working." and go on until cancelled
//	[[say TEXT]]         say it; with nothing to say, the answer is "Done."
//	[[model]]            say the model's name
//	[[history]]          say the session's earlier prompts, with their brackets made round
//	[[echo]]             say this prompt, likewise
//
// See Scripted for the cues of the scripted agent alone.
package agents

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

type cue struct{ verb, rest string }

var cuePattern = regexp.MustCompile(`(?s)\[\[(\w+) ?(.*?)\]\]`)

func cuesIn(prompt string) (cues []cue) {
	for _, match := range cuePattern.FindAllStringSubmatch(prompt, -1) {
		if c := (cue{match[1], match[2]}); !slices.Contains(cues, c) {
			cues = append(cues, c)
		}
	}
	return cues
}

// A scene is what an agent knows as it answers.
type scene struct {
	model   string
	prompts []string // the latest is last
}

// perform carries out a cue that needs no tool.
func (s scene) perform(ctx context.Context, c cue, say func(string)) {
	disarm := strings.NewReplacer("[[", "((", "]]", "))").Replace
	switch last := len(s.prompts) - 1; c.verb {
	case "say":
		say(c.rest)
	case "model":
		say(s.model)
	case "history":
		say("Earlier: " + disarm(strings.Join(s.prompts[:last], "\n")))
	case "echo":
		say(disarm(s.prompts[last]))
	case "sleep":
		duration, _ := time.ParseDuration(c.rest)
		pause(ctx, duration)
	case "wait":
		for _, err := os.Stat(c.rest); err != nil && ctx.Err() == nil; _, err = os.Stat(c.rest) {
			pause(ctx, 5*time.Millisecond)
		}
	case "hang":
		say("Working.")
		<-ctx.Done()
	}
}

func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
