package cli_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
)

func dialPort(t *testing.T, origin string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(origin, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(testkit.Patience))
	return conn
}

// statusOf sends a request's first line and further headers as they are.
func statusOf(t *testing.T, conn net.Conn, line, headers string) int {
	t.Helper()
	fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", line, headers)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestHeadersAndRatesAreLimited(t *testing.T) {
	home := testkit.NewHome(t)
	origin := serve(t, home, withToken)
	if got := statusOf(t, dialPort(t, origin), "GET /livez", "Filler: "+strings.Repeat("x", 70<<10)+"\r\n"); got != 431 {
		t.Errorf("long headers got %d", got)
	}
	if got := statusOf(t, dialPort(t, origin), "OPTIONS *", ""); got != 401 {
		t.Errorf("OPTIONS with no token got %d", got)
	}
	conn, served := dialPort(t, origin), 0
	for statusOf(t, conn, "GET "+api.InputPath, "Authorization: Bearer "+token+"\r\n") != 429 {
		served++
	}
	if served < 500 {
		t.Errorf("only %d requests were served", served)
	}
	bearing(t, origin, pair(t, home, "laptop").Key).get(200, api.InputPath)
}

func TestSilentConnectionsFillThePortOnlyUntilTheyAreClosed(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	origin := serve(t, home, withToken)
	first := dialPort(t, origin)
	for range 511 {
		dialPort(t, origin)
	}
	home.Run("tasks") // the private socket is not counted
	if got := statusOf(t, dialPort(t, origin), "GET /livez", ""); got != 200 {
		t.Errorf("the one that waited got %d", got)
	}
	_ = first.SetDeadline(time.Now().Add(3 * time.Second))
	if _, err := io.ReadAll(first); err != nil {
		t.Errorf("another was served while this one was open: %v", err)
	}
}
