package testkit

import (
	"bufio"
	"strings"
	"syscall"
)

// Serve runs `qwenaudio gateway` on a free port until the test ends, and returns its origin.
func (h *Home) Serve(env []string, flags ...string) string {
	h.tb.Helper()
	cmd := h.Command(append([]string{"gateway"}, flags...)...)
	cmd.Env, cmd.Stderr = append(append(cmd.Env, env...), "PORT=0"), h.tb.Output()
	out, _ := cmd.StdoutPipe()
	must(h.tb, cmd.Start())
	h.tb.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			h.tb.Errorf("the gateway ended with %v", err)
		}
	})
	line, _ := bufio.NewReader(out).ReadString('\n')
	_, address, ok := strings.Cut(strings.TrimSpace(line), "http://")
	if !ok {
		h.tb.Fatalf("the gateway said %q", line)
	}
	return "http://" + address
}
