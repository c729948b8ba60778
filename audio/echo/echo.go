// Package echo takes a speaker's sound out of a microphone's, both at 16 kHz.
//
// A locator finds the echo's delay, a reference replays the speaker's sound at
// that delay and at the microphone's pace, and an adaptive filter subtracts what
// the room makes of it. What is left would still pass for a voice, so a door lets
// it through only while it holds more than the residue of echo that is expected.
package echo

import "math"

const (
	rate      = 16000
	blockSize = 128 // 8 ms, the unit of all durations that are not said to be in samples
	frameSize = 2 * blockSize
	bins      = blockSize + 1
	second    = rate / blockSize

	// patience is how many samples of the microphone's may wait for a late speaker.
	patience = 5 * blockSize
	// Found so many samples from where it was, an echo has moved rather than changed. While it is followed, the bar is higher.
	smallShift, largeShift = 0.4, 2
	// How much of the response is to be learnt again in either case.
	shiftedShare, changedShare = 0.03, 2
	// After the echo of the last sound, its reverberation is loud for a while and can be told for longer.
	loudTail, faintTail = second / 4, second * 3 / 4
)

type (
	block    [blockSize]float64
	spectrum [bins]complex128
	powers   [bins]float64
)

// A Duplex says when Clean gives zeros for as long as the speaker can be heard.
type Duplex int

// The kinds of Duplex.
const (
	Auto Duplex = iota // while echo is out of control
	Half               // always
	Full               // never, though echo that is out of control then gets through
)

// A Canceller follows one speaker and one microphone. It keeps what it has learnt for as long as it lives.
type Canceller struct {
	Duplex Duplex

	waiting   []int16
	reference reference
	locator   *locator
	filter    *filter
	frames    *framer
	noise     *noise
	residue   *residue
	agreement agreement
	door      door
	trust     trust
	straggler straggler
}

// New returns a Canceller that knows nothing of the room, and so is deaf at first while the speaker sounds.
func New() *Canceller {
	return &Canceller{
		reference: newReference(), locator: newLocator(), filter: newFilter(),
		frames: newFramer(), noise: newNoise(), residue: newResidue(),
	}
}

// Played takes what the speaker is given, silence too, before Clean takes its echo.
func (c *Canceller) Played(pcm []int16) { c.reference.add(pcm) }

// Interrupted says that either stream has had a gap, or has moved to another device.
func (c *Canceller) Interrupted() {
	c.trust.lose(c.soundedWithin(0))
	c.locator.forget()
}

// Uncontrolled reports that there has been echo for some seconds which could not be followed.
func (c *Canceller) Uncontrolled() bool { return c.trust.uncontrolled }

// Clean returns the microphone's sound without the speaker's, 8 to 16 ms late.
func (c *Canceller) Clean(pcm []int16) (clean []int16) {
	c.waiting = append(c.waiting, pcm...)
	for ; len(c.waiting) >= blockSize; c.waiting = c.waiting[blockSize:] {
		anchored := c.trust.state != searching
		if anchored && !c.reference.ready() && len(c.waiting) < blockSize+patience {
			break
		}
		if !c.reference.keepStep(len(c.waiting), anchored) && anchored {
			c.Interrupted()
		}
		var mic block
		for i := range mic {
			mic[i] = float64(c.waiting[i])
		}
		out := c.process(&mic)
		if (c.Duplex == Half || c.Duplex == Auto && c.trust.uncontrolled) && (c.soundedWithin(loudTail) || c.straggler.sounding) {
			out = block{}
		}
		for _, x := range out {
			clean = append(clean, int16(math.Round(saturate(x))))
		}
	}
	return clean
}

