// Package eval measures, in its tests, how well requests are understood: `make eval`.
package eval
