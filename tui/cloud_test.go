package tui

import (
	"strings"
	"testing"

	"qwenaudio/audio"
	"qwenaudio/config"
	"qwenaudio/internal/api"
)

const (
	plus  = "qwen-audio-3.0-realtime-plus"
	flash = "qwen-audio-3.0-realtime-flash"

	brokeOff  = "the answer from Qwen Audio broke off (the connection was lost)"
	noNetwork = "cannot reach Qwen Audio (no route to host): check the network"
)

var retry = ctrl('s')

func voiceIs(state string) api.Event {
	return api.Event{Type: api.VoiceConnection, State: state, Provider: config.DashScope}
}

func unavailable(code, message string) api.Event {
	event := voiceIs(api.Unavailable)
	event.Code, event.Message = code, message
	return event
}

func started(turn string) api.Event { return api.Event{Type: api.TurnStarted, TurnID: turn} }

func failure(turn, code, message string) api.Event {
	return api.Event{Type: api.Error, TurnID: turn, Code: code, Message: message}
}

func untranscribed(turn string) api.Event {
	return api.Event{Type: api.TranscriptDiscard, Role: api.User, TurnID: turn, Reason: api.Untranscribed}
}

func (s *session) cloudReady(model, voice string) {
	s.receive(voiceIs(api.Connected), api.Event{
		Type: api.VoiceReady, Provider: config.DashScope, ProviderLabel: "Qwen Audio", Model: model, Voice: voice,
		Models: []string{plus, flash}, Voices: []string{"longanqian", "longanlingxin"},
	})
	s.link.take()
}

func (s *session) connectedWith(model, voice string) *api.Hello {
	s.Helper()
	hello := s.sent(api.Connect)[0].Hello
	if hello.RealtimeModel != model || hello.RealtimeVoice != voice {
		s.Fatalf("connected with %q and %q, want %q and %q", hello.RealtimeModel, hello.RealtimeVoice, model, voice)
	}
	return hello
}

func (s *session) showsInOrder(texts ...string) {
	s.Helper()
	rest, found := s.screen(), false
	for _, text := range texts {
		if _, rest, found = strings.Cut(rest, text); !found {
			s.Fatalf("%q is missing or out of place:\n%s", text, s.screen())
		}
	}
}

func (s *session) showsOnce(text string) {
	s.Helper()
	if n := strings.Count(s.screen(), text); n != 1 {
		s.Fatalf("%q is shown %d times:\n%s", text, n, s.screen())
	}
}

// talk holds the key for a word, and returns the turn.
func (s *session) talk() string {
	s.Helper()
	s.send(reportsReleases, space)
	s.speak(1)
	s.send(enter, spaceUp)
	s.sent(api.InputStart, api.AudioAppend, api.InputCommit)
	return s.turn
}

func TestSwitchingKeepsTheConversationAndOutlivesTheLink(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.cloudReady(plus, "longanqian")
		s.receive(heard("1", "Hello?"))
		s.submit("/model")
		s.sent()
		s.shows("The model is "+plus, flash+", local, dashscope, openai")

		s.write("/voice ling")
		s.send(tab, enter)
		s.connectedWith("", "longanlingxin")
		s.receive(voiceIs(api.Connecting))
		s.shows("connecting to dashscope")
		s.hides("Now using", "loading models", "reconnecting")
		s.cloudReady(plus, "longanlingxin")
		s.shows("Hello?", "Now using "+plus+" · longanlingxin")

		s.submit("/model flash")
		s.connectedWith(flash, "")
		s.cloudReady(flash, "longanqian")
		s.link.close()
		s.connect()
		s.connectedWith(flash, "")
		s.submit("/new")
		s.connect()
		s.connectedWith(flash, "")
	})
}

func TestARefusedSwitchIsUndoneWithOneKey(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.cloudReady(plus, "longanqian")
		s.submit("/voice longanlingxin")
		s.cloudReady(plus, "longanlingxin")
		for _, wrong := range []string{"qwen-9-realtime", "qwen-10-realtime"} {
			s.submit("/model " + wrong)
			s.connectedWith(wrong, "")
			s.receive(unavailable(api.ProviderRefused, "no such model"))
		}
		s.shows("refused by dashscope", "esc switch back")
		s.send(esc)
		s.connectedWith("", "longanlingxin")
		s.receive(unavailable(api.NetworkDown, noNetwork))
		s.hides("switch back")
	})
}

