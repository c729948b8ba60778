package cli_test

import (
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
)

func TestAskWaitsForALateTranscript(t *testing.T) {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio, Quirks: []standin.Quirk{standin.LateTranscript}})
	service.Hear("What is the capital of France?")
	home := testkit.NewHome(t, service.Env()...)
	run(home.Command("ask", "--audio", testkit.Path("testdata", "question.wav"))).expect(t, 0, "heard: What is the capital of France?")
}

func TestAskTriesARefusedKeyOnce(t *testing.T) {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	service.Refuse(10, standin.BadKey)
	run(testkit.NewHome(t, service.Env()...).Command("ask", "Hi")).expect(t, 1, "refused the key")
	if n := len(service.Connections()); n != 1 {
		t.Errorf("it was tried %d times", n)
	}
}
