package testkit

import (
	"io"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const (
	terminalColumns = 100
	terminalRows    = 30
)

// A Terminal runs a program on a pseudo-terminal and emulates the screen. It speaks the kitty keyboard protocol.
type Terminal struct {
	// Started is when the program was launched.
	Started time.Time

	tb      testing.TB
	cmd     *exec.Cmd
	pty     *os.File
	initial *term.State
	exited  chan struct{} // closes once the program is gone and its output is on the screen

	mu       sync.Mutex
	screen   *vt.Emulator
	keyboard keyboard
	modes    map[ansi.Mode]bool
	output   []byte
	drawn    time.Time // first
	redrawn  time.Time // last
}

// StartTerminal runs cmd until the test ends. A failed test logs the screen.
func StartTerminal(tb testing.TB, cmd *exec.Cmd) *Terminal {
	tb.Helper()
	master, slave, err := pty.Open()
	must(tb, err)
	defer slave.Close()
	must(tb, pty.Setsize(master, &pty.Winsize{Cols: terminalColumns, Rows: terminalRows}))
	t := &Terminal{tb: tb, cmd: cmd, pty: master, exited: make(chan struct{})}
	t.initial, err = term.GetState(master.Fd())
	must(tb, err)
	t.emulate()

	cmd.Env = append(cmd.Environ(), "TERM=xterm-256color", "COLORTERM=truecolor")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	t.Started = time.Now()
	must(tb, cmd.Start())
	go t.answerQueries()
	go func() {
		_, _ = io.Copy(writerFunc(t.draw), master) // ends with an error when the program's side closes
		_ = cmd.Wait()
		close(t.exited)
	}()
	tb.Cleanup(t.close)
	return t
}

func (t *Terminal) emulate() {
	t.screen, t.modes = vt.NewEmulator(terminalColumns, terminalRows), map[ansi.Mode]bool{}
	t.screen.SetCallbacks(vt.Callbacks{
		EnableMode:  func(mode ansi.Mode) { t.modes[mode] = true },
		DisableMode: func(mode ansi.Mode) { t.modes[mode] = false },
	})
	t.keyboard.attach(t.screen)
}

// answerQueries keeps reading after the program has gone, or the emulator would block on its next reply.
func (t *Terminal) answerQueries() {
	_, _ = io.Copy(writerFunc(func(reply []byte) { _, _ = t.pty.Write(reply) }), t.screen)
}

func (t *Terminal) draw(b []byte) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.output, t.redrawn = append(t.output, b...), now
	_, _ = t.screen.Write(b)
	if t.drawn.IsZero() && strings.TrimSpace(t.screen.String()) != "" {
		t.drawn = now
	}
}

func (t *Terminal) close() {
	if t.tb.Failed() {
		t.tb.Logf("the screen:\n%s", t.Screen())
	}
	_ = t.cmd.Process.Kill()
	<-t.exited
	_ = t.screen.InputPipe().(io.Closer).Close()
	_ = t.pty.Close()
}

// Screen is the text on the screen.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

// Styled is the text on the screen, with the sequences that give its colours.
func (t *Terminal) Styled() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.Render()
}

// Frame is the text on the screen, and when the program last wrote to it.
func (t *Terminal) Frame() (text string, drawn time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String(), t.redrawn
}

// Output is every byte that the program has written, including what it has since drawn over.
func (t *Terminal) Output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.output)
}

// Shows reports whether text is on the screen, whatever its case and wherever its lines break.
func (t *Terminal) Shows(text string) bool {
	words := strings.Join(strings.Fields(t.Screen()), " ")
	return strings.Contains(strings.ToLower(words), strings.ToLower(text))
}

// WaitFor waits until the screen shows text.
func (t *Terminal) WaitFor(text string) {
	t.tb.Helper()
	Eventually(t.tb, "the screen to show "+text, func() bool {
		gone := t.hasExited()
		shown := t.Shows(text)
		if gone && !shown {
			t.tb.Fatalf("the program ended (%v) before it showed %s", t.cmd.ProcessState, text)
		}
		return shown
	})
}

// FirstFrame waits for the first visible text, and returns when it arrived.
func (t *Terminal) FirstFrame() (drawn time.Time) {
	t.tb.Helper()
	Eventually(t.tb, "the first frame", func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		drawn = t.drawn
		return !drawn.IsZero()
	})
	return drawn
}

// Signal sends the program a signal.
func (t *Terminal) Signal(signal os.Signal) {
	t.tb.Helper()
	must(t.tb, t.cmd.Process.Signal(signal))
}

// Wait waits for the program to end, and returns its exit code.
func (t *Terminal) Wait() int {
	t.tb.Helper()
	Eventually(t.tb, "the program to end", t.hasExited)
	return t.cmd.ProcessState.ExitCode()
}

func (t *Terminal) hasExited() bool {
	select {
	case <-t.exited:
		return true
	default:
		return false
	}
}

// Altered lists the ways in which the terminal is not as a shell would want it.
func (t *Terminal) Altered() (changes []string) {
	t.tb.Helper()
	state, err := term.GetState(t.pty.Fd())
	must(t.tb, err)
	t.mu.Lock()
	defer t.mu.Unlock()
	for change, present := range map[string]bool{
		"raw mode":         !reflect.DeepEqual(state, t.initial),
		"alternate screen": t.screen.IsAltScreen(),
		"hidden cursor":    t.screen.CursorHidden(),
		"key reports":      t.keyboard.flags() != 0,
		"bracketed paste":  t.modes[ansi.ModeBracketedPaste],
		"focus reports":    t.modes[ansi.ModeFocusEvent],
		"mouse reports":    t.modes[ansi.ModeMouseNormal] || t.modes[ansi.ModeMouseButtonEvent] || t.modes[ansi.ModeMouseAnyEvent],
	} {
		if present {
			changes = append(changes, change)
		}
	}
	return changes
}

type writerFunc func([]byte)

func (write writerFunc) Write(b []byte) (int, error) {
	write(b)
	return len(b), nil
}
