package local

import (
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/session"
	"qwenaudio/session/intent"
)

func TestHandsFreeAYesCountsOnlyOnceTheQuestionWasHeardOut(t *testing.T) {
	const request, readBack = "Fix the tests.", "Start a task: Fix the tests?"
	var asked questions
	asked.add(openQuestion{"1", request, &intent.Question{Text: readBack, Asks: api.AsksConfirm}})
	for _, c := range []struct {
		endAfter              time.Duration
		interrupted, doubtful bool
	}{{time.Second, true, true}, {time.Second, false, false}, {0, true, false}} {
		exchange := session.Exchange{TurnID: "1", User: request, Steps: []session.Step{{Text: readBack}}, Interrupted: c.interrupted}
		if open := asked.open(session.Turn{EndAfter: c.endAfter, History: []session.Exchange{exchange}}); open == nil || open.Doubtful != c.doubtful {
			t.Errorf("%+v gave %+v", c, open)
		}
	}
}
