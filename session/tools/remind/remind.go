// Package remind holds the tool by which a voice sets reminders and schedules tasks.
package remind

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"qwenaudio/agent"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
)

const subjectLength = 80

type wish struct {
	Reminder  string `json:"reminder"`
	ExecuteAt string `json:"execute_at"`
	// Delay may be a number or a string.
	Delay      json.RawMessage `json:"delay_seconds"`
	Type       string          `json:"type"`
	Recurrence string          `json:"recurrence"`
	Cron       string          `json:"cron"`
}

type receipt struct {
	Status     string `json:"status"`
	ID         string `json:"reminder_id"`
	Number     int    `json:"number"`
	ExecuteAt  string `json:"execute_at"`
	Weekday    string `json:"weekday"`
	Type       string `json:"type"`
	Recurrence string `json:"recurrence"`
}

// Tool is schedule_reminder, for one client.
func Tool(tasks *agent.Manager, client agent.Client) tools.Tool {
	return tools.Tool{
		Name:        "schedule_reminder",
		InOrder:     true,
		Description: "Set a reminder or timer, or schedule a task for the coding agent. Tell the user the time that it returns.",
		Parameters: json.RawMessage(`{"type":"object","properties":{` +
			`"reminder":{"type":"string","description":"What to say or do then"},` +
			`"delay_seconds":{"type":"number"},` +
			`"execute_at":{"type":"string","description":"ISO local time, or HH:MM"},` +
			`"type":{"type":"string","enum":["reminder","task"]},` +
			`"recurrence":{"type":"string","enum":["once","daily","weekly","weekdays"]},` +
			`"cron":{"type":"string","description":"5 fields, only for other patterns"}` +
			`},"required":["reminder"]}`),
		Show: func(call tools.Call) (string, string) { return tools.Arguments[wish](call).Reminder, "" },
		Confirm: func(call tools.Call) *api.Authorization {
			if !call.Unprompted {
				return nil
			}
			asked := tools.Arguments[wish](call)
			return &api.Authorization{Category: "tool", Subject: plain.Clip(plain.Line(asked.Reminder), subjectLength), Summary: asked.describe()}
		},
		Run: func(ctx context.Context, call tools.Call) (any, error) {
			asked := tools.Arguments[wish](call)
			request := agent.Request{Client: client, Words: call.Words(ctx), SessionID: call.SessionID, TurnID: call.TurnID, Recent: call.Recent}
			request.Objective = cmp.Or(strings.TrimSpace(asked.Reminder), request.Words)
			task, err := tasks.Plan(request, asked.when(), asked.kind() == "task")
			if err != nil {
				return nil, refusal(err)
			}
			due := task.Schedule.Due().In(client.Zone)
			return receipt{"scheduled", task.ID, task.Number, due.Format(time.RFC3339), due.Weekday().String(), asked.kind(), task.Schedule.Recurrence}, nil
		},
	}
}

func (w wish) kind() string {
	if strings.EqualFold(w.Type, "task") {
		return "task"
	}
	return "reminder"
}

// when passes over the values with which models fill a parameter that they do not need.
// For a one-off a delay outranks a time, which the model may have guessed.
func (w wish) when() api.When {
	when := api.When{At: w.ExecuteAt, Recurrence: w.Recurrence}
	if strings.ContainsAny(strings.TrimSpace(w.Cron), " @") {
		when.Cron = w.Cron
	}
	seconds, _ := strconv.ParseFloat(strings.Trim(string(w.Delay), `"`), 64)
	if seconds > 0 && (when.At == "" || cmp.Or(when.Recurrence, api.OneOff) == api.OneOff) {
		when.At = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	}
	return when
}

// describe is all that the user would be agreeing to.
func (w wish) describe() string {
	when := w.when()
	return fmt.Sprintf("Schedule a %s: %s\nwhen: %s", w.kind(), w.Reminder, cmp.Or(when.Cron, strings.TrimSpace(when.At+" "+when.Recurrence)))
}

func refusal(err error) error {
	switch {
	case errors.Is(err, agent.ErrTime):
		const code = "invalid_time"
		return &tools.Error{Code: code, Message: err.Error(), Body: struct {
			Status  string `json:"status"`
			Error   bool   `json:"error"`
			Code    string `json:"error_code"`
			Message string `json:"user_message"`
		}{"error", true, code, err.Error()}}
	case errors.Is(err, agent.ErrNoAgent):
		return tools.Errorf("backend_unavailable", "%v", err)
	}
	return tools.Errorf("schedule_failed", "%v", err)
}
