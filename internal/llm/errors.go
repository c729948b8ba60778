package llm

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"qwenaudio/internal/plain"
)

// ErrNoTools marks a refusal to take tools. The same request may work without them.
var ErrNoTools = errors.New("the model takes no tools")

// ErrStalled marks a server that has sent nothing for minutes.
var ErrStalled = errors.New("stopped answering")

var (
	errBrokeOff   = errors.New("broke off in the middle of its answer")
	errEndless    = errors.New("its answer is over the limit of 1 MiB")
	errNotAStream = errors.New("sent no chat completion stream (the base URL usually ends in /v1)")
)

// passing reports whether trying again could help.
func passing(err error) bool {
	if status, _ := refusal(err); status != 0 {
		return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return false
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF)
}

// refusal is the status and message of an HTTP error; the status is 0 for other errors.
func refusal(err error) (status int, message string) {
	if api, ok := errors.AsType[*openai.APIError](err); ok {
		return api.HTTPStatusCode, api.Message
	}
	if request, ok := errors.AsType[*openai.RequestError](err); ok {
		return request.HTTPStatusCode, string(request.Body)
	}
	return 0, ""
}

// explain words the failure of a kind of model for the user.
func (e Endpoint) explain(kind string, err error, withTools bool) error {
	who := "the " + kind + " model " + e.Model
	if address, parseErr := url.Parse(e.BaseURL); parseErr == nil {
		who = fmt.Sprintf("the %s model %s at %s", kind, e.Model, address.Host)
	}
	status, message := refusal(err)
	if e.APIKey != "" {
		message = strings.ReplaceAll(message, e.APIKey, "[key]") // servers quote a key that they refuse
	}
	message = fmt.Sprintf("%.300s", plain.Line(message))
	failed, unreachable := errors.AsType[*url.Error](err)
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("%s refused the API key (%d): %s", who, status, message)
	case status == http.StatusBadRequest && withTools && strings.Contains(strings.ToLower(message), "tool"):
		return fmt.Errorf("%s: %w: %s", who, ErrNoTools, message)
	case status != 0:
		return fmt.Errorf("%s answered %d %s: %s", who, status, http.StatusText(status), message)
	case message != "":
		return fmt.Errorf("%s failed: %s", who, message)
	case unreachable:
		return fmt.Errorf("cannot reach %s: %w", who, failed.Err)
	case errors.Is(err, ErrStalled) || errors.Is(err, errNotAStream):
		return fmt.Errorf("%s %w", who, err)
	case errors.Is(err, errBrokeOff) || passing(err):
		return fmt.Errorf("%s %w", who, errBrokeOff)
	}
	return fmt.Errorf("%s failed: %w", who, err)
}
