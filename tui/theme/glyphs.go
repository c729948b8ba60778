package theme

import (
	"fmt"
	"math"
	"time"
)

// Spinner returns one frame of the sign for work in progress.
func Spinner(frame int) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[frame%len(frames)])
}

// Bars draws levels from 0 to 1, a cell for each.
func Bars(levels []float64) string {
	steps := []rune("▁▂▃▄▅▆▇")
	bars := make([]rune, len(levels))
	for i, level := range levels {
		bars[i] = steps[min(max(int(level*float64(len(steps))), 0), len(steps)-1)]
	}
	return string(bars)
}

// Ripple returns one frame of the sign for speech. It is a sign only, and measures nothing.
func Ripple(frame int) string {
	levels := make([]float64, 5)
	for i := range levels {
		levels[i] = 0.36 + 0.3*math.Sin(0.6*float64(frame)-0.9*float64(i))
	}
	return Bars(levels)
}

// Clock writes a duration as minutes and seconds, with hours if it has any.
func Clock(d time.Duration) string {
	s := int(d.Seconds())
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}
