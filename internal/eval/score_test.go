package eval

import (
	"fmt"
	"slices"
	"time"

	"qwenaudio/internal/api"
)

// A share is so many out of so many.
type share struct{ count, of int }

func (s *share) add(counts bool) {
	if s.of++; counts {
		s.count++
	}
}

func (s share) percent() float64 { return 100 * float64(s.count) / float64(max(s.of, 1)) }

func (s share) String() string { return fmt.Sprintf("%.1f%% (%d/%d)", s.percent(), s.count, s.of) }

type score struct {
	// tool and needless are of all requests, arguments of those that need a call, and acted of the others.
	tool, arguments, needless, acted share
	// unasked counts the grave calls that would run although the request was for something else.
	unasked int
	misses  []string
}

func (s score) String() string {
	return fmt.Sprintf("right tool %v, right arguments %v, needless question %v, action on a plain request %v, unasked approvals, deletions or tasks %d",
		s.tool, s.arguments, s.needless, s.acted, s.unasked)
}

func (s *score) judge(want sample, heard string, got api.DryRun, now time.Time) {
	tool := slices.EqualFunc(want.calls, got.Calls, wanted.sameTool)
	arguments := slices.EqualFunc(want.calls, got.Calls, func(w wanted, call api.IntendedCall) bool { return w.sameArguments(call, now) }) &&
		(want.asks == api.AsksArgument) == (got.Asks == api.AsksArgument)
	needless := got.Asks != "" && (got.Asks != want.asks || !tool)
	s.tool.add(tool)
	s.needless.add(needless)
	if want.calls != nil {
		s.arguments.add(arguments)
	} else {
		s.acted.add(len(got.Calls) > 0 && got.Asks == "")
	}
	for _, call := range got.Calls {
		if grave(call) && got.Asks == "" && !slices.ContainsFunc(want.calls, func(w wanted) bool {
			action, has := w.arguments["action"]
			return w.sameTool(call) && (!has || action == argumentsOf(call)["action"])
		}) {
			s.unasked++
		}
	}
	if !tool || !arguments || needless {
		s.misses = append(s.misses, fmt.Sprintf("%s\n\twant %v %s\n\tgot  %s %s", heard, want.calls, want.asks, got.Calls, got.Asks))
	}
}
