package portaudio

import (
	"errors"
	"slices"
	"time"

	pa "github.com/gordonklaus/portaudio"

	"qwenaudio/audio"
)

// A polledStream is read or written by our clock, and only as far as it is ready. PortAudio's ALSA thread, which would
// call us back, can loop for ever when the device goes away (its issue 1037), and nothing can stop it then.
type polledStream struct {
	stream
	samples         []int16
	closing, closed chan struct{}
}

func openPolled(parameters pa.StreamParameters, device audio.Device, exchange func([]int16)) (audio.Stream, error) {
	s := &polledStream{closing: make(chan struct{}), closed: make(chan struct{})}
	var err error
	if s.stream, err = start(parameters, &s.samples); err != nil {
		return nil, err
	}
	go s.poll(device, exchange)
	return s, nil
}

func (s *polledStream) poll(device audio.Device, exchange func([]int16)) {
	defer close(s.closed)
	for next := time.NewTimer(0); ; next.Reset(time.Until(time.Now().Add(period).Truncate(period))) { // both directions wake together
		select {
		case <-s.closing:
			return
		case <-next.C:
		}
		if err := s.transfer(device, exchange); err != nil && !lostSome(err) {
			return
		}
	}
}

func lostSome(err error) bool {
	return errors.Is(err, pa.InputOverflowed) || errors.Is(err, pa.OutputUnderflowed)
}

func (s *polledStream) transfer(device audio.Device, exchange func([]int16)) error {
	available := s.native.AvailableToWrite
	if device.Direction == audio.Input {
		available = s.native.AvailableToRead
	}
	frames, err := available()
	if frames == 0 {
		return err
	}
	s.samples = slices.Grow(s.samples[:0], frames*device.Channels)[:frames*device.Channels]
	if device.Direction == audio.Output {
		exchange(s.samples)
		return s.native.Write()
	}
	if err = s.native.Read(); err == nil || lostSome(err) {
		exchange(s.samples)
	}
	return err
}

func (s *polledStream) Failed() bool {
	select {
	case <-s.closed:
		return true
	default:
		return false
	}
}

func (s *polledStream) Close() {
	close(s.closing)
	<-s.closed
	s.stream.Close()
}
