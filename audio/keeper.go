package audio

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// checkEvery paces the watchdog, which runs only while a device is in use.
	checkEvery = 200 * time.Millisecond
	// A stream is dead after this many checks with no callback. Counting checks
	// rather than time forgives a pause of our own process.
	deadChecks   = 4
	wakingChecks = 20 // before the first callback: a headset may take 3 s
	// outage is how long speech waits for a device that was lost.
	outage     = 3 * time.Second
	retryEvery = 400 * time.Millisecond
	// driverLimit is how long a call of the driver may take. On a frozen sound server each takes half a minute.
	driverLimit = 5 * time.Second
	// quickScan is the most that looking for new devices may add to a cold start.
	quickScan = 40 * time.Millisecond
)

const unresponsive = "the device does not respond"

// A need is how much a device is wanted.
type need int

const (
	unneeded need = iota
	standby       // likely to be used soon
	busy
)

// A streamUser is the microphone or the speaker, as the keeper sees it.
type streamUser interface {
	need() need
	// attach precedes a stream's first exchange, started follows its opening, and detach its last exchange.
	attach(Device)
	started(latency time.Duration)
	exchange(samples []int16)
	detach()
	// abandon says that no device is coming.
	abandon()
}

// A line is one direction's stream, and what the keeper knows about it.
type line struct {
	direction Direction
	name      string
	user      streamUser

	stream    Stream
	callbacks atomic.Int64
	seen      int64 // callbacks at the last check
	missed    int   // checks since that number moved
	lostAt    time.Time
	retryAt   time.Time
	condition Condition // guarded by keeper.mu
}

type listing struct {
	devices []Device
	err     error
}

// The keeper opens, watches and closes the streams. It alone calls the driver.
type keeper struct {
	driver         Driver
	lines          [2]*line
	changed, needs signal
	listings       chan chan<- listing

	found    listing
	scanCost time.Duration
	fresh    bool // found dates from this round of the loop

	mu     sync.Mutex
	wanted [2]string // the names that the lines are to have
	stuck  bool      // in a call of the driver, for over driverLimit
}

func newKeeper(driver Driver, changed, needs signal, input, output *line) *keeper {
	return &keeper{
		driver: driver, lines: [2]*line{input, output}, wanted: [2]string{input.name, output.name},
		changed: changed, needs: needs, listings: make(chan chan<- listing),
	}
}

func (k *keeper) run(ctx context.Context) {
	defer k.driver.Close()
	defer k.closeAll()
	k.supervised(k.scan)
	var check <-chan time.Time
	for ctx.Err() == nil {
		k.supervised(func() {
			k.rename()
			k.dropFailed()
			k.reconcile()
		})
		k.fresh = false
		if check == nil && slices.ContainsFunc(k.lines[:], (*line).watched) {
			check = time.After(checkEvery)
		}
		select {
		case <-ctx.Done():
		case <-k.needs:
		case <-check:
			check = nil
			k.supervised(k.watch)
		case reply := <-k.listings:
			if !k.anyOpen() {
				k.supervised(k.scan)
			}
			reply <- listing{slices.Clone(k.found.devices), k.found.err}
		}
	}
}

// supervised calls the driver. No such call can be cancelled, so while one hangs the conversation goes on without sound.
func (k *keeper) supervised(work func()) {
	done, recovered := make(chan struct{}), make(chan struct{})
	overdue := time.AfterFunc(driverLimit, func() {
		defer close(recovered)
		k.setStuck(true)
		defer k.setStuck(false)
		for {
			for _, l := range k.lines {
				l.user.abandon()
			}
			select {
			case <-done:
				return
			case <-time.After(retryEvery):
			}
		}
	})
	work()
	if close(done); !overdue.Stop() {
		<-recovered
	}
}

func (k *keeper) setStuck(stuck bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stuck = stuck
	k.changed.raise()
}

func (k *keeper) want(input, output string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.wanted = [2]string{input, output}
	k.needs.raise()
}

// rename moves the lines to the devices that are wanted.
func (k *keeper) rename() {
	k.mu.Lock()
	wanted := k.wanted
	k.mu.Unlock()
	if input, output := k.lines[Input], k.lines[Output]; wanted != [2]string{input.name, output.name} {
		input.name, output.name = wanted[Input], wanted[Output]
		k.scan()
	}
}

func (l *line) watched() bool { return l.stream != nil || l.user.need() != unneeded }

// reconcile makes the streams match the needs. The microphone goes first, as a word may be under way.
func (k *keeper) reconcile() {
	for _, l := range k.lines {
		switch needed := l.user.need() != unneeded; {
		case !needed && l.stream != nil:
			l.close()
			if !k.anyOpen() {
				k.scan() // nobody is waiting now
			}
		case needed && l.stream == nil && !time.Now().Before(l.retryAt):
			k.open(l)
		}
	}
}

