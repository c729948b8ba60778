package session

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/google/uuid"

	"qwenaudio/internal/api"
	"qwenaudio/internal/usage"
	"qwenaudio/session/tools"
)

// Rehearse finds what a voice would first do about a typed turn, and does none of it.
func Rehearse(ctx context.Context, voice Voice, turn Turn, used func(model string, tokens usage.Tokens)) (api.DryRun, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	told := make(chan api.DryRun, 1)
	turn.Rehearsal = func(intended api.DryRun) {
		select {
		case told <- intended:
		default: // the model went on, before it saw that the turn was over
		}
		cancel()
	}
	turn.ID, turn.Silent, turn.Scripted, turn.Reporter = uuid.NewString(), true, true, understudy{&notepad{used: used}, turn.Rehearsal}
	err := voice.Run(ctx, turn)
	intended := api.DryRun{}
	select {
	case intended = <-told:
	default:
		if err != nil && !errors.Is(err, ErrFiltered) {
			return intended, err
		}
	}
	for _, call := range intended.Calls {
		if confirm := turn.Tools.Find(call.Tool).Confirm; intended.Asks == "" && confirm != nil && confirm(tools.NewCall(string(call.Arguments))) != nil {
			intended.Asks = api.AsksConfirm
		}
	}
	intended.Calls = append([]api.IntendedCall{}, intended.Calls...)
	return intended, nil
}

// An understudy is a Reporter that tells of calls instead of making them.
type understudy struct {
	*notepad
	tell func(api.DryRun)
}

func (u understudy) Call(ctx context.Context, calls []Call) []Call {
	var intended api.DryRun
	for _, call := range calls {
		arguments := json.RawMessage(call.Arguments)
		if !json.Valid(arguments) {
			arguments = json.RawMessage("{}")
		}
		intended.Calls = append(intended.Calls, api.IntendedCall{Tool: call.Name, Arguments: arguments})
	}
	u.tell(intended)
	return u.notepad.Call(ctx, calls)
}
