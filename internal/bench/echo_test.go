//go:build bench

package bench

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/agnivade/levenshtein"

	"qwenaudio/audio"
	"qwenaudio/audio/echo"
	"qwenaudio/audio/portaudio"
	"qwenaudio/internal/speech"
	"qwenaudio/internal/speech/vad"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/room"
	"qwenaudio/internal/testkit/tiny"
)

// The canceller was tuned without Piper's ljspeech or these prompts, in other rooms.
const (
	echoRate      = testkit.SpeechRate
	firstEchoRoom = 200
	userLevel     = -26
	// Echo is measured from here on, and this is when the delay jumps.
	echoSettled = 8 * time.Second
)

const monologue = `The harbour was quiet that morning. A few boats lay at anchor, and the gulls had not yet found the nets.
By noon the wind had turned, and everyone who could walk came down to the water to watch the sky.
Your build finished with three warnings, all of them in the parser. Shall I look at those next?
Bees make honey from nectar, which they pass from one to another until most of the water has gone.
Yes. On Thursday you have two meetings, one at half past nine and one at four.
The quickest way is to take the train as far as the river, and then walk along the old canal for about twenty minutes.
I could not find that file, but there is one with a similar name in the folder above.`

type echoCase struct {
	name   string
	change func(*room.Room)
}

var echoCases = []echoCase{
	{"distorting speaker", func(r *room.Room) { r.Distortion = 3 }},
	{"100 ppm drift", func(r *room.Room) { r.Drift = 100 }},
	{"10 ms jump", func(r *room.Room) { r.Jump, r.JumpAt = 10*time.Millisecond, echoSettled+2*time.Second }},
	{"300 ms delay", func(r *room.Room) { r.Delay = 300 * time.Millisecond }},
}

func (c echoCase) room(n int) room.Room {
	r := room.Typical(uint64(firstEchoRoom + n))
	c.change(&r)
	return r
}

// TestEchoOnTheSoundCard ends each answer with an interruption, as a deaf microphone has no echo either.
func TestEchoOnTheSoundCard(t *testing.T) {
	const measured = 8 * time.Second
	log, err := os.Create(filepath.Join(t.TempDir(), "alsa.log"))
	must(t, err)
	defer log.Close()
	_, restore, err := portaudio.RedirectStderr(log)
	must(t, err)
	defer restore()
	own, user := ownVoice(t, startVoices(t)), userVoices(t, 1)[0]
	for n, c := range echoCases {
		t.Run(c.name, func(t *testing.T) {
			card := testkit.NewSoundCard(t, cardRate)
			testkit.Setenv(t, card.Env())
			c.room(n).Connect(card)
			devices := audio.NewDevices(portaudio.Driver{}, audio.Options{InputRate: echoRate, OutputRate: echoRate})
			defer devices.Close()
			var tape testkit.Tape
			devices.Listen(audio.AutoDuplex, func(pcm []int16) { _, _ = tape.Write(audio.Bytes(pcm)) })
			testkit.Eventually(t, "the microphone", func() bool { return tape.Len() > echoRate/2 })
			start := tape.Len()
			devices.Play("answer", own)
			time.Sleep(echoSettled + measured)
			clean := tape.Since(start)
			card.Say(user)
			echoed := stretch(c.room(n).Record(own), echoSettled, measured)
			report("echo, sound card: "+c.name, "%.0f dB removed   taken for a voice %d times   user heard over it: %v   half duplex: %v",
				room.Level(echoed)-room.Level(stretch(clean, echoSettled, measured)),
				len(onsets(t, clean)), len(onsets(t, tape.Since(start+len(clean)))) > 0, devices.Status().EchoUncontrolled)
		})
	}
}

// TestEchoOffline plays the assistant for a minute in each of twelve rooms, alone and then interrupted.
func TestEchoOffline(t *testing.T) {
	worker := startVoices(t)
	own := stretch(slices.Repeat(ownVoice(t, worker), 3), 0, time.Minute)
	rooms := trials(3)
	users := userVoices(t, len(echoCases)*rooms*interruptionsPerRoom)
	var talk doubleTalk
	var spent time.Duration
	falseVoices := 0
	for i, c := range echoCases {
		var removed []float64
		for n := i * rooms; n < (i+1)*rooms; n++ {
			heard := c.room(n).Record(own)
			var clean []int16
			spent += family{os.Getpid()}.effortOf(func() { clean = cancel(own, heard) }).onCPU
			removed = append(removed, room.Level(stretch(heard, echoSettled, time.Minute))-room.Level(stretch(clean, echoSettled, time.Minute)))
			falseVoices += len(onsets(t, clean))
			talk.add(t, worker, c.room(n), own, users[n*interruptionsPerRoom:][:interruptionsPerRoom])
		}
		report("echo, offline: "+c.name, "%.0f to %.0f dB removed", slices.Min(removed), slices.Max(removed))
	}
	minutes := len(echoCases) * rooms
	report("echo, offline: own speech taken for a voice", "%d times in %d minutes", falseVoices, minutes)
	report("echo, offline: CPU while speaking", "%.1f%% of a core", 100*spent.Minutes()/float64(minutes))
	talk.alone.print("echo, offline: onset to detection, no echo")
	talk.over.print("echo, offline: onset to detection, over echo")
	report("echo, offline: interruptions", "%d of %d missed   %.1f%% of their letters recognised otherwise than with no echo",
		talk.missed, len(talk.alone), 100*float64(talk.changed)/float64(talk.letters))
}

