package talk

// words are those of dictation and hands-free. Some are formats for package fmt.
type words struct {
	Dictate, Dictating, Transcribing string
	Finish                           map[string]string
	EndFirst, WordsDue, TooLong      string
	HandsFree                        struct{ On, Off, Welcome, Ready, Leave, Invite, Asleep, Wake, WakeByKey, Half, Echo string }
}
