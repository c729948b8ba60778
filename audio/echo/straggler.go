package echo

import "gonum.org/v1/gonum/floats"

const (
	// latestEcho is the longest that a straggler is waited for after the last sound. AirPlay takes 2 s.
	latestEcho = 3 * second
	// stragglerHush is longer than the pause between two sentences of an answer.
	stragglerHush = second * 45 / 100
	// A frame is sound when it has this many times the power of the noise.
	aboveNoise = 6
)

// A straggler is an echo that could not be found, and so may come later than the locator looks.
// All that tells its end is that the microphone falls quiet.
type straggler struct {
	sounding bool
	hush     int
}

// follow takes a frame, so many samples after the speaker's last sound.
func (s *straggler) follow(f *frame, noise *powers, quietFor int, unfound bool) {
	if s.hush++; floats.Sum(f.power[lowBin:highBin]) > aboveNoise*floats.Sum(noise[lowBin:highBin]) {
		s.hush = 0
	}
	s.sounding = unfound && (quietFor <= 0 || s.sounding && s.hush < stragglerHush && quietFor < latestEcho*blockSize)
}