func TestALocalModelIsNeverAskedOfTheCloud(t *testing.T) {
	settings := map[string]string{config.Provider.Name: config.DashScope}
	converse(t, Options{Hello: api.Hello{World: api.World{Settings: settings}}}, func(s *session) {
		s.receive(api.Event{Type: api.VoiceConnection, State: api.Connected, Provider: config.Local})
		s.submit("/model tiny")
		if got := s.connectedWith("tiny", "").RealtimeProvider; got != config.Local {
			s.Errorf("the provider is %s", got)
		}
	})
}

func TestTheNextTurnTriesAFailedVoiceAgain(t *testing.T) {
	for code, state := range map[string]string{
		api.NetworkDown: "cannot reach dashscope", api.ProviderRefused: "refused by dashscope", "": "voice unavailable",
	} {
		converse(t, Options{}, func(s *session) {
			fault := unavailable(code, "mend it")
			s.receive(fault)
			s.shows(state, "mend it", "mic closed", "space talk")

			turn := s.ask("Hello?")
			s.shows("thinking")
			s.receive(started(turn), failure(turn, code, "mend it"), done(turn))
			if code != "" {
				s.receive(fault)
				s.showsOnce("mend it")
			}
			s.showsInOrder("Hello?", "mend it", state)

			turn = s.talk()
			s.receive(delta(turn, "Hello."), done(turn))
			s.shows("● ready")
		})
	}
}

func TestARecordingGoesOnWhileTheProviderReconnects(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.cloudReady(plus, "longanqian")
		s.send(space)
		s.receive(voiceIs(api.Connecting))
		s.shows("listening", "reconnecting · ● mic open")
		s.send(enter)
		s.shows("reconnecting to dashscope")
		s.sent(api.InputStart, api.InputCommit)
	})
}

func TestRetryIsOfferedOnlyWhileItWorks(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		cannotRetry := func() {
			s.Helper()
			s.link.take()
			s.hides("retry")
			s.send(retry)
			s.sent()
		}
		cannotRetry()
		turn := s.talk()
		s.receive(started(turn), delta(turn, "Once"), failure(turn, api.AnswerDropped, brokeOff), done(turn))
		s.shows(brokeOff, "ctrl+s retry")
		s.send(retry)
		again := s.sent(api.InputRetry)[0].TurnID
		if s.receive(started(again), speech(again, 7)); again == turn || len(s.devices.played) != 1 {
			s.Errorf("the retry of %s is %s, and played %v", turn, again, s.devices.played)
		}
		cannotRetry()

		s.receive(failure(again, api.AnswerDropped, brokeOff), done(again))
		s.link.close()
		s.connect()
		cannotRetry()

		turn = s.ask("Refused by the gateway")
		s.receive(failure(turn, "", "too long"), done(turn))
		cannotRetry()

		s.send(space)
		s.sent(api.InputStart)
		s.receive(started(s.turn), failure(s.turn, api.NetworkDown, noNetwork), done(s.turn))
		cannotRetry()
	})
}

func TestALateQuestionStandsAboveItsAnswer(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		first := s.talk()
		s.receive(delta(first, "Paris."), untranscribed(first), done(first))
		s.showsInOrder("no transcript", "Paris.")

		s.receive(api.Event{Type: api.ToolDone, TurnID: "2", Tool: &api.ToolCall{Name: "clock"}},
			api.Event{Type: api.Warning, Message: "the disk is full"}, delta("2", "Noon."),
			heard("2", "The time?"), heard(first, "France?"))
		s.showsInOrder("France?", "Paris.", "The time?", "clock", "! the disk is full", "Noon.")
		s.hides("no transcript")
		s.send(up)
		s.shows("❯ France?")
	})
}

func TestAQuickAnswerIsNotOverUntilItHasSounded(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		turn := s.ask("Hello?")
		s.receive(delta(turn, "Hello."), speech(turn, 1), done(turn))
		s.sound(func(status *audio.Status) { status.Playing = "" })
		s.shows("answering", "esc stop")
		s.sound(func(status *audio.Status) { status.Finished = "for " + turn })
		s.shows("● ready")
	})
}

func TestMuteClosesAWarmMicrophone(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.sound(func(status *audio.Status) { status.Mic = audio.MicOpen })
		s.shows("mic warm")
		s.submit("/mute")
		s.shows("mic closed")
	})
}
