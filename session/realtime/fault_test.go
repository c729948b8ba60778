package realtime_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit/standin"
)

func TestBreaksBeforeTheAnswerAreInvisible(t *testing.T) {
	for name, disturb := range map[string]func(*standin.Server){
		"idle close": (*standin.Server).CloseIdle,
		"cap":        (*standin.Server).Expire,
		"drop":       (*standin.Server).Drop,
		"drop in the reply": func(server *standin.Server) {
			server.Reply(standin.Reply{DropAt: standin.BeforeAudio})
		},
		"server error": func(server *standin.Server) { server.Reply(standin.Reply{Fault: standin.ServerError}) },
		"throttled":    func(server *standin.Server) { server.Reply(standin.Reply{Fault: standin.Throttled}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inWorlds(t, all, extremes, func(s scene) {
				s.answered(s.write("I am Ada."), standin.DefaultReply)
				before := len(s.server.Frames(appends))
				s.press()
				s.stream(speech(time.Second))
				s.until("audio on the wire", func() bool { return len(s.server.Frames(appends)) >= before+10 })
				disturb(s.server)
				s.stream(speech(time.Second))
				s.release()
				s.answered(s.outcome(), standin.DefaultReply)
				contains(s.T, given(s.server), "I am Ada.")
				responses := s.server.Responses()
				history := responses[len(responses)-1].History
				equal(s.T, "all was heard", history[len(history)-1].Audio >= 2*time.Second, true)
				equal(s.T, "states", s.states(), []string{api.Connecting, api.Connected})
			})
		})
	}
}

func TestSessionIsRenewedAheadOfItsCap(t *testing.T) {
	s := newScene(t, standin.Options{Dialect: standin.OpenAI})
	s.voice.Age(30 * time.Minute)
	s.answered(s.write("I am Ada."), standin.DefaultReply)
	equal(t, "connections", len(s.server.Connections()), 1)
	s.voice.Age(28 * time.Minute)
	s.answered(s.write("Who am I?"), standin.DefaultReply)
	equal(t, "connections", len(s.server.Connections()), 2)
	contains(t, given(s.server), "I am Ada.")
}

func TestDropInMidAnswerCanBeRetried(t *testing.T) {
	t.Parallel()
	inWorlds(t, all, extremes, func(s scene) {
		s.server.Reply(standin.Reply{Text: story, DropAt: standin.MidAudio}, standin.Reply{Text: "Once more."})
		s.failed(s.say(speech(time.Second)), api.AnswerDropped)
		equal(s.T, "connections", len(s.server.Connections()), 1)
		s.begin(api.Event{Type: api.InputRetry})
		s.answered(s.outcome(), "Once more.")
	})
}

func TestDropAfterACallDoesNotRunItAgain(t *testing.T) {
	t.Parallel()
	inWorlds(t, all, extremes, func(s scene) {
		calls := standin.Reply{Calls: []standin.Call{clockCall}}
		s.server.Reply(calls, standin.Reply{DropAt: standin.BeforeAudio}, calls, standin.Reply{Text: "It is noon."})
		s.answered(s.say(speech(time.Second)), "It is noon.")
		contains(s.T, s.server.Responses()[2].Instructions, "iso_utc")
		equal(s.T, "tools run", len(s.sent(api.ToolDone, "")), 1)
	})
}

func TestDropAfterWordsAndACallIsNotSaidAgain(t *testing.T) {
	t.Parallel()
	s := newScene(t, standin.Options{Dialect: standin.OpenAI})
	s.server.Reply(standin.Reply{Text: "Let me check.", Calls: []standin.Call{clockCall}}, standin.Reply{DropAt: standin.BeforeAudio})
	s.failed(s.write("What time is it?"), api.AnswerDropped)
}

func TestAnAnswerIsPaidForThreeTimesAtMost(t *testing.T) {
	t.Parallel()
	s := newScene(t, standin.Options{Dialect: standin.OpenAI})
	s.server.Reply(slices.Repeat([]standin.Reply{{DropAt: standin.BeforeAudio}}, 10)...)
	s.failed(s.write("Hello?"), api.NetworkDown)
	equal(t, "responses", len(s.server.Responses()), 3)
}

func TestStalledAnswerIsAskedForAgain(t *testing.T) {
	t.Parallel()
	s := newScene(t, standin.Options{Dialect: standin.OpenAI}, func(k *talk) { k.voice.Hurry(time.Second) })
	s.server.Reply(standin.Reply{Hold: standin.NewGate(standin.BeforeAudio)}, standin.Reply{Text: story, Hold: standin.NewGate(standin.MidAudio)})
	s.failed(s.write("Hello?"), api.AnswerDropped, "in time")
}

