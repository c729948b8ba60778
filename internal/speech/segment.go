package speech

import (
	"math"
	"time"

	"qwenaudio/internal/speech/vad"
)

// Lengths are in samples.
const (
	millisecond = SampleRate / 1000
	second      = SampleRate

	// leadIn is kept before the first frame of speech, since a detector can miss a few soft words.
	leadIn = 2 * second
	// shortPause is the silence at which we bet that the turn is over. A lost bet costs only CPU time.
	shortPause = 64 * millisecond
	// longestSegment stays well under Whisper's 30 s: given more, it skips a sentence that resembles another.
	longestSegment = 12 * second
)

// closingPause is the silence that ends a segment of this length. Long segments are
// recognised better, and short ones leave less to do when the turn ends.
func closingPause(length int) int {
	switch {
	case length < 4*second:
		return 1500 * millisecond
	case length < 7*second:
		return 400 * millisecond
	default:
		return 200 * millisecond
	}
}

// A hands-free turn has time to hear a sentence whole at its end, so a pause to think splits no segment shorter than this.
const wholeSentence = 8 * second

// A span is a stretch of the turn, in samples from its start.
type span struct{ from, to int }

// A segment is a span that can be recognised by itself.
type segment struct {
	span
	pcm []int16
}

// A segmenter cuts a turn into segments at its pauses. It goes by the samples
// alone, never by when they came, so a file is cut exactly as it would be live.
type segmenter struct {
	shortest  int     // no pause closes a segment before it is this long
	pcm       []int16 // from start on; only ever appended to, as segments share it
	start     int     // of the open segment
	judged    int     // how far the detector has come
	speechEnd int     // of the last frame of speech, or 0
	open      bool    // whether there was speech since start
	closed    []segment
}

func (s *segmenter) add(pcm []int16) { s.pcm = append(s.pcm, pcm...) }

// judge takes the detector's verdict on the next frame.
func (s *segmenter) judge(speech bool) {
	s.judged += vad.FrameSize
	if speech {
		s.speechEnd, s.open = s.judged, true
	}
	switch {
	case !s.open:
		s.dropUntil(s.judged - leadIn)
	case s.silence() >= closingPause(s.speechEnd-s.start) && s.judged-s.start >= s.shortest:
		s.finish()
	case s.judged-s.start >= longestSegment && speech:
		s.closeAt(s.quietest(s.judged-longestSegment/2, s.judged-second))
	}
}

// silence is how long ago the last speech ended.
func (s *segmenter) silence() int { return s.judged - s.speechEnd }

// pause is the silence since the last speech, or 0 before the first.
func (s *segmenter) pause() time.Duration {
	if s.speechEnd == 0 {
		return 0
	}
	return duration(s.silence())
}

func (s *segmenter) speaking() bool { return s.speechEnd > 0 && s.silence() < shortPause }

// current is the open segment, as it will be closed if nothing more is said.
func (s *segmenter) current() segment {
	return s.until(min(s.speechEnd+shortPause, s.start+len(s.pcm)))
}

// finish closes the open segment, if there is one.
func (s *segmenter) finish() {
	if s.open {
		s.closeAt(s.current().to)
		s.open = false
	}
}

func (s *segmenter) until(end int) segment {
	return segment{span{s.start, end}, s.pcm[:end-s.start]}
}

func (s *segmenter) closeAt(end int) {
	s.closed = append(s.closed, s.until(end))
	s.dropUntil(end)
}

func (s *segmenter) dropUntil(position int) {
	if position > s.start {
		s.pcm, s.start = s.pcm[position-s.start:], position
	}
}

// quietest is the likeliest gap between two words. The stretch compared is longer than the hush inside a "t" or "k".
func (s *segmenter) quietest(from, to int) (position int) {
	const stretch = 128 * millisecond
	lowest := math.MaxInt
	for at := from; at+stretch <= to; at += vad.FrameSize {
		if energy := emphasizedEnergy(s.pcm[at-s.start:][:stretch]); energy < lowest {
			lowest, position = energy, at+stretch/2
		}
	}
	return position
}

// emphasizedEnergy favours high frequencies, or else a faint "f" or "ch" would pass for a gap.
func emphasizedEnergy(pcm []int16) (energy int) {
	for i := 1; i < len(pcm); i++ {
		change := int(pcm[i]) - int(pcm[i-1])*15/16
		energy += change * change
	}
	return energy
}
