package echo

import "math"

const (
	// A bin speaks for the user by how far it exceeds margin times what was expected, up to a limit.
	margin, mostExcess = 6, 20
	// Evidence fades, and opens the door for a while when there is enough.
	evidenceMemory, enoughEvidence = 0.8, 30
	openFor                        = second * 4 / 10
	siege                          = second / 10
	// Through an open door, this many times the expected residue is taken off.
	overSubtraction = 4
)

// The door is open while there is more in the microphone than echo and noise.
type door struct {
	evidence  float64
	suspicion float64 // grows while what presses is echo
	remaining int
	level     powers
	gain      powers
}

func (d *door) open() bool { return d.remaining > 0 }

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
	switch {
	case !d.pressed() || !a.leans():
		d.suspicion = max(0, d.suspicion-0.5)
	case a.mistimed():
		d.suspicion = max(d.suspicion, 1)
	default:
		d.suspicion++
	}
	if d.pressed() && d.suspicion == 0 {
		d.remaining = openFor
	}
	for bin, power := range left {
		d.level[bin] = (d.level[bin] + power) / 2
	}
}

// gains keep the bins in which the user is louder than the residue.
func (d *door) gains(residue *powers) *powers {
	if !d.open() {
		clear(d.gain[:])
		return &d.gain
	}
	for bin, level := range d.level {
		d.gain[bin] = max(0, 1-overSubtraction*residue[bin]/(level+rounding))
	}
	return &d.gain
}