func TestOutage(t *testing.T) {
	t.Parallel()
	inWorlds(t, hosted, extremes, func(s scene) {
		s.server.Refuse(3, standin.ServerError)
		s.server.Drop()
		s.until("the drop", func() bool { return strings.Contains(s.logged(), "realtime.closed") })
		equal(s.T, "connections at rest", len(s.server.Connections()), 1)
		s.answered(s.write("Hello?"), standin.DefaultReply)
		equal(s.T, "states", s.states(), []string{api.Connecting, api.Connected, api.Connecting, api.Connected})

		s.server.Refuse(6, standin.ServerError)
		s.server.Drop()
		s.until("the drop", func() bool { return strings.Count(s.logged(), "realtime.closed") == 2 })
		s.failed(s.write("Hello?"), api.NetworkDown, "cannot reach", "503")
		s.answered(s.write("Hello?"), standin.DefaultReply)
	})
}

func TestOutageDoesNotCutOffASpeaker(t *testing.T) {
	t.Parallel()
	s := newScene(t, standin.Options{Dialect: standin.Audio})
	s.server.Refuse(6, standin.ServerError)
	s.server.Drop()
	s.press()
	s.stream(speech(time.Second))
	s.until("the tries", func() bool { return len(s.server.Connections()) >= 7 })
	s.stream(speech(time.Second))
	s.release()
	s.answered(s.outcome(), standin.DefaultReply)
	equal(t, "audio", committed(s.server, s.dialect), 2*time.Second)
}

func TestRefusalsStopRetrying(t *testing.T) {
	for fault, setting := range map[standin.Fault]string{
		standin.BadKey: "_API_KEY", standin.NoQuota: "_API_KEY", standin.Arrears: "_API_KEY",
		standin.AccessDenied: config.RealtimeModel.Name, standin.WrongModel: config.RealtimeModel.Name,
	} {
		inWorlds(t, hosted, extremesAnd(standin.LateRefusal, standin.WrongModelCloses), func(s scene) {
			s.server.Refuse(1, fault)
			s.server.Drop()
			o := s.write("Hello?")
			s.failed(o, api.ProviderRefused, setting)
			equal(s.T, "connections", len(s.server.Connections()), 2)
			lacks(s.T, o.failure.Message+s.logged(), standin.Key)
			s.answered(s.write("And now?"), standin.DefaultReply)
		})
	}
}

func TestBadSettingsShowAtOnce(t *testing.T) {
	for _, c := range []struct {
		dialect standin.Dialect
		setting *config.Setting
	}{
		{standin.Audio, config.DashScopeKey}, {standin.Audio, config.RealtimeKey}, {standin.OpenAI, config.OpenAIKey},
		{standin.Audio, config.RealtimeModel}, {standin.OpenAI, config.RealtimeModel},
		{standin.Audio, config.RealtimeVoice}, {standin.Omni, config.OmniVoice}, {standin.OpenAI, config.RealtimeVoice},
	} {
		for _, world := range extremes(standin.Worlds(c.dialect)) {
			server := standin.Start(t, standin.Options{Dialect: c.dialect, Quirks: world.Quirks})
			k := newTalk(t, append(server.Env(), c.setting.Name+"=mistaken"))
			k.failed(outcome{failure: k.sent(api.VoiceConnection, "")[1]}, api.ProviderRefused, c.setting.Name)
			equal(t, "connections", len(server.Connections()), 1)
		}
	}
}

func TestFilteredTurnIsNotSentAgain(t *testing.T) {
	inWorlds(t, hosted, extremes, func(s scene) {
		s.server.Reply(standin.Reply{Fault: standin.Filtered})
		s.failed(s.write("Something rude."), "", "content filter")
		equal(s.T, "responses", len(s.server.Responses()), 1)
		s.answered(s.write("Something kind."), standin.DefaultReply)
		lacks(s.T, given(s.server), "rude")
	})
}

func TestComplaintsDoNotEchoKeysOrSpeech(t *testing.T) {
	s := newScene(t, standin.Options{Dialect: standin.OpenAI})
	gate := standin.NewGate(standin.MidAudio)
	s.server.Reply(standin.Reply{Text: story, Hold: gate})
	s.begin(api.Event{Type: api.InputMessage, Text: "My secret."})
	s.reach(gate)
	s.server.Inject(`not JSON`)
	s.server.Inject(`{"type":"error","error":{"code":"odd","message":"Bad\u001bc value for ` + standin.Key + `: 'My secret.'"}}`)
	o := s.outcome()
	s.failed(o, api.AnswerDropped, "odd")
	lacks(t, o.failure.Message+s.logged(), standin.Key, "secret", "\x1b")
}
