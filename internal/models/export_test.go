package models

import "qwenaudio/internal/models/machine"

// Pretend points the store at stand-ins for the mirror and Ollama's library, on a made-up machine.
func (s *Store) Pretend(mirror, library string, m machine.Machine) {
	s.mirror, s.library, s.machine = mirror, library, func() machine.Machine { return m }
}

// PretendHub replaces the hub itself, as when HF_ENDPOINT is not set.
func (s *Store) PretendHub(address string) { s.defaultHub = address }
