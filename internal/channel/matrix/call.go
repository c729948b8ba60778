package matrix

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"qwenaudio/config"
)

const (
	// longPoll is how long the homeserver holds a sync that has nothing to tell.
	longPoll       = 50 * time.Second
	callLimit      = longPoll + 20*time.Second
	maxAnswerBytes = 32 << 20
	longestWait    = 10 * time.Minute
)

var errTooLarge = fmt.Errorf("the homeserver's answer is over the limit of %d MiB", maxAnswerBytes>>20)

// A failure is an answer other than 200.
type failure struct {
	status       int
	Code         string `json:"errcode"`
	Message      string `json:"error"`
	RetryAfterMs int64  `json:"retry_after_ms"`
}

func (f *failure) Error() string {
	switch {
	case f.status == http.StatusUnauthorized:
		return fmt.Sprintf("the homeserver refuses %s (%s): log in again for a new one, and restart the gateway", config.MatrixToken.Name, f.Code)
	case f.Code == "" && f.status < http.StatusInternalServerError:
		return fmt.Sprintf("%s answers %d, and not as a homeserver does: check the address", config.MatrixHomeserver.Name, f.status)
	}
	return fmt.Sprintf("the homeserver answers %d: %s", f.status, cmp.Or(f.Message, http.StatusText(f.status)))
}

// Unwrap has the next try wait for as long as the homeserver asks.
func (f *failure) Unwrap() error {
	if f.RetryAfterMs <= 0 {
		return nil
	}
	return &backoff.RetryAfterError{Duration: time.Duration(min(f.RetryAfterMs, longestWait.Milliseconds())) * time.Millisecond}
}

// isRefusal reports the homeserver's own, lasting no. A proxy's may pass.
func isRefusal(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && (f.Code == "M_FORBIDDEN" || f.Code == "M_NOT_FOUND" || f.Code == "M_TOO_LARGE")
}

// call sends the token in a header alone, so that no address in an error or a log holds it.
func (c *Client) call(ctx context.Context, method, path string, body, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // the types are ours
	}
	request, err := http.NewRequestWithContext(ctx, method, c.homeserver+"/_matrix/client/v3"+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return fmt.Errorf("cannot reach %s: %w", request.URL.Host, err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	switch {
	case err != nil:
		return fmt.Errorf("the answer of %s broke off: %w", request.URL.Host, err)
	case len(content) > maxAnswerBytes:
		return errTooLarge
	case response.StatusCode != http.StatusOK:
		f := &failure{status: response.StatusCode}
		_ = json.Unmarshal(content, f) // a proxy's page is not JSON
		f.Message = strings.ReplaceAll(f.Message, c.token, "[REDACTED]")
		return f
	case json.Unmarshal(content, answer) != nil:
		return &failure{status: response.StatusCode}
	}
	return nil
}
