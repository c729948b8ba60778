package tui

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
)

// childVariable makes the test binary run the screen. Its value says where to panic, if anywhere.
const childVariable = "TUI_TEST_CHILD"

func TestMain(m *testing.M) {
	fault, isChild := os.LookupEnv(childVariable)
	if !isChild {
		time.Local = time.UTC // the golden screens show times of day
		m.Run()
		return
	}
	dial := func(context.Context, string) (Link, error) { return faultyLink{newFakeLink(""), fault}, nil }
	if err := Run(context.Background(), Options{Dial: dial, Gateway: &fakeGateway{}, Devices: chattyDevices{newFakeDevices()}}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// A faultyLink panics when it is sent a certain type of event.
type faultyLink struct {
	*fakeLink
	fault string
}

func (l faultyLink) Send(e api.Event) {
	if string(e.Type) == l.fault {
		panic("a planted fault")
	}
}

type chattyDevices struct{ *fakeDevices }

func (chattyDevices) Record(sink func([]int16)) { go sink([]int16{1}) }

func startScreen(t *testing.T, env ...string) *testkit.Terminal {
	t.Parallel()
	cmd := exec.Command(os.Args[0])
	cmd.Env = append([]string{childVariable + "=", "GORACE=atexit_sleep_ms=0"}, env...)
	return testkit.StartTerminal(t, cmd)
}

func endsRestored(t *testing.T, terminal *testkit.Terminal, want int) {
	t.Helper()
	if code := terminal.Wait(); code != want {
		t.Errorf("exit code %d, want %d", code, want)
	}
	if changes := terminal.Altered(); len(changes) > 0 {
		t.Errorf("the terminal was left with %v", changes)
	}
}

func TestSignalsRestoreTheTerminal(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		t.Run(signal.String(), func(t *testing.T) {
			terminal := startScreen(t)
			terminal.WaitFor("connecting")
			terminal.Signal(signal)
			endsRestored(t, terminal, 0)
		})
	}
}

func TestPanicsRestoreTheTerminal(t *testing.T) {
	// These are sent from the link's goroutine, from Update, and from the microphone's goroutine.
	for _, fault := range []api.Type{api.Connect, api.InputStart, api.AudioAppend} {
		t.Run(string(fault), func(t *testing.T) {
			terminal := startScreen(t, childVariable+"="+string(fault))
			if fault != api.Connect {
				terminal.WaitFor("connecting")
				terminal.Tap(testkit.Space)
			}
			endsRestored(t, terminal, 1)
			if !strings.Contains(terminal.Output(), "a planted fault") {
				t.Error("the panic was not reported")
			}
		})
	}
}

func TestSuspendRestoresTheTerminalAndResumes(t *testing.T) {
	terminal := startScreen(t)
	terminal.WaitFor("connecting")
	terminal.Signal(syscall.SIGTSTP)
	testkit.Eventually(t, "the terminal is restored", func() bool { return len(terminal.Altered()) == 0 })
	testkit.Eventually(t, "the screen is back", func() bool {
		terminal.Signal(syscall.SIGCONT)
		return len(terminal.Altered()) > 0 && terminal.Shows("connecting")
	})
	terminal.Tap(testkit.CtrlC)
	endsRestored(t, terminal, 0)
}

func TestInputMethodTextArrivesWhole(t *testing.T) {
	terminal := startScreen(t)
	terminal.WaitFor("connecting")
	terminal.Type("你好\u3000世界")
	terminal.WaitFor("❯ 你好 世界")
}

func TestNoColor(t *testing.T) {
	terminal := startScreen(t, "NO_COLOR=1")
	terminal.WaitFor("connecting")
	if output := terminal.Output(); strings.Contains(output, "38;2;") || strings.Contains(output, "38;5;") {
		t.Errorf("there is colour in %q", output)
	}
}
