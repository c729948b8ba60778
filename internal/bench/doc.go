// Package bench measures the delays that a user feels, on the real binary.
// Its tests need the build tag "bench": they print figures, and assert none.
package bench