const interruptionsPerRoom = 4

// doubleTalk gathers what becomes of a user who speaks over the assistant.
type doubleTalk struct {
	alone, over              series
	missed, letters, changed int
}

func (d *doubleTalk) add(t *testing.T, worker *speech.Worker, r room.Room, own []int16, users [][]int16) {
	const every, window, ducksAfter = 6 * time.Second, 3 * time.Second, 250 * time.Millisecond
	when := func(i int) time.Duration { return time.Duration(i+1) * every }
	played := slices.Clone(stretch(own, 0, when(len(users))))
	spoken := make([]int16, len(played))
	for i, user := range users {
		spoken = room.Mix(spoken, user, when(i))
		ducked := stretch(played, when(i)+ducksAfter, window)
		copy(ducked, room.AtLevel(ducked, room.Level(ducked)-18))
	}
	over := cancel(played, room.Mix(r.Record(played), spoken, 0))
	r.Headphones = true
	alone := room.Mix(r.Record(played), spoken, 0)
	onsetsOver, onsetsAlone := onsets(t, over), onsets(t, alone)
	for i := range users {
		detected := func(onsets series) time.Duration {
			next, _ := slices.BinarySearch(onsets, when(i))
			return append(onsets, time.Hour)[next] - when(i)
		}
		d.alone = append(d.alone, detected(onsetsAlone))
		if delay := detected(onsetsOver); delay < window {
			d.over = append(d.over, delay)
		} else {
			d.missed++
		}
	}
	want := lettersOf(t, worker, stretch(alone, when(0)-rest, window+rest))
	d.letters += len(want)
	d.changed += levenshtein.ComputeDistance(want, lettersOf(t, worker, stretch(over, when(0)-rest, window+rest)))
}

func cancel(played, heard []int16) (clean []int16) {
	const period = echoRate / 100
	c := echo.New()
	for at := 0; at+period <= len(played); at += period {
		c.Played(played[at : at+period])
		clean = append(clean, c.Clean(heard[at:at+period])...)
	}
	return clean
}

func stretch(pcm []int16, from, length time.Duration) []int16 {
	return pcm[audio.Count(from, echoRate):min(len(pcm), audio.Count(from+length, echoRate))]
}

// onsets are the times at which the gate begins to hear a voice.
func onsets(t *testing.T, pcm []int16) (times series) {
	verdicts, err := vad.NewGate().Detect(t.Context(), pcm)
	must(t, err)
	for i, voice := range verdicts {
		if voice && (i == 0 || !verdicts[i-1]) {
			times = append(times, audio.Duration((i+1)*vad.FrameSize, echoRate))
		}
	}
	return times
}

func startVoices(t *testing.T) *speech.Worker {
	spec := tiny.Kit(t).Speech
	spec.Language = "en"
	worker, err := speech.Start(t.Context(), spec, io.Discard)
	must(t, err)
	t.Cleanup(worker.Close)
	return worker
}

func ownVoice(t *testing.T, worker *speech.Worker) (own []int16) {
	for line := range strings.Lines(monologue) {
		pcm, rate, err := worker.Say(t.Context(), line)
		must(t, err)
		own = append(own, audio.Resample(pcm, rate, echoRate)...)
	}
	return own
}

// userVoices are telephone prompts of two or three seconds, each cut to start at its first sound.
func userVoices(t *testing.T, n int) (clips [][]int16) {
	const bytesPerSecond, firstSound = 8000, 300
	paths, err := filepath.Glob("/usr/share/asterisk/sounds/en_US_f_Allison/[cv]*.g722")
	must(t, err)
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || info.Size()/bytesPerSecond != 2 {
			continue
		}
		raw, err := exec.Command("ffmpeg", "-f", "g722", "-i", path, "-f", "s16le", "-").Output()
		must(t, err)
		pcm := room.AtLevel(audio.Samples(raw), userLevel)
		if clips = append(clips, pcm[slices.IndexFunc(pcm, func(s int16) bool { return s > firstSound }):]); len(clips) == n {
			return clips
		}
	}
	t.Fatalf("found %d of %d prompts; `scripts/packages bench` installs them", len(clips), n)
	return nil
}

func lettersOf(t *testing.T, worker *speech.Worker, pcm []int16) string {
	chunks := make(chan []int16, 1)
	chunks <- pcm
	close(chunks)
	text, err := worker.Hear(t.Context(), chunks, speech.HearOptions{})
	must(t, err)
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }), "")
}
