package testkit

import (
	"fmt"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// A Key is a character's key, or one of those named here.
type Key rune

// Keys with names.
const (
	Space  Key = ' '
	Enter  Key = '\r'
	Escape Key = 0x1b
	CtrlC  Key = 0x03
)

// Kinds of key event, as the kitty protocol numbers them.
const (
	pressed = 1 + iota
	repeated
	released
)

// A common desktop's auto-repeat.
const (
	repeatDelay = 500 * time.Millisecond
	repeatEvery = 30 * time.Millisecond
)

// keyboard adds the kitty keyboard protocol to an emulator. Each screen has its own stack of flags.
type keyboard struct {
	screen    *vt.Emulator
	main, alt []int
}

func (k *keyboard) attach(screen *vt.Emulator) {
	k.screen, k.main, k.alt = screen, []int{0}, []int{0}
	on := func(prefix byte, fallback int, handle func(stack *[]int, n int)) {
		screen.RegisterCsiHandler(ansi.Command(prefix, 0, 'u'), func(params ansi.Params) bool {
			n, _, _ := params.Param(0, fallback)
			handle(k.stack(), n)
			return true
		})
	}
	on('>', 0, func(stack *[]int, flags int) { *stack = append(*stack, flags) })
	on('=', 0, func(stack *[]int, flags int) { (*stack)[len(*stack)-1] = flags })
	on('<', 1, func(stack *[]int, count int) {
		if *stack = (*stack)[:max(0, len(*stack)-count)]; len(*stack) == 0 {
			*stack = []int{0}
		}
	})
	on('?', 0, func(*[]int, int) { _, _ = fmt.Fprintf(screen.InputPipe(), "\x1b[?%du", k.flags()) })
}

func (k *keyboard) stack() *[]int {
	if k.screen.IsAltScreen() {
		return &k.alt
	}
	return &k.main
}

func (k *keyboard) flags() int {
	stack := *k.stack()
	return stack[len(stack)-1]
}

// encode returns what a terminal with these flags sends for a key event, which may be nothing.
func encode(key Key, event, flags int) string {
	has := func(flag int) bool { return flags&flag != 0 }
	isText := unicode.IsPrint(rune(key))
	escaped := has(ansi.KittyReportAllKeysAsEscapeCodes) || has(ansi.KittyDisambiguateEscapeCodes) && !isText && key != Enter
	switch {
	case event == released && (!has(ansi.KittyReportEventTypes) || key == Enter && !escaped):
		return ""
	case event != released && !escaped:
		return string(rune(key))
	case !has(ansi.KittyReportEventTypes):
		event = pressed
	}
	const shift, ctrl = 1, 4
	code, modifiers, text := unicode.ToLower(rune(key)), 0, ""
	if key == CtrlC {
		code, modifiers = 'c', ctrl
	} else if code != rune(key) {
		modifiers = shift
	}
	if isText && event != released && has(ansi.KittyReportAssociatedKeys) {
		text = fmt.Sprintf(";%d", key)
	}
	return fmt.Sprintf("\x1b[%d;%d:%d%su", code, 1+modifiers, event, text)
}

func (t *Terminal) send(key Key, event int) {
	t.mu.Lock()
	flags := t.keyboard.flags()
	t.mu.Unlock()
	_, _ = t.pty.WriteString(encode(key, event, flags)) // the key before may have ended the program
}

// ReportsReleases says whether the program has asked to hear of keys going up.
func (t *Terminal) ReportsReleases() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.keyboard.flags()&ansi.KittyReportEventTypes != 0
}

// Tap presses a key and lets go.
func (t *Terminal) Tap(key Key) {
	t.send(key, pressed)
	t.send(key, released)
}

// Type taps the key of each character.
func (t *Terminal) Type(text string) {
	for _, character := range text {
		t.Tap(Key(character))
	}
}

// Hold keeps a key down, auto-repeat included, until release is called.
func (t *Terminal) Hold(key Key) (release func()) {
	t.send(key, pressed)
	up, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for wait := repeatDelay; ; wait = repeatEvery {
			select {
			case <-time.After(wait):
				t.send(key, repeated)
			case <-up:
				t.send(key, released)
				return
			case <-t.exited:
				return
			}
		}
	}()
	return func() {
		close(up)
		<-done
	}
}
