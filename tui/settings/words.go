package settings

import "qwenaudio/internal/usage"

// words are those of the view. Some are formats for package fmt.
type words struct {
	Settings, Usage, NoEffect, NoMatch string
	// Sections and Layers go by their English names, which stand for any that is missing.
	Sections, Layers map[string]string

	Gateway, Wrong, Idle, Default, Another, Missing                     string
	TheFlag, TheEnvironment, Line                                       string
	From, FromAlias, NotSet, Masked, Shadows, Waits                     string
	EmptyUnsets, EmptyKeeps                                             string
	Saved, SavedForLater, Removed, Overridden, Held, Kept, MemoryLeaves string
	NotOurs, IsIdle, NotInFile, NoRestart                               string
	AskUnset, AskRestart, AskRestartElsewhere, AskRestartUnstored       string
	Change, Save, Search, Unset, Restart, ToUsage, ToSettings           string

	Days, NoUsage, RemoteUsage string
	Table                      usage.Words
}
