package config

import (
	"errors"
	"strings"
	"time"
)

// Schedules and the heartbeat.
var (
	Scheduler = &Setting{Name: "QWEN_AUDIO_AGENT_REMINDER_SCHEDULER", Default: "on", kind: onOff,
		Help: "Off, schedules are kept, but none fires or is added. It is read when the gateway starts."}
	ScheduleTool = &Setting{Name: "QWEN_AUDIO_SCHEDULE_TOOL_ENABLED", Default: "on", kind: onOff,
		Help: "Whether the voice can make schedules."}
	ScheduleLimit = &Setting{Name: "QWEN_AUDIO_AGENT_REMINDER_MAX_PER_OWNER", Default: "10000", kind: number(1, 100_000),
		Help: "How many schedules there may be."}
	ScheduledTimeout = &Setting{Name: "QWEN_AUDIO_AGENT_SCHEDULED_TASK_TIMEOUT_MS", Default: "1800000", kind: number(1000, yearMillis),
		Help: "How long a scheduled task or a heartbeat may run, waits for approval included."}
	Heartbeat = &Setting{Name: "QWEN_AUDIO_HEARTBEAT", Default: "off", kind: onOff,
		Help: "Whether the default agent is given `HEARTBEAT.md` of the data directory at an interval."}
	HeartbeatEvery = &Setting{Name: "QWEN_AUDIO_HEARTBEAT_EVERY", Default: "30m", kind: interval,
		Help: "That interval, such as `90s` or `2h30m`; a day at most."}
	HeartbeatHours = &Setting{Name: "QWEN_AUDIO_HEARTBEAT_ACTIVE_HOURS", kind: hours,
		Help: "When it may run, such as `08:00-22:00`; they may cross midnight. Unset, all day."}
)

var scheduleSection = Section{"Schedules", []*Setting{Scheduler, ScheduleTool, ScheduleLimit, ScheduledTimeout, Heartbeat, HeartbeatEvery, HeartbeatHours}}

func interval(value, _ string) (string, error) {
	value = strings.ToLower(strings.ReplaceAll(value, " ", ""))
	if every, err := time.ParseDuration(value); err != nil || every < time.Second || every > 24*time.Hour {
		return "", errors.New("must be a time from 1s to 24h, such as 30m or 2h30m")
	}
	return value, nil
}

func hours(value, _ string) (string, error) {
	value = strings.NewReplacer(" ", "", "–", "-", "24:00", "00:00").Replace(value)
	if _, _, err := parseHours(value); err != nil {
		return "", errors.New("must be two times of day, such as 08:00-22:00")
	}
	return value, nil
}

func parseHours(value string) (from, to time.Duration, err error) {
	first, last, _ := strings.Cut(value, "-")
	start, badStart := time.Parse("15:04", first)
	end, badEnd := time.Parse("15:04", last)
	if err := errors.Join(badStart, badEnd); err != nil {
		return 0, 0, err
	}
	midnight := time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)
	return start.Sub(midnight), end.Sub(midnight), nil
}

// Pulse is the heartbeat's interval, and its active hours as times since midnight.
func (v Values) Pulse() (every, from, to time.Duration) {
	every, _ = time.ParseDuration(v.Get(HeartbeatEvery))
	from, to, _ = parseHours(v.Get(HeartbeatHours)) // unset, they are from midnight to midnight
	return every, from, to
}
