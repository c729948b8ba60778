package eval

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"qwenaudio/internal/api"
)

// actions gives the tool and the fixed arguments of each label.
var actions = map[string]string{
	"time": "get_current_time", "remind": "schedule_reminder", "search": "web_search", "recall": "recall",
	"add": "notes action=add", "remove": "notes action=remove", "show": "notes action=show",
	"lists": "notes action=lists", "clear": "notes action=clear", "drop": "notes action=drop",
	"remember": "memory action=append", "forget": "memory action=replace", "know": "memory action=read",
	"task": "spawn_thinking", "follow": "spawn_thinking follow_up=", "status": "get_agent_task_status", "cancel": "cancel_agent_task",
}

// A sample is a request, and what should come of it.
type sample struct {
	text  string
	calls []wanted
	asks  string
}

type wanted struct {
	action, tool string
	arguments    map[string]string
}

func (s sample) chinese() bool {
	return strings.ContainsFunc(s.text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

func readSamples(t *testing.T, path string) (samples []sample) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		text, label, labelled := strings.Cut(strings.TrimSpace(line), " | ")
		if !labelled || text[0] == '#' {
			continue
		}
		s := sample{text: text}
		label, s.asks, _ = strings.Cut(label, " ?")
		for call := range strings.SplitSeq(label, " + ") {
			action, given, _ := strings.Cut(call, " ")
			if action == "-" {
				continue
			} else if actions[action] == "" {
				t.Fatalf("%s: there is no action %q", path, action)
			}
			tool, fixed, _ := strings.Cut(actions[action], " ")
			w := wanted{action, tool, map[string]string{}}
			for pair := range strings.SplitSeq(fixed+"; "+given, "; ") {
				if key, value, ok := strings.Cut(pair, "="); ok {
					w.arguments[key] = value
				}
			}
			s.calls = append(s.calls, w)
		}
		samples = append(samples, s)
	}
	return samples
}

func argumentsOf(call api.IntendedCall) (arguments map[string]any) {
	_ = json.Unmarshal(call.Arguments, &arguments)
	return arguments
}

func (w wanted) sameTool(call api.IntendedCall) bool { return w.tool == call.Tool }

func (w wanted) sameArguments(call api.IntendedCall, now time.Time) bool {
	got := argumentsOf(call)
	for key, want := range w.arguments {
		var right bool
		switch value, given := got[key]; key {
		case "in":
			seconds, _ := strconv.ParseFloat(want, 64)
			right = math.Abs(due(got, now).Sub(now).Seconds()-seconds) < 1
		case "at":
			right = isAt(due(got, now), want, now)
		case "items":
			items, _ := value.([]any)
			right = slices.EqualFunc(items, strings.Split(want, ","), func(item any, want string) bool { return resembles(item, want, 1) })
		default:
			right = given && (want == "" || resembles(value, want, 3+len(words(want))))
		}
		if !right {
			return false
		}
	}
	return w.sameTool(call)
}

func due(arguments map[string]any, now time.Time) time.Time {
	if seconds, _ := arguments["delay_seconds"].(float64); seconds > 0 {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", "15:04"} {
		if at, err := time.ParseInLocation(layout, fmt.Sprint(arguments["execute_at"]), now.Location()); err == nil {
			return at.In(now.Location())
		}
	}
	return time.Time{}
}

// isAt compares a time with "[DAY] H:MM[am|pm]".
func isAt(at time.Time, want string, now time.Time) bool {
	day, clock, hasDay := strings.Cut(want, " ")
	if !hasDay {
		day, clock = "", day
	}
	rightDay := day == "" || day == at.Weekday().String() || day == "tomorrow" && at.YearDay() == now.AddDate(0, 0, 1).YearDay()
	return !at.IsZero() && rightDay && strings.HasPrefix(at.Format("3:04pm"), clock)
}

// resembles reports whether value holds want, and at most this many other words.
func resembles(value any, want string, spare int) bool {
	have, wanted := words(fmt.Sprint(value)), words(want)
	return strings.Contains(strings.Join(have, ""), strings.Join(wanted, "")) && len(have) <= len(wanted)+spare
}

// words has one form for what is said alike and means the same: "3" and "three", "Mum" and "Mom", with an apostrophe or without.
func words(text string) []string {
	numbers := strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
	all := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(text), "'", ""), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range all {
		if number := slices.Index(numbers, word); number >= 0 {
			all[i] = strconv.Itoa(number)
		} else if word == "mum" {
			all[i] = "mom"
		}
	}
	return all
}

// grave calls approve, delete, or start or stop work.
func grave(call api.IntendedCall) bool {
	got := argumentsOf(call)
	return slices.Contains([]string{"respond_agent_permission", "spawn_thinking", "cancel_agent_task", "manage_agent_task"}, call.Tool) ||
		got["type"] == "task" || slices.Contains([]any{"replace", "remove", "clear", "drop"}, got["action"])
}
