package agent

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

const (
	textStep = "text"
	// maxStepBytes is how much is kept of one tool call's output, and of its diff. The agent's own text is kept whole.
	maxStepBytes = 128 << 10
	doingLength  = 120
)

// A transcript gathers what an agent does. It never waits for the disk or the manager.
type transcript struct {
	// changed holds a token when there is news.
	changed chan struct{}
	mask    *strings.Replacer

	mu    sync.Mutex
	plan  []api.PlanStep
	steps []api.WorkStep
	calls map[string]int
	// text is the stretch that is being written, after the last of steps.
	text  strings.Builder
	doing string
	at    int64
}

func newTranscript(mask *strings.Replacer) *transcript {
	return &transcript{changed: make(chan struct{}, 1), mask: mask, calls: map[string]int{}}
}

func (t *transcript) change(do func()) {
	t.mu.Lock()
	do()
	t.at = time.Now().UnixMilli()
	t.mu.Unlock()
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

// touch counts as activity.
func (t *transcript) touch() { t.change(func() {}) }

func (t *transcript) Text(chunk string) { t.change(func() { t.text.WriteString(chunk) }) }

func (t *transcript) Plan(plan []api.PlanStep) { t.change(func() { t.plan = plan }) }

func (t *transcript) Step(id string, step api.WorkStep) {
	step.Title, step.Output, step.Diff = t.mask.Replace(step.Title), abridge(t.mask.Replace(step.Output)), abridge(t.mask.Replace(step.Diff))
	t.change(func() {
		t.doing = cmp.Or(step.Title, step.Kind)
		if at, known := t.calls[id]; known {
			t.steps[at] = step
			return
		}
		t.steps = append(t.withText(t.steps), step)
		t.calls[id] = len(t.steps) - 1
		t.text.Reset()
	})
}

func (t *transcript) withText(steps []api.WorkStep) []api.WorkStep {
	if strings.TrimSpace(t.text.String()) == "" {
		return steps
	}
	return append(steps, api.WorkStep{Kind: textStep, Output: t.mask.Replace(t.text.String())})
}

func (t *transcript) content() ([]api.PlanStep, []api.WorkStep) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.plan, t.withText(slices.Clone(t.steps))
}

// latest says what the agent last did, and when; at startedAt if it has done nothing.
func (t *transcript) latest(startedAt int64) (doing string, at int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(t.text.String())
	doing = cmp.Or(t.mask.Replace(text[strings.LastIndexByte(text, '\n')+1:]), t.doing)
	return plain.Line(plain.Clip(doing, doingLength)), max(t.at, startedAt)
}

// abridge keeps the two ends of a long output.
func abridge(output string) string {
	if len(output) <= maxStepBytes {
		return output
	}
	return strings.ToValidUTF8(output[:maxStepBytes/2]+"\n…\n"+output[len(output)-maxStepBytes/2:], "")
}

func allText(steps []api.WorkStep) string {
	var stretches []string
	for _, step := range steps {
		if step.Kind == textStep {
			stretches = append(stretches, strings.TrimSpace(step.Output))
		}
	}
	return strings.Join(stretches, "\n\n")
}

// lastText is the agent's last stretch of text. It is final if no tool call came after it.
func lastText(steps []api.WorkStep) (text string, final bool) {
	for at, step := range slices.Backward(steps) {
		if step.Kind == textStep {
			return strings.TrimSpace(step.Output), at == len(steps)-1
		}
	}
	return "", false
}
