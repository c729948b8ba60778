package firstrun

// words are those of the flow. Some are formats for package fmt.
type words struct {
	Title, Next, Skip, SkipAll, Skipped, Finished, Overridden string

	Voice struct {
		Label, Title, Local, LocalNote, Beijing, Singapore, DashScopeKey, OpenAI, OpenAIKey string
		Speech, Text, Memory, Search                                                        reachWords
	}
	Key struct {
		Title, Paste, Kept, About, Check, Trying, Works, Empty, Skipped string
		Source                                                          map[string]string // by provider
	}
	Search struct {
		Label, Title, So360, So360Note, Bing, BingNote, None, Pages string
		Queries                                                     reachWords
	}
	Sound struct {
		Label, Title, Microphone, Speaker, Default, NoDevice, Playing, Heard, Quiet, Change string
		How, Finish                                                                         map[string]string // by talk mode
	}
	Agent struct{ Label, Title, Sends, Later, LaterNote, None string }
	// Entry is followed by the name, in USER.md.
	Name struct{ Label, Title, Placeholder, About, Entry, Finish string }
}

// reachWords say that something stays here, is not done, or goes to a host.
type reachWords struct{ Here, Off, Away string }
