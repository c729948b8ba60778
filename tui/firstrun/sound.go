package firstrun

import (
	"math"
	"slices"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/audio"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/ptt"
)

const (
	longestTest = 15 * time.Second
	frameTime   = 60 * time.Millisecond
	meterBars   = 32
	// speechLevel, about -42 dB, is the least at which a take counts as heard.
	speechLevel = 0.3
)

// A soundStep records with the talk key and plays the take back, which tests all three. No sound leaves it.
type soundStep struct {
	*Model
	found   []audio.Device
	changes config.Changes
	row     audio.Direction

	talkKey *ptt.Machine
	pressed rune // the talk key that was pressed last
	take    *take
	sounds  int // counts what was played, since each needs a name of its own
	status  audio.Status
	ticking bool
}

// A take is one recording. The devices' goroutine has pcm until it closes ended.
type take struct {
	pcm    []int16
	ended  chan struct{}
	levels [meterBars]float64
	peak   float64
}

type (
	devicesFound []audio.Device
	takeEnded    struct{ *take }
	frame        time.Time
)

func deviceSetting(direction audio.Direction) *config.Setting {
	if direction == audio.Input {
		return config.InputDevice
	}
	return config.OutputDevice
}

func (s *soundStep) title() string { return s.words.Sound.Title }

func (s *soundStep) enter() (tea.Cmd, bool) {
	if s.changes == nil {
		s.changes = config.Changes{}
	}
	s.talkKey, s.take, s.status = ptt.New(s.options.Mode, longestTest), nil, s.options.Devices.Status()
	s.options.Home.TryDevices(s.preview(s.changes).Values)
	return func() tea.Msg { return devicesFound(s.options.Home.Devices(s.ctx)) }, true
}

// hush lets go of the microphone and the speaker.
func (s *soundStep) hush() {
	if s.talkKey == nil {
		return
	}
	s.talkKey.Stop()
	s.take = nil
	s.options.Devices.StopRecording(nil)
	s.options.Devices.Silence()
}

func (s *soundStep) key(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	if physical := keys.Physical(key.Key()); action == keys.Talk || s.talkKey.Down() && physical == s.pressed {
		s.pressed = physical
		s.talkKey.SetComposed(keys.Composed(key.Key()))
		return s.obey(s.talkKey.Press(time.Now(), key.IsRepeat))
	}
	s.talkKey.OtherKey()
	switch action {
	case keys.Send:
		return s.answer(s.changes)
	case keys.Stop:
		return s.answer(nil)
	case keys.Previous, keys.RowUp:
		s.row = audio.Input
	case keys.Next, keys.RowDown:
		s.row = audio.Output
		s.play(chime())
	case keys.Left:
		s.turn(-1)
	case keys.Right:
		s.turn(1)
	}
	return s.tick()
}

// wanted is the name that the settings would have; empty for the system's default.
func (s *soundStep) wanted(direction audio.Direction) string {
	if name, changed := s.changes[deviceSetting(direction).Name]; changed {
		return name
	}
	return s.options.Config.Values.Get(deviceSetting(direction))
}

// turn moves the selected row to another device.
func (s *soundStep) turn(steps int) {
	names := []string{""}
	for _, device := range s.found {
		if _, _, err := config.Prepare(deviceSetting(s.row).Name, device.Name, ""); device.Direction == s.row && err == nil {
			names = append(names, device.Name)
		}
	}
	at := max(slices.Index(names, s.wanted(s.row)), 0)
	s.changes[deviceSetting(s.row).Name] = names[(at+steps+len(names))%len(names)]
	s.hush()
	if s.options.Home.TryDevices(s.preview(s.changes).Values); s.row == audio.Output {
		s.play(chime())
	}
}

func (s *soundStep) obey(action ptt.Action) tea.Cmd {
	devices, t := s.options.Devices, s.take
	switch action {
	case ptt.Start:
		t = &take{ended: make(chan struct{})}
		s.take = t
		devices.Silence()
		devices.Record(func(pcm []int16) { t.pcm = append(t.pcm, pcm...) })
	case ptt.Send:
		devices.StopRecording(func() { close(t.ended) })
		return func() tea.Msg {
			select {
			case <-t.ended:
				t.pcm = audio.Resample(t.pcm, api.InputRate, api.OutputRate)
				return takeEnded{t}
			case <-s.ctx.Done():
				return nil
			}
		}
	}
	return s.tick()
}

func (s *soundStep) play(pcm []int16) {
	s.sounds++
	id := "sound-test-" + strconv.Itoa(s.sounds)
	s.options.Devices.Silence()
	s.options.Devices.Play(id, pcm)
	s.options.Devices.Finish(id)
}

func (s *soundStep) update(msg tea.Msg) tea.Cmd {
	if _, ok := msg.(frame); ok {
		s.ticking = false
	}
	if s.steps[s.at] != s {
		return nil
	}
	s.status = s.options.Devices.Status()
	switch msg := msg.(type) {
	case devicesFound:
		s.found = msg
	case tea.KeyboardEnhancementsMsg:
		if msg.SupportsEventTypes() {
			s.talkKey.ExpectReleases()
		}
	case tea.KeyReleaseMsg:
		if keys.Physical(msg.Key()) == s.pressed {
			return s.obey(s.talkKey.Release(time.Now()))
		}
	case tea.BlurMsg:
		return s.obey(s.talkKey.Blur(time.Now()))
	case takeEnded:
		if msg.take == s.take {
			s.play(msg.pcm)
		}
	case frame:
		if t := s.take; s.talkKey.Recording() {
			copy(t.levels[:], t.levels[1:])
			level := s.options.Devices.Status().Level
			t.levels[meterBars-1], t.peak = level, max(t.peak, level)
		}
		return tea.Batch(s.obey(s.talkKey.Expire(time.Time(msg))), s.tick())
	}
	return nil
}

// tick keeps the meter and the talk key's deadline going, for as long as either is needed.
func (s *soundStep) tick() tea.Cmd {
	if s.ticking || !s.talkKey.Recording() && s.talkKey.Deadline().IsZero() {
		return nil
	}
	s.ticking = true
	return tea.Tick(frameTime, func(at time.Time) tea.Msg { return frame(at) })
}

// chime is two soft notes.
func chime() (pcm []int16) {
	length := audio.Count(220*time.Millisecond, api.OutputRate)
	for _, pitch := range []float64{660, 880} {
		for i := range length {
			swell := math.Sin(math.Pi * float64(i) / float64(length))
			pcm = append(pcm, int16(6000*swell*math.Sin(2*math.Pi*pitch*float64(i)/api.OutputRate)))
		}
	}
	return pcm
}
