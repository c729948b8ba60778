package audio

// A Duplex is a way to keep our own voice out of the microphone.
type Duplex int

// The ways to listen.
const (
	AutoDuplex Duplex = iota // cancel echo, and fall back to half duplex while that fails
	HalfDuplex               // be deaf while our own voice can be heard
	FullDuplex               // cancel echo, and never fall back
)
