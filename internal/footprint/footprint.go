// Package footprint keeps a process that stays from holding on to what only its start needed.
package footprint

import (
	"runtime/debug"
	"time"
)

// starting is long enough for a process to be up, so that nobody waits on the few milliseconds that shrinking takes.
const starting = 250 * time.Millisecond

// headroom is how far the heap may grow between two collections, in percent. Ours are small, and so quick to collect.
const headroom = 50

// Shrink returns at once. When the start is over it gives the memory back, and keeps the heap tighter from then on.
func Shrink() {
	time.AfterFunc(starting, func() {
		debug.SetGCPercent(headroom)
		debug.FreeOSMemory()
		unmapProgram()
	})
}
