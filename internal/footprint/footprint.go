// Package footprint keeps a process that stays from holding on to what only its start needed.
package footprint

import (
	"runtime/debug"
	"time"
)

// starting is long enough for a process to be up, so that nobody waits on the few milliseconds that shrinking takes.
const starting = 250 * time.Millisecond

// Shrink returns at once, and gives the memory back when the start is over.
func Shrink() {
	time.AfterFunc(starting, func() {
		debug.FreeOSMemory()
		unmapProgram()
	})
}
