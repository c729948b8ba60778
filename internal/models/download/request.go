// Package download fetches files over a connection that may break: it retries,
// resumes and verifies.
package download

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v5"

	"qwenaudio/internal/plain"
)

const (
	idleLimit  = 30 * time.Second // without a byte, before the connection is given up
	tries      = 4                // in a row that bring nothing
	firstPause = 300 * time.Millisecond
	maxSmall   = 32 << 20
)

// ErrUnreachable is a failure of the network or of a server, which another host might not have.
var ErrUnreachable = errors.New("cannot be reached")

// A Refusal is a server's final no.
type Refusal struct {
	Host   string
	Status int
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s answered %d %s", r.Host, r.Status, http.StatusText(r.Status))
}

// Small returns the reply to a GET of address.
func Small(ctx context.Context, client *http.Client, address string) (body []byte, header http.Header, err error) {
	err = retry(ctx, func() error {
		response, err := get(ctx, client, address, 0)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		header = response.Header
		body, err = io.ReadAll(io.LimitReader(response.Body, maxSmall))
		return err
	})
	return body, header, err
}

// JSON decodes the reply to a GET of address.
func JSON(ctx context.Context, client *http.Client, address string, into any) (http.Header, error) {
	body, header, err := Small(ctx, client, address)
	if err == nil && json.Unmarshal(body, into) != nil {
		err = fmt.Errorf("%s did not answer with the JSON expected of it", hostOf(address))
	}
	return header, err
}

// retry repeats attempt while it fails with ErrUnreachable.
func retry(ctx context.Context, attempt func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = firstPause, 2
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := attempt()
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || !errors.Is(err, ErrUnreachable) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(0))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// get asks for address from offset on. The request, and any read of its body, fails after idleLimit of silence.
func get(ctx context.Context, client *http.Client, address string, offset int64) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watchedBody{host: hostOf(address), cancel: cancel}
	body.idle = time.AfterFunc(idleLimit, func() { cancel(fmt.Errorf("nothing arrived for %s", idleLimit)) })
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.Join(err, body.Close())
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := client.Do(request)
	if err != nil {
		_ = body.Close()
		return nil, unreachable(body.host, err)
	}
	body.source, response.Body = response.Body, body
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	_ = body.Close()
	if status := response.StatusCode; status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		return nil, unreachable(body.host, fmt.Errorf("it answers %d %s", status, http.StatusText(status)))
	}
	return nil, &Refusal{body.host, response.StatusCode}
}

type watchedBody struct {
	source io.ReadCloser
	host   string
	idle   *time.Timer
	cancel context.CancelCauseFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	b.idle.Reset(idleLimit)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unreachable(b.host, err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	b.idle.Stop()
	if b.source == nil {
		return nil
	}
	return b.source.Close()
}

func unreachable(host string, cause error) error {
	if inner, ok := errors.AsType[*url.Error](cause); ok {
		cause = inner.Err // a signed address is long, and not for logs
	}
	return fmt.Errorf("%s %w: %w", host, ErrUnreachable, cause)
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "the server"
	}
	return plain.Line(parsed.Host)
}
