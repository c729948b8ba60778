// Package e2e tests the real binary in a real terminal, with real models, on a virtual sound card.
package e2e
