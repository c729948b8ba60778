// Package doctor checks an installation without changing it, and says how to mend what is wrong.
package doctor

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"qwenaudio/internal/lang"
)

// A Status says how much a finding matters.
type Status string

// The statuses. Only a fault stops something from working.
const (
	OK    Status = "ok"
	Note  Status = "note"
	Fault Status = "fault"
)

// A Finding is one thing that a check saw. Its words may quote outside text.
type Finding struct {
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Summary string `json:"summary"`
	Fix     string `json:"fix,omitempty"` // every fault has one
	// sentence is what Summary and Fix were cut from, if they were.
	sentence string
}

// A Check looks at one part, for at most Limit.
type Check struct {
	Name  string
	Limit time.Duration
	Look  func(context.Context) []Finding
}

// grace is how long a check may take, past its limit, to word its own timeout and clean up.
const grace = 2 * time.Second

// Run runs the checks side by side, and gives each one's findings to report in the checks' order.
func Run(ctx context.Context, checks []Check, report func([]Finding)) {
	results := make([]chan []Finding, len(checks))
	for i, check := range checks {
		results[i] = make(chan []Finding, 1)
		go func() { results[i] <- check.run(ctx) }()
	}
	for _, result := range results {
		if findings := <-result; ctx.Err() == nil {
			report(findings)
		}
	}
}

// run gives up on a check that is stuck where no context reaches, as in a sound driver.
func (c Check) run(ctx context.Context) (findings []Finding) {
	ctx, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	done := make(chan []Finding, 1)
	go func() { done <- c.Look(ctx) }()
	select {
	case findings = <-done:
	case <-ctx.Done():
		select {
		case findings = <-done:
		case <-time.After(grace):
			findings = []Finding{faultf("the check did not finish in %s", c.Limit).fix("look for a device, disk or program that hangs, and run it again")}
		}
	}
	for i := range findings {
		findings[i].Check = c.Name
	}
	return findings
}

func okf(format string, args ...any) Finding {
	return Finding{Status: OK, Summary: fmt.Sprintf(format, args...)}
}

func notef(format string, args ...any) Finding {
	return Finding{Status: Note, Summary: fmt.Sprintf(format, args...)}
}

func faultf(format string, args ...any) Finding {
	return Finding{Status: Fault, Summary: fmt.Sprintf(format, args...)}
}

func (f Finding) fix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// Most of our errors are worded "cause: remedy".
var causeAndRemedy = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.*): ((?:add|change|check|choose|close|delete|enable|install|name|put|run|save|set|stop|top|try|use) .*)$`)
})

// ownFix takes the remedy that the summary ends with, if it has one, over a general one.
func (f Finding) ownFix() Finding {
	if parts := causeAndRemedy().FindStringSubmatch(f.Summary); parts != nil {
		f.sentence, f.Summary, f.Fix = parts[0], parts[1], parts[2]
	}
	return f
}

// Words are the summary and the fix in the user's language. A sentence has a translation only as a whole.
func (f Finding) Words() (summary, fix string) {
	if summary, fix, parted := strings.Cut(lang.Text(f.sentence), "：请"); parted {
		return summary, "请" + fix
	}
	return lang.Text(f.Summary), lang.Text(f.Fix)
}
