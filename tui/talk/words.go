package talk

import "qwenaudio/internal/attach"

// words are those of dictation, hands-free, hotkeys and what a draft attaches. Some are formats for package fmt.
type words struct {
	Dictate, Dictating, Transcribing string
	Finish                           map[string]string
	EndFirst, WordsDue, TooLong      string
	HandsFree                        struct{ On, Off, Welcome, Ready, Leave, Invite, Asleep, Wake, WakeByKey, Half, Echo string }

	Forgotten, DictationForgotten, BrokeOff string

	Sources   map[attach.Source]string
	LookFirst string

	TypesOnly, GetSpeech string
}