// open tries the devices that it knows, and then looks again unless that would cut the other direction off.
func (k *keeper) open(l *line) {
	_, fault := choose(k.found.devices, l.direction, l.name)
	other := k.lines[1-l.direction]
	mayScan := other.stream == nil || other.user.need() != busy
	worthScan := k.scanCost < quickScan && (fault != NoFault || !k.anyOpen())
	if !k.fresh && mayScan && worthScan {
		k.scan()
	}
	opened := k.tryOpen(l)
	if !opened && !k.fresh && mayScan {
		k.scan()
		opened = k.tryOpen(l)
	}
	if opened {
		l.lostAt = time.Time{}
		return
	}
	l.retryAt = time.Now().Add(retryEvery)
	if time.Since(l.lostAt) > outage {
		l.user.abandon()
	}
}

func (k *keeper) tryOpen(l *line) bool {
	device, condition := k.pick(l)
	defer func() { k.setCondition(l, condition) }()
	if condition.Fault == NoDevice {
		return false
	}
	l.callbacks.Store(0)
	l.seen, l.missed = 0, 0
	l.user.attach(device)
	stream, err := k.driver.Open(device, func(samples []int16) {
		l.callbacks.Add(1)
		l.user.exchange(samples)
	})
	if err != nil {
		l.user.detach()
		condition.Fault, condition.Detail = OpenFailed, err.Error()
		return false
	}
	l.stream = stream
	l.user.started(stream.Latency())
	if condition.Fault == NoFault && time.Since(l.lostAt) < 2*outage {
		condition.Fault = Reopened
	}
	return true
}

func (k *keeper) pick(l *line) (Device, Condition) {
	device, fault := choose(k.found.devices, l.direction, l.name)
	condition := Condition{Device: device.Name, Wanted: l.name, Fault: fault}
	if k.found.err != nil {
		condition.Detail = k.found.err.Error()
	}
	return device, condition
}

// dropFailed spares the next recording the wait for watch. A stream that never ran is left to that.
func (k *keeper) dropFailed() {
	if !slices.ContainsFunc(k.lines[:], func(l *line) bool { return l.stream != nil && l.seen > 0 && l.stream.Failed() }) {
		return
	}
	for _, l := range k.lines {
		l.missed++ // both count as lost, so that an answer waits for its speaker
	}
	k.scan()
}

// watch restarts the driver when a stream has died, which it may do without a word.
func (k *keeper) watch() {
	for _, l := range k.lines {
		if l.stream == nil || !l.dead() {
			continue
		}
		neverRan := l.seen == 0
		k.scan()
		if neverRan { // opening it again and again would hold the answer up for ever
			_, condition := k.pick(l)
			condition.Fault, condition.Detail = OpenFailed, unresponsive
			k.setCondition(l, condition)
			l.lostAt, l.retryAt = time.Time{}, time.Now().Add(retryEvery)
			l.user.abandon()
		}
	}
}

func (l *line) dead() bool {
	if n := l.callbacks.Load(); n != l.seen {
		l.seen, l.missed = n, 0
		return false
	}
	l.missed++
	return l.missed >= wakingChecks || l.missed >= deadChecks && l.seen > 0
}

// scan closes both streams, as the driver requires. The next round reopens those still needed.
func (k *keeper) scan() {
	if k.anyOpen() {
		k.closeAll()
		k.needs.raise()
	}
	start := time.Now()
	k.found.devices, k.found.err = k.driver.Scan()
	k.scanCost, k.fresh = time.Since(start), true
	for _, l := range k.lines {
		// Only opening a device can show that it works again.
		if _, condition := k.pick(l); l.condition.Fault != OpenFailed || condition.Device != l.condition.Device {
			k.setCondition(l, condition)
		}
	}
}

func (k *keeper) anyOpen() bool {
	return k.lines[Input].stream != nil || k.lines[Output].stream != nil
}

func (k *keeper) closeAll() {
	for _, l := range k.lines {
		if l.stream == nil {
			continue
		}
		if l.missed > 0 {
			l.lostAt = time.Now() // a sound server takes both streams with it
		}
		l.close()
	}
}

func (l *line) close() {
	l.stream.Close()
	l.stream = nil
	l.user.detach()
}

func (k *keeper) setCondition(l *line, condition Condition) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if l.condition != condition {
		l.condition = condition
		k.changed.raise()
	}
}

func (k *keeper) conditions() (input, output Condition) {
	k.mu.Lock()
	defer k.mu.Unlock()
	input, output = k.lines[Input].condition, k.lines[Output].condition
	if k.stuck {
		input.Fault, input.Detail = OpenFailed, unresponsive
		output.Fault, output.Detail = OpenFailed, unresponsive
	}
	return input, output
}
