package tasks

import "qwenaudio/tui/keys"

// words are the view's, in one language. Some are formats for package fmt.
type words struct {
	Parts map[part]string
	// Keys label the actions in the footer, and Done says that one was.
	Keys, Done map[keys.Action]string
	Ask        map[keys.Action]string

	Title, Place, Unread, Idle, Full, Today, Date                  string
	Loading, Empty, NoMatch, NoList, NoDetail                      string
	Said, Request, Follows, Plan, Folded, NoWork, NoResult, NotYet string
	NoChanges, ChangesLater, Undone, ToApply, InWorktree           string
	Asks, Waits, Continue, Resume                                  string
	Open, Expand, Fold, Part, Filter, Clear, Keep                  string
	Start, Field, Agent, Project, Here, Objective                  string
	NewTitle, FollowTitle, Placeholder, Started                    string
	ScheduleTitle, SchedulePlaceholder, When, WhenPlaceholder      string
	Reminder, Planned                                              string
	NoAgents, Found, Choose, CarryOn                               string
	LeftOne, LeftMany                                              string

	// Why an action cannot be taken.
	NoTask, Ended, Stopping, NotEnded, NotAsking     string
	NotScheduled, IsReminder, NotRun                 string
	NothingToUndo, NotApplied                        string
	NotWaiting, NoWorktree, NothingToCopy, NoSession string
}
