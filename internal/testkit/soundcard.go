package testkit

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/proc"
)

// A SoundCard is a private PulseAudio server, which ALSA programs see as their default device.
type SoundCard struct {
	// Speaker records what is played. Start replaces it.
	Speaker *Tape

	tb     testing.TB
	dir    string
	rate   int
	mic    *Tape
	server *proc.Child
}

// NewSoundCard starts a card that runs at rate until the test ends. Its idle microphone gives exact zeros.
func NewSoundCard(tb testing.TB, rate int) *SoundCard {
	tb.Helper()
	c := &SoundCard{tb: tb, dir: shortTempDir(tb), rate: rate}
	must(tb, os.WriteFile(c.path("asound.conf"), []byte("pcm.!default { type pulse }\nctl.!default { type pulse }\n"), 0o600))
	must(tb, os.WriteFile(c.path("client.conf"), []byte("autospawn = no\n"), 0o600))
	c.Start()
	tb.Cleanup(c.Stop)
	return c
}

// NoSoundCard is the environment of a machine with no sound device, on which ALSA complains as it does for real.
func NoSoundCard(tb testing.TB) []string {
	tb.Helper()
	config := filepath.Join(tb.TempDir(), "asound.conf")
	must(tb, os.WriteFile(config, []byte("pcm.default { type hw card Absent }\n"), 0o600))
	return []string{"ALSA_CONFIG_PATH=" + config}
}

// Env points a program at the card.
func (c *SoundCard) Env() []string {
	return []string{
		"ALSA_CONFIG_PATH=" + c.path("asound.conf"),
		"PULSE_CLIENTCONFIG=" + c.path("client.conf"),
		"PULSE_COOKIE=" + c.path("cookie"),
		"PULSE_SERVER=unix:" + c.path("socket"),
		"PULSE_SINK=speaker",
		"PULSE_SOURCE=mic.monitor",
	}
}

// Setenv applies "KEY=value" settings to this process until the test ends.
func Setenv(tb testing.TB, env []string) {
	for _, setting := range env {
		key, value, _ := strings.Cut(setting, "=")
		tb.Setenv(key, value)
	}
}

// Start brings the server back after Stop.
func (c *SoundCard) Start() {
	c.tb.Helper()
	// Without norewinds, a new stream waits up to two seconds for its first sound.
	const sink = "module-null-sink sink_name=%s rate=%d channels=1 norewinds=1"
	server := c.command("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no",
		"--disable-shm=yes", "--realtime=no", "--high-priority=no",
		"-L", fmt.Sprintf(sink, "mic", c.rate), "-L", fmt.Sprintf(sink, "speaker", c.rate),
		"-L", "module-native-protocol-unix auth-anonymous=1 socket="+c.path("socket"))
	var err error
	if c.server, err = proc.Start(server); err != nil {
		c.tb.Fatalf("the virtual sound card needs pulseaudio, pulseaudio-utils and libasound2-plugins: %v", err)
	}
	Eventually(c.tb, "the sound server", func() bool {
		conn, err := net.Dial("unix", c.path("socket"))
		return err == nil && conn.Close() == nil
	})
	c.mic, c.Speaker = c.record("mic"), c.record("speaker")
}

// Stop kills the server under its clients.
func (c *SoundCard) Stop() { c.server.Stop(stopGrace) }

// Say plays speech at SpeechRate into the microphone. It returns, as soon as the last sound is in, when that was.
func (c *SoundCard) Say(pcm []int16) time.Time {
	c.tb.Helper()
	pcm, from := c.speak(pcm)
	end := c.mic.WaitForSound(from) + lastSound(pcm) - slices.IndexFunc(pcm, isSound)
	Eventually(c.tb, "the words to be spoken", func() bool { return c.mic.Len() > end })
	return c.mic.TimeOf(end)
}

// speak starts the speech, and returns it at the card's rate, with a position on the microphone's tape before it.
func (c *SoundCard) speak(speech []int16) (pcm []int16, from int) {
	pcm, from = audio.Resample(speech, SpeechRate, c.rate), c.mic.Len()
	// The buffer is long, so that a busy machine puts no gap in the words.
	player := c.pacat("--playback", "--device=mic", "--latency-msec=2000")
	player.Stdin = bytes.NewReader(audio.Bytes(pcm))
	c.run(player)
	return pcm, from
}

// Streams counts the streams that programs under test have open on the card.
func (c *SoundCard) Streams() (recording, playing int) {
	c.tb.Helper()
	count := func(kind string) int {
		out, err := c.command("pactl", "list", kind).Output()
		must(c.tb, err)
		return bytes.Count(out, []byte(`application.name = "ALSA plug-in`))
	}
	return count("source-outputs"), count("sink-inputs")
}

func (c *SoundCard) record(sink string) *Tape {
	c.tb.Helper()
	tape := &Tape{tb: c.tb, Rate: c.rate}
	recorder := c.pacat("--record", "--device="+sink+".monitor", "--latency-msec=10")
	recorder.Stdout = tape
	c.run(recorder)
	Eventually(c.tb, "the recorder", func() bool { return tape.Len() > 0 })
	return tape
}

func (c *SoundCard) pacat(args ...string) *exec.Cmd {
	return c.command("pacat", append(args, "--raw", "--format=s16le", "--channels=1", fmt.Sprint("--rate=", c.rate))...)
}

func (c *SoundCard) run(cmd *exec.Cmd) {
	c.tb.Helper()
	child, err := proc.Start(cmd)
	must(c.tb, err)
	c.tb.Cleanup(func() { child.Stop(stopGrace) })
}

func (c *SoundCard) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = append(c.Env(), "PATH="+os.Getenv("PATH"), "HOME="+c.dir, "XDG_RUNTIME_DIR="+c.dir, "DBUS_SESSION_BUS_ADDRESS=disabled:")
	return cmd
}

func (c *SoundCard) path(name string) string { return filepath.Join(c.dir, name) }
