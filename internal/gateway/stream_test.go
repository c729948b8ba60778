package gateway

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/internal/api"
)

func TestAStreamThatIsNotReadIsDropped(t *testing.T) {
	event, written := api.Event{Content: strings.Repeat("x", 1<<20)}, make(chan int)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		out, count := newStream(w, r), 0
		out.Push(event)
		for next := range out.All(out.open) {
			out.write(next)
			out.Push(event)
			count++
		}
		written <- count
	}))
	defer server.Close()
	response, err := http.Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if count := <-written; count > 64 {
		t.Errorf("%d MiB were written to a client that read none", count)
	}
}

func TestAQuietStreamShowsAProxyThatItIsAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answer := httptest.NewRecorder()
		out := newStream(answer, httptest.NewRequest(http.MethodGet, "/", nil))
		time.AfterFunc(time.Minute, out.drop)
		for event := range out.events() {
			t.Errorf("got %+v", event)
		}
		if got := answer.Body.String(); got != ":\n\n:\n\n" {
			t.Errorf("a quiet minute wrote %q", got)
		}
	})
}