func (c *Canceller) process(mic *block) block {
	c.locate(mic)
	played := c.reference.next()
	sounded := c.soundedWithin(faintTail)
	expectEcho := sounded && c.trust.state != searching
	var estimate block
	if expectEcho {
		estimate = c.filter.predict(&played)
	}
	f := c.frames.analyse(mic, &estimate)
	c.noise.follow(&f.power, expectEcho)
	c.straggler.follow(f, &c.noise.power, c.reference.quietFor(), c.trust.uncontrolled && !c.trust.proven())
	if !sounded {
		c.door, c.agreement = door{}, agreement{}
		return c.frames.synthesise(&f.rest)
	}

	expected := c.residue.expect(&c.filter.outlook, f)
	c.agreement.follow(f, expected, &c.noise.power)
	c.door.follow(&f.power, expected, &c.noise.power, &c.agreement)
	if c.door.besieged() && c.trust.granted() {
		c.Interrupted()
	}
	c.learn(mic, &estimate, f)

	if !c.trust.granted() && (c.Duplex != Full || !c.trust.uncontrolled) {
		c.door.shut()
	}
	return c.frames.synthesise(c.noise.fill(&f.rest, c.door.gains(expected, &c.filter.envelope)))
}

func (c *Canceller) learn(mic, estimate *block, f *frame) {
	if c.trust.state == following {
		c.filter.adapt(mic, estimate, c.door.pressed() && c.trust.granted())
		c.reference.steer(c.agreement.lateness)
		c.residue.learn(&f.power, &c.noise.power, c.learningRate())
	}
	if !c.reference.sounding {
		return
	}
	// A room that has only shifted needs less proof, which can be had while the user speaks.
	fits := !c.agreement.leans(mostlyEcho)
	if c.trust.state != lost {
		fits = fits && c.trust.onlyShifted() || f.cancelled(&c.noise.power)
	}
	if c.trust.observe(fits, c.door.open()) {
		c.filter.reset(0)
	}
}

// learningRate is low while the door is open, lest the user's voice be taken for residue.
func (c *Canceller) learningRate() float64 {
	switch {
	case !c.trust.granted() && !c.trust.onlyShifted():
		return 0.08
	case c.door.open() || !c.trust.granted():
		return 0.001
	}
	return 0.02
}

// locate looks for the echo, unless the filter is known to be on it.
func (c *Canceller) locate(mic *block) {
	due := c.locator.add(mic)
	if !due || !c.soundedWithin(0) || c.trust.granted() && (c.trust.state == following || !c.door.open()) {
		return
	}
	played, lag := c.reference.recent(searchSize, len(c.waiting)-blockSize)
	if c.trust.state == searching {
		if delay, ok := c.locator.find(played, nil, lag); ok {
			c.reference.move(lag - delay + leadIn)
			c.reference.age = 0
			c.filter.reset(c.locator.gain(played, delay))
			c.filter.refill(c.reference.past)
			c.residue = newResidue()
			c.trust.follow(newRoom)
		}
		return
	}
	delay, ok := c.locator.find(played, c.filter.response(), lag)
	switch shift := math.Abs(lag - delay); {
	case !ok:
	case shift > largeShift || shift > smallShift && c.trust.state == lost:
		c.reference.move(lag - delay)
		c.filter.refill(c.reference.past)
		c.filter.doubt(shiftedShare)
		c.agreement = agreement{}
		c.trust.follow(knownRoom)
	case c.trust.falseAlarm():
		c.trust.follow(knownRoom)
	case c.trust.state == lost:
		c.filter.doubt(changedShare)
		c.trust.follow(changedRoom)
	}
}

// soundedWithin reports whether the echo of the last sound is yet to come, or came no longer ago than tail.
func (c *Canceller) soundedWithin(tail int) bool {
	if !c.trust.knowsDelay() {
		tail += longestDelay
	}
	return c.reference.quietFor() < tail*blockSize
}

func saturate(x float64) float64 { return max(math.MinInt16, min(math.MaxInt16, x)) }

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func scale(z complex128, by float64) complex128 { return complex(real(z)*by, imag(z)*by) }

func conj(z complex128) complex128 { return complex(real(z), -imag(z)) }
