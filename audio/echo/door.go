package echo

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// A bin speaks for the user by how far it exceeds margin times what was expected, up to a limit.
	margin, mostExcess = 6, 20
	// Evidence fades, and opens the door for a while when there is enough.
	evidenceMemory, enoughEvidence = 0.8, 30
	openFor                        = second * 4 / 10
	// The first frames of a changed echo cannot be told from a voice, so for this long the door is only ajar.
	ajarFor = 6
	// Suspicion above chance closes a door that is ajar, and twice that mutes an open one. At siege, the filter is wrong.
	chance = 2
	siege  = second / 10
	// Through an open door, this many times the expected residue is taken off, and its square between words.
	overSubtraction = 4
)

// The door is open while there is more in the microphone than echo and noise.
type door struct {
	evidence  float64
	suspicion float64 // grows while what presses is echo
	remaining int
	age       int // for how long it has been pressed open, above suspicion
	level     powers
	gain      powers
}

func (d *door) open() bool { return d.remaining > 0 }

func (d *door) ajar() bool { return d.age < ajarFor }

func (d *door) shut() { d.remaining, d.suspicion = 0, 0 }

// besieged reports that unexpected echo has gone on for too long to be chance.
func (d *door) besieged() bool { return d.suspicion >= siege }

func (d *door) pressed() bool { return d.evidence > enoughEvidence }

func (d *door) follow(left, residue, noise *powers, a *agreement) {
	excess := 1.0
	for bin := lowBin; bin < highBin; bin++ {
		excess *= max(1, min(mostExcess, left[bin]/(margin*(residue[bin]+noise[bin]+rounding))))
	}
	d.evidence = evidenceMemory*d.evidence + min(math.Log(excess), enoughEvidence*0.6)
	d.remaining = max(0, d.remaining-1)
	share := mostlyEcho
	if d.ajar() {
		share = partlyEcho
	}
	switch {
	case !d.pressed() || !a.leans(share):
		d.suspicion = max(0, d.suspicion-0.5)
	case a.mistimed():
		d.suspicion = max(d.suspicion, 1)
	default:
		d.suspicion++
	}
	if d.pressed() && d.suspicion == 0 {
		d.remaining, d.age = openFor, d.age+1
	}
	if !d.open() || d.ajar() && d.suspicion > chance {
		d.remaining, d.age = 0, 0
	}
	for bin, power := range left {
		d.level[bin] = (d.level[bin] + power) / 2
	}
}

// gains keep the bins in which the user is louder than the residue, or while the door is ajar, than the whole echo.
func (d *door) gains(residue, echo *powers) *powers {
	if !d.open() || d.suspicion > 2*chance {
		clear(d.gain[:])
		return &d.gain
	}
	splash := floats.Sum(echo[:]) / bins / overSubtraction // of the click at a change
	for bin, level := range d.level {
		unwanted := residue[bin]
		if !d.pressed() {
			unwanted *= overSubtraction
		}
		if d.ajar() {
			unwanted += echo[bin] + splash
		}
		d.gain[bin] = max(0, 1-overSubtraction*unwanted/(level+rounding))
	}
	return &d.gain
}
