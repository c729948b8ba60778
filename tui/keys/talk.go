package keys

// The actions of the Talk view's draft, tasks and sources.
const (
	Dictate     Action = "dictate"
	HandsFree   Action = "handsfree"
	CancelNew   Action = "cancel_task"
	RunNow      Action = "run_now"
	ShowSources Action = "sources"
	OpenSource  Action = "source_open"
	CopySource  Action = "source_copy"
)

// talkBindings are those that only the Talk view uses.
func talkBindings() Table {
	return Table{
		{Dictate, []string{"ctrl+o", "f3"}},
		{HandsFree, []string{"ctrl+t", "f4"}},
		{CancelNew, []string{"ctrl+x"}},
		{RunNow, []string{"ctrl+g"}},
		{ShowSources, []string{"ctrl+l"}},
	}
}

// sourceBindings work while an answer's sources have the keys.
func sourceBindings() Table {
	return Table{
		{OpenSource, []string{"o"}},
		{CopySource, []string{"c"}},
	}
}
