package portaudio_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/audio/portaudio"
	"qwenaudio/internal/testkit"
)

const (
	rate   = testkit.SpeechRate
	pitch  = 440
	length = 400 * time.Millisecond
)

// fixedRate opens the real card at one rate, since a sound server claims to take them all.
type fixedRate struct {
	portaudio.Driver
	rate int
}

func (d fixedRate) Scan() ([]audio.Device, error) {
	devices, err := d.Driver.Scan()
	for i := range devices {
		devices[i].Rate = d.rate
	}
	return devices, err
}

func open(t *testing.T, driver audio.Driver, env []string) (devices *audio.Devices, stderr string) {
	testkit.Setenv(t, env)
	log, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	_, restore, err := portaudio.RedirectStderr(log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(restore)
	devices = audio.NewDevices(driver, audio.Options{InputRate: rate, OutputRate: rate})
	t.Cleanup(devices.Close)
	return devices, log.Name()
}

func tone(d time.Duration) []int16 {
	pcm := make([]int16, audio.Count(d, rate))
	for i := range pcm {
		pcm[i] = int16(10000 * math.Sin(2*math.Pi*pitch*float64(i)/rate))
	}
	return pcm
}

// checkTone counts the tone's cycles, which a busy machine may space out, and checks their length.
func checkTone(t *testing.T, what string, pcm []int16, rate int) {
	t.Helper()
	cycles, inTune, previous, low := 0, 0, 0, true
	for i, sample := range pcm {
		if low && sample > 5000 {
			if math.Abs(float64(i-previous)-float64(rate)/pitch) < 1.5 {
				inTune++
			}
			cycles, previous, low = cycles+1, i, false
		}
		low = low || sample < -5000
	}
	want := audio.Count(length, pitch)
	if cycles < want*9/10 || cycles > want*11/10 || inTune < cycles*3/4 {
		t.Errorf("%s holds %d cycles, %d of them in tune; want %d", what, cycles, inTune, want)
	}
}

// record starts a recording, waits until it is listening, and returns the way to end it.
func record(t *testing.T, devices *audio.Devices) (stop func() []int16) {
	var heard []int16
	var once sync.Once
	listening := make(chan struct{})
	devices.Record(func(pcm []int16) {
		heard = append(heard, pcm...)
		once.Do(func() { close(listening) })
	})
	select {
	case <-listening:
	case <-time.After(testkit.Patience):
		t.Fatalf("no audio came: %+v", devices.Status())
	}
	return func() []int16 {
		done := make(chan struct{})
		devices.StopRecording(func() { close(done) })
		<-done
		return heard
	}
}

func play(t *testing.T, devices *audio.Devices, card *testkit.SoundCard) []int16 {
	from := card.Speaker.Len()
	devices.Play("tone", tone(length))
	devices.Finish("tone")
	testkit.Eventually(t, "the tone to end", func() bool { return devices.Status().Finished == "tone" })
	card.Speaker.WaitForQuiet(card.Speaker.WaitForSound(from), 200*time.Millisecond)
	return card.Speaker.Since(from)
}

func TestEveryRate(t *testing.T) {
	for _, cardRate := range []int{8000, 16000, 24000, 44100, 48000} {
		t.Run(fmt.Sprint(cardRate), func(t *testing.T) {
			card := testkit.NewSoundCard(t, cardRate)
			devices, _ := open(t, fixedRate{rate: cardRate}, card.Env())
			stop := record(t, devices)
			card.Say(tone(length))
			checkTone(t, "the recording", stop(), rate)
			checkTone(t, "the speaker's output", play(t, devices, card), cardRate)
		})
	}
}

func TestMicrophoneIsOpenOnlyWhileNeeded(t *testing.T) {
	card := testkit.NewSoundCard(t, 48000)
	devices, _ := open(t, portaudio.Driver{}, card.Env())
	if _, err := devices.List(t.Context()); err != nil {
		t.Fatal(err)
	}
	if recording, playing := card.Streams(); recording+playing != 0 {
		t.Fatalf("before any use, %d streams record and %d play", recording, playing)
	}
	stop := record(t, devices)
	testkit.Eventually(t, "both directions to open", func() bool {
		recording, playing := card.Streams()
		return recording == 1 && playing == 1
	})
	stop()
	testkit.Eventually(t, "the microphone to close", func() bool {
		recording, _ := card.Streams()
		return recording == 0 && devices.Status().Mic == audio.MicClosed
	})
}

func TestSoundServerRestartsDuringARecording(t *testing.T) {
	card := testkit.NewSoundCard(t, 48000)
	devices, _ := open(t, portaudio.Driver{}, card.Env())
	stop := record(t, devices)

	card.Stop()
	testkit.Eventually(t, "the loss to be noticed", func() bool { return devices.Status().Input.Fault.Unusable() })
	card.Start()
	testkit.Eventually(t, "the microphone to reopen", func() bool { return devices.Status().Mic == audio.MicOpen })

	card.Say(tone(length))
	checkTone(t, "the recording", stop(), rate)
	checkTone(t, "the speaker's output", play(t, devices, card), card.Speaker.Rate)
}

// With ALSA's callbacks, about one such round in four never ended.
func TestStreamsCloseAfterTheSoundServerDies(t *testing.T) {
	card, driver := testkit.NewSoundCard(t, 48000), portaudio.Driver{}
	testkit.Setenv(t, card.Env())
	for round := range 12 {
		devices, err := driver.Scan()
		if err != nil {
			t.Fatal(err)
		}
		var streams []audio.Stream
		for _, device := range slices.DeleteFunc(devices, func(d audio.Device) bool { return !d.Default }) {
			stream, err := driver.Open(device, func([]int16) {})
			if err != nil {
				t.Fatal(err)
			}
			streams = append(streams, stream)
		}
		time.Sleep(time.Duration(3*round) * time.Millisecond)
		card.Stop()
		var closed atomic.Bool
		go func() {
			for _, stream := range streams {
				stream.Close()
			}
			driver.Close()
			closed.Store(true)
		}()
		testkit.Eventually(t, "the streams to close", closed.Load)
		card.Start()
	}
}

func TestNoCardIsAFaultAndItsNoiseGoesToTheLog(t *testing.T) {
	devices, stderr := open(t, portaudio.Driver{}, testkit.NoSoundCard(t))
	testkit.Eventually(t, "the fault", func() bool {
		status := devices.Status()
		return status.Input.Fault == audio.NoDevice && status.Output.Fault == audio.NoDevice
	})
	if log, err := os.ReadFile(stderr); err != nil || !strings.Contains(string(log), "ALSA lib") {
		t.Errorf("the log holds %q, %v; want ALSA's complaints", log, err)
	}
}
