package session

import (
	"slices"
	"testing"
	"time"

	"qwenaudio/internal/api"
)

func (k *talker) fallAsleep() {
	k.send(api.Event{Type: api.Sleep})
	k.pause(time.Second)
	k.expect("handsfree.state sleeping")
}

func TestItSleepsUntilThePhraseOrTheKey(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		k.pause(61 * time.Second)
		k.expect("handsfree.state sleeping")
		<-k.voice.turns
		k.say("Shall we go to lunch?")
		k.pause(time.Second)
		k.expectNoTurn()

		k.say("Hey Gwen, what time is it?")
		k.pause(400 * time.Millisecond)
		k.expect("handsfree.state listening", "turn.started", "voice.state listening")
		k.expectSpeech(<-k.voice.turns, 1)
		k.finish(ErrNoSpeech)

		k.pause(61 * time.Second)
		k.events()
		k.send(api.Event{Type: api.InputStart})
		k.expect("handsfree.state listening", "turn.started", "voice.state listening")
	})
}

func TestWhatWasSaidInSleepReachesNoVoice(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		k.fallAsleep()
		k.send(api.Event{Type: api.InputMute})
		k.session.Withdraw(k.client) // as when another client takes the voice
		k.say("This is between us.")
		k.expectNoTurn()

		k.stream(k.speech)
		k.send(api.Event{Type: api.Wake})
		k.pause(time.Second)
		k.expectSpeech(<-k.voice.turns, 0)
	})
}

func TestTalkInTheRoomCostsASleeperLittle(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		k.fallAsleep()
		k.heard = "And now the weather."
		unbroken := slices.Repeat(k.speech[len(k.speech)/4:len(k.speech)*3/4], 60)
		k.stream(unbroken)
		tape := &k.client.listening.tape
		if kept := length(len(tape.Audio(0, tape.End()))); kept > 15*time.Second || k.clips.Load() > 8 {
			k.Errorf("of %v, %v was kept, and %d clips were recognised", length(len(unbroken)), kept, k.clips.Load())
		}
	})
}
