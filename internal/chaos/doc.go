// Package chaos holds the tests that treat the real binary badly: they kill and stall its parts,
// fill its disk, keep it at work for thousands of turns, and go past its limits. They need Linux.
package chaos
