package echo

// A state is what is known of the echo's path.
type state int

const (
	searching state = iota // no echo has been found, and there may be none
	following              // the filter is on it
	lost                   // the filter knows a room, but not where its echo is now
)

// Durations count only the blocks in which the speaker is loud.
const (
	// How long echo must be cancelled, or absent, before the user is listened for.
	noRoom, newRoom, changedRoom, knownRoom = longestDelay + second/10, second * 3 / 4, second / 4, second / 8
	// How long a path may go unproven before it is forgotten.
	lostFor, unprovenFor = second * 3 / 4, 3 * second
	// strainLimit is how long trouble lasts before echo counts as out of control, and calm before it no longer does.
	strainLimit = 5 * second
	// lossStrain is what a sudden change counts for, since each is a chance for echo to get through.
	lossStrain = second * 3 / 2
)

// trust decides whether a sound that is not predicted may be taken for the user's.
type trust struct {
	state        state
	proof, need  int
	unproven     int
	strain       int
	uncontrolled bool
}

func (t *trust) granted() bool { return t.state != lost && t.proof >= t.needed() }

func (t *trust) proven() bool { return t.state == following && t.granted() }

func (t *trust) needed() int {
	if t.state == searching {
		return noRoom
	}
	return t.need
}

func (t *trust) onlyShifted() bool { return t.state == following && t.need == knownRoom }

// falseAlarm reports that the prediction has fitted again since it was lost.
func (t *trust) falseAlarm() bool { return t.state == lost && t.proof >= knownRoom/2 }

func (t *trust) knowsDelay() bool { return t.state == following || t.granted() && !t.uncontrolled }

func (t *trust) follow(need int) {
	if t.state == following {
		need = max(need, t.need)
	} else {
		t.unproven = 0
	}
	t.state, t.proof, t.need = following, 0, need
}

func (t *trust) lose(speaking bool) {
	if speaking && t.proven() {
		t.strain = min(strainLimit, t.strain+lossStrain)
	}
	if t.proof = 0; t.state == following {
		t.state, t.unproven = lost, 0
	}
}

// observe takes a block in which the speaker is loud. It reports whether the room is to be forgotten.
func (t *trust) observe(fits, doorOpen bool) (forget bool) {
	// With no echo found, a door that stays open may be letting in one that cannot be.
	if !t.granted() || t.state == searching && doorOpen {
		t.strain = min(strainLimit, t.strain+1)
	} else {
		t.strain = max(0, t.strain-1)
	}
	t.uncontrolled = t.strain >= strainLimit || t.uncontrolled && t.strain > 0
	if t.granted() {
		return false
	}
	if fits {
		t.proof++
	} else {
		t.proof = max(0, t.proof-2)
	}
	t.unproven++
	if forget = t.state == lost && t.unproven > lostFor || t.state == following && t.unproven > unprovenFor; forget {
		t.state, t.proof = searching, 0
	}
	return forget
}
