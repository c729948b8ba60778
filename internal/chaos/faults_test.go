//go:build linux

package chaos

import (
	"os"
	"syscall"
	"time"

	"qwenaudio/internal/testkit"
)

// A fault strikes while the user is at work.
type fault struct {
	name string
	// strike returns what ends the fault, if it does not end by itself.
	strike func(*round) (heal func())
	// after, if set, looks at what this fault in particular could have broken.
	after func(*round)
}

func everydayFaults() []fault {
	return []fault{
		{"kill the gateway", kill(isGateway), nil},
		{"stall the gateway", stall(isGateway), nil},
		{"kill the TUI", kill(isTUI), (*round).wantTerminalBack},
		{"stall the TUI", stall(isTUI), nil},
		{"kill a command", kill(isCommand), nil},
		{"kill the agent", kill(isAgent), nil},
		{"stall the agent", stall(isAgent), nil},
		{"cut the provider's link", func(r *round) func() { r.link.cut(); return nil }, nil},
		{"stall the provider's link", func(r *round) func() { return r.link.stall() }, nil},
		{"kill the sound server", killSoundServer, (*round).wantSound},
		{"stall the sound server", stall(isSoundServer), (*round).wantSound},
		{"limit the size of files", limitFiles, (*round).liftAgain},
		{"limit the size of files, and kill the gateway", thenKillGateway(limitFiles), (*round).liftAgain},
	}
}

func diskFaults() []fault {
	return []fault{{"fill the disk", fillDisk, nil}, {"fill the disk, and kill the gateway", thenKillGateway(fillDisk), nil}}
}

func modelFaults() []fault {
	return []fault{
		{"stall the speech worker", amidSpeech(stall(isWorker)), (*round).wantLocalVoice},
		{"stall the LLM server", amidSpeech(stall(isOllama)), (*round).wantLocalVoice},
		{"kill the speech worker", amidSpeech(kill(isWorker)), (*round).wantLocalVoice},
		{"kill the LLM server", amidSpeech(kill(isOllama)), (*round).wantLocalVoice},
	}
}

// victim waits for one, while the user's work goes on.
func (r *round) victim(match func(process) bool) process {
	var found []process
	testkit.Eventually(r, "a process to strike", func() bool { found = ours(match); return len(found) > 0 })
	return found[r.dice.IntN(len(found))]
}

func kill(match func(process) bool) func(*round) func() {
	return func(r *round) func() {
		r.victim(match).signal(syscall.SIGKILL)
		return nil
	}
}

func stall(match func(process) bool) func(*round) func() {
	return func(r *round) func() {
		p := r.victim(match)
		p.signal(syscall.SIGSTOP)
		return func() { p.signal(syscall.SIGCONT) }
	}
}

func killSoundServer(r *round) func() {
	r.victim(isSoundServer).signal(syscall.SIGKILL)
	return func() {
		r.card.Stop()
		r.card.Start()
	}
}

// limitFiles lets nothing be written, or tears a line near the end of a journal.
func limitFiles(r *round) func() {
	journal := []string{"", "tasks.d/journal.jsonl", "memory-history.jsonl", "conversations/chaos.jsonl"}[r.dice.IntN(4)]
	size := r.dice.Int64N(1000)
	if info, err := os.Stat(r.data(journal)); err == nil && !info.IsDir() {
		size += info.Size()
	}
	return r.limitFiles(size)
}

func fillDisk(r *round) func() { return r.fillDisk(r.dice.Int64N(4) * 4096) }

func thenKillGateway(first func(*round) func()) func(*round) func() {
	return func(r *round) func() {
		gateway := r.victim(isGateway)
		heal := first(r)
		r.pause(300 * time.Millisecond)
		gateway.signal(syscall.SIGKILL)
		return heal
	}
}

func amidSpeech(strike func(*round) func()) func(*round) func() {
	return func(r *round) func() {
		r.busy.Go(func() { _ = r.askAloud() })
		r.pause(700 * time.Millisecond)
		return strike(r)
	}
}

func (r *round) wantTerminalBack() {
	r.screen.Wait()
	if changes := r.screen.Altered(); len(changes) > 0 {
		r.Errorf("the terminal is left with %v", changes)
	}
	r.openTUI()
}

// wantSound checks both ways: a question reaches the provider, and its answer the speaker.
func (r *round) wantSound() {
	heard := len(r.service.Committed())
	r.speak()
	from := r.card.Speaker.Len()
	testkit.Eventually(r, "the question to arrive", func() bool { return len(r.service.Committed()) > heard })
	r.card.Speaker.WaitForSound(from)
}

func (r *round) wantLocalVoice() {
	if err := r.askAloud(); err != nil {
		r.Errorf("at the local voice's next use: %v", err)
	}
}
