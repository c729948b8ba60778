package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	acp "github.com/coder/acp-go-sdk"

	"qwenaudio/config"
	"qwenaudio/internal/plain"
)

// The Node edition's codes for the state of a backend.
const (
	codeNotInstalled = "NOT_INSTALLED"
	codeConfig       = "CONFIG_REQUIRED"
	codeAuth         = "AUTH_REQUIRED"
	codeProtocol     = "PROTOCOL_MISMATCH"
	codeTimeout      = "START_TIMEOUT"
	codeExited       = "PROCESS_EXITED"
	codeFailed       = "START_FAILED"
	// codeRefused is ours: the agent is well, but turned down one request.
	codeRefused = "REFUSED"
)

const (
	rpcAuthRequired = -32000
	maxQuoteRunes   = 600
)

// A failure is an error in words for the user.
type failure struct{ code, words string }

func (f failure) Error() string { return f.words }

func failf(code, format string, args ...any) error {
	return failure{code, fmt.Sprintf(format, args...)}
}

func codeOf(err error) string {
	f, _ := errors.AsType[failure](err)
	return f.code
}

// Code is the Node edition's code for an error of this package, such as NOT_INSTALLED.
func Code(err error) string { return cmp.Or(codeOf(err), codeFailed) }

// explain words the error of a request. The SDK's own says only "Internal error" for most causes.
func (p *process) explain(ctx context.Context, method string, err error) error {
	a := p.agent
	refusal, _ := errors.AsType[*acp.RequestError](err)
	switch {
	case p.disconnected():
		<-p.exited
		return p.exit
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return failf(codeTimeout, "%s did not answer %s in time. If it does speak ACP and is only slow, raise %s%s",
			a.Label, method, config.BackendTimeout.Name, p.lastWords())
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case refusal == nil:
		return err
	}
	said := plain.Clip(plain.Line(p.redact(reasonOf(refusal))), maxQuoteRunes)
	if refusal.Code == rpcAuthRequired {
		return failf(codeAuth, "%s is not signed in (%s): %s", a.Label, said, a.signInAdvice())
	}
	return failf(codeRefused, "%s failed: %s", a.Label, said)
}

func (a Agent) signInAdvice() string {
	switch {
	case a.Provisioned:
		return fmt.Sprintf("check %s, %s and the model's id", config.DashScopeKey.Name, config.DashScopeRegion.Name)
	case a.Backend == generic:
		return "check its model and key in its own CLI"
	}
	return fmt.Sprintf("run `%s` to set its model and key", a.loginCommand())
}

// reasonOf joins an error's message with the details that some agents put in its data.
func reasonOf(refusal *acp.RequestError) string {
	var data struct{ Details, Message, Error string }
	var details string
	if json.Unmarshal(refusal.Data, &details) != nil {
		_ = json.Unmarshal(refusal.Data, &data) // any other shape adds nothing
		details = cmp.Or(data.Details, data.Message, data.Error)
	}
	if strings.Contains(refusal.Message, details) {
		return refusal.Message
	}
	return strings.TrimPrefix(refusal.Message+": "+details, "Internal error: ")
}

// lastWords is the end of what the process wrote outside the protocol, to follow a sentence.
func (p *process) lastWords() string {
	if said := p.output.last(p.redact); said != "" {
		return ". It said: " + said
	}
	return ""
}

// redact also hides the secrets of a command line that the user wrote, which a program repeats when it rejects one.
func (p *process) redact(text string) string {
	option := ""
	for _, word := range p.launch.argv {
		shown, hid := strings.CutSuffix(config.Guarded(option+word), config.Masked)
		if secret := (option + word)[max(len(shown), len(option)):]; hid && len(secret) >= 6 && p.agent.entry.ID == generic {
			text = strings.ReplaceAll(text, secret, "[REDACTED]")
		}
		if option = ""; strings.HasPrefix(word, "-") && !hid {
			option = word + " "
		}
	}
	return p.launch.env.redact(text)
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu  sync.Mutex
	end []byte
}

func (t *tail) Write(output []byte) (int, error) {
	const keep = 8 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end = append(t.end, output[max(0, len(output)-keep):]...)
	t.end = t.end[max(0, len(t.end)-keep):]
	return len(output), nil
}

// last is the end of it on one line, without stack frames or secrets.
func (t *tail) last(redact func(string) string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var kept strings.Builder
	for line := range strings.Lines(redact(ansi.Strip(string(t.end)))) {
		if !strings.HasPrefix(line, "    at ") {
			kept.WriteString(line)
		}
	}
	said := []rune(plain.Line(kept.String()))
	if len(said) > maxQuoteRunes {
		return "…" + string(said[len(said)-maxQuoteRunes:])
	}
	return string(said)
}
