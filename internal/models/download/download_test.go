package download

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const content = "hello, this is a model\n"

func model() File {
	return File{URL: "http://hub.test/model", Size: int64(len(content)), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
}

// A spoiler changes the response to the nth request.
type spoiler func(request int, r *http.Request, response *http.Response)

// A server answers in memory, so that tests can run on synctest's clock.
type server struct {
	ranges []string
	spoil  spoiler // may be nil
}

func (s *server) RoundTrip(r *http.Request) (*http.Response, error) {
	s.ranges = append(s.ranges, r.Header.Get("Range"))
	recorder := httptest.NewRecorder()
	http.ServeContent(recorder, r, "", time.Time{}, strings.NewReader(content))
	response := recorder.Result()
	if s.spoil != nil {
		s.spoil(len(s.ranges), r, response)
	}
	return response, nil
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// cut ends a body after n bytes, with what end returns.
func cut(response *http.Response, n int64, end func() error) {
	response.Body = io.NopCloser(io.MultiReader(io.LimitReader(response.Body, n), readFunc(func([]byte) (int, error) { return 0, end() })))
}

func broken() error { return io.ErrUnexpectedEOF }

type tally struct{ found, received int64 }

func (t *tally) Expect(int64)     {}
func (t *tally) Found(n int64)    { t.found += n }
func (t *tally) Received(n int64) { t.received += n }

func TestFetch(t *testing.T) {
	const gitBlobOfContent = "6b81214f0cb6cfb94529b2f6c39c3a73c0ac1111"
	replaceBody := func(body string) spoiler {
		return func(_ int, _ *http.Request, response *http.Response) {
			response.StatusCode, response.Body = http.StatusOK, io.NopCloser(strings.NewReader(body))
		}
	}
	for name, test := range map[string]struct {
		left    string // by an earlier run
		gitBlob string
		spoil   spoiler
		ranges  []string
		failure string
	}{
		"whole":                 {ranges: []string{""}},
		"by git's hash":         {gitBlob: gitBlobOfContent, ranges: []string{""}},
		"with a wrong git hash": {gitBlob: strings.Repeat("0", 40), failure: "does not match its checksum"},
		"resumed":               {left: content[:5], ranges: []string{"bytes=5-"}},
		"all but renamed":       {left: content},
		"damaged on disk":       {left: "XXXXX", ranges: []string{"bytes=5-", ""}},
		"too long on disk":      {left: content + "X", ranges: []string{""}},
		"with ranges ignored":   {left: content[:5], spoil: replaceBody(content), ranges: []string{"bytes=5-"}},
		"changed on the way":    {spoil: replaceBody(strings.ToUpper(content)), failure: "does not match its checksum"},
		"far too long":          {spoil: replaceBody(strings.Repeat(content, 1000)), failure: "does not match its checksum"},
		"always short":          {spoil: replaceBody("hello"), failure: "less than the whole file"},
		"broken every 4 bytes": {
			spoil:  func(_ int, _ *http.Request, response *http.Response) { cut(response, 4, broken) },
			ranges: []string{"", "bytes=4-", "bytes=8-", "bytes=12-", "bytes=16-", "bytes=20-"},
		},
		"silent after 4 bytes": {
			spoil: func(request int, r *http.Request, response *http.Response) {
				if request == 1 {
					cut(response, 4, func() error { <-r.Context().Done(); return context.Cause(r.Context()) })
				}
			},
			ranges: []string{"", "bytes=4-"},
		},
		"from a busy server": {
			spoil: func(request int, _ *http.Request, response *http.Response) {
				response.StatusCode = []int{503, 429, 200}[request-1]
			},
			ranges: []string{"", "", ""},
		},
		"from a dead server": {
			spoil:  func(_ int, _ *http.Request, response *http.Response) { response.StatusCode = 502 },
			ranges: []string{"", "", "", ""}, failure: "hub.test cannot be reached: it answers 502",
		},
		"refused": {
			spoil:  func(_ int, _ *http.Request, response *http.Response) { response.StatusCode = 403 },
			ranges: []string{""}, failure: "hub.test answered 403",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				path, file := filepath.Join(t.TempDir(), "model"), model()
				if test.gitBlob != "" {
					file.SHA256, file.GitBlob = "", test.gitBlob
				}
				if err := os.WriteFile(path+".partial", []byte(test.left), 0o600); err != nil {
					t.Fatal(err)
				}
				source, meter := &server{spoil: test.spoil}, &tally{}
				err := Fetch(t.Context(), &http.Client{Transport: source}, file, path, meter)
				got, absent := os.ReadFile(path)
				if test.failure != "" && (err == nil || !strings.Contains(err.Error(), test.failure) || absent == nil) {
					t.Errorf("got %q, %v; want no file and %q", got, err, test.failure)
				}
				if test.failure == "" && (err != nil || !bytes.Equal(got, []byte(content)) || meter.found+meter.received != file.Size) {
					t.Errorf("got %q, %v, having counted %+v", got, err, meter)
				}
				if (test.ranges != nil || test.failure == "") && !slices.Equal(source.ranges, test.ranges) {
					t.Errorf("it asked for %q, want %q", source.ranges, test.ranges)
				}
			})
		})
	}
}

func TestCancellingKeepsWhatArrived(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	source := &server{spoil: func(_ int, _ *http.Request, response *http.Response) {
		cut(response, 7, func() error { cancel(); return ctx.Err() })
	}}
	path := filepath.Join(t.TempDir(), "model")
	err := Fetch(ctx, &http.Client{Transport: source}, model(), path, &tally{})
	if kept, _ := os.ReadFile(path + ".partial"); !errors.Is(err, context.Canceled) || errors.Is(err, ErrUnreachable) || string(kept) != content[:7] {
		t.Errorf("kept %q, with %v", kept, err)
	}
}
