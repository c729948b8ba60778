package turnend_test

import (
	"slices"
	"testing"
	"time"

	"qwenaudio/internal/speech/turnend"
)

// speech is a second of sound whose last syllable has this share of its amplitude, and the start of a pause.
func speech(last float64) []int16 {
	return slices.Concat(slices.Repeat([]int16{4000}, 13000), slices.Repeat([]int16{int16(4000 * last)}, 3000), make([]int16, 1000))
}

func weigh(text, language string, pcm []int16) turnend.Odds {
	return turnend.Pause{Text: text, Language: language, PCM: pcm}.Odds()
}

func TestTheWordsSetTheWait(t *testing.T) {
	const never = time.Minute
	for _, text := range []string{
		"What is the capital of France?", "Yes.", "stop", "What time is it?", "Let's go with plan A.", `He said "see you tomorrow."`,
		"今天天气很暖和。", "好的。", "帮我打开README。",
	} {
		if wait := weigh(text, "", speech(0.4)).Wait(); wait != turnend.Soonest {
			t.Errorf("%q waits %v", text, wait)
		}
	}
	for _, text := range []string{"Remind me to.", "Put bread on my grocery", "Summarize.", "明天早上提醒我。"} {
		if wait := weigh(text, "", speech(0.4)).Wait(); wait < 2*time.Second {
			t.Errorf("%q waits %v", text, wait)
		}
	}
	for _, text := range []string{"", "Add milk and.", "What is the", "Um.", "Well,", "Check whether...", "I think it’s", "先买牛奶，然后。", "我想问一下，", "那个……"} {
		if wait := weigh(text, "", speech(0.2)).Given(1).Wait(); wait < never {
			t.Errorf("%q waits %v", text, wait)
		}
	}
	if wait := weigh("Mach das Licht an.", "de", speech(0.4)).Wait(); wait != turnend.Soonest {
		t.Errorf("German waits %v", wait)
	}
}

func TestEachDoubtProlongsTheWait(t *testing.T) {
	const text = "Turn off the lights."
	for name, odds := range map[string]turnend.Odds{
		"a level voice":    weigh(text, "en", speech(1)),
		"a doubtful mark":  turnend.Pause{Text: text, Closing: 0.2, PCM: speech(0.4)}.Odds(),
		"no sound":         weigh(text, "en", nil),
		"a doubting model": weigh(text, "en", speech(0.4)).Given(0),
	} {
		if wait := odds.Wait(); wait < time.Second || wait > 10*time.Second {
			t.Errorf("%s waits %v", name, wait)
		}
	}
}
