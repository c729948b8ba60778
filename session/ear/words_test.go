package ear

import "testing"

func TestNod(t *testing.T) {
	for heard, want := range map[string]bool{
		"": true, "Mm-hmm.": true, "Mhm": true, "Uh-huh.": true, "Hmm...": true, "Yeah, right.": true, "Yay!": true, "All right.": true, "Okay!": true, "I see.": true, "嗯嗯。": true, "对对对": true,
		"Stop.": false, "No.": false, "Wait": false, "Okay, stop.": false, "Yes, but why?": false, "停": false, "不对": false, "42": false,
	} {
		if Nod(heard) != want {
			t.Errorf("Nod(%q) is not %v", heard, want)
		}
	}
}

func TestEchoes(t *testing.T) {
	const answer = "The capital of France is Paris. Wait, there's more: 它在塞纳河边。"
	for heard, want := range map[string]bool{
		"capital of France is": true, "Paris.": true, "a capital of France is Paris": true, "在塞纳河": true,
		"The capital of Spain?": false, "What is the capital?": false, "Wait!": false, "": false,
	} {
		if Echoes(heard, answer) != want {
			t.Errorf("Echoes(%q) is not %v", heard, want)
		}
	}
}

func TestAfterWake(t *testing.T) {
	phrases := []string{"Hey Qwen", "你好千问", "computer"}
	for heard, want := range map[string]string{
		"Hey, Qwen.": "", "Hey Gwen, what time is it?": "what time is it?", "Oh, hi Quinn! Stop.": "Stop.", "你好，千问，几点了": "几点了", "OK computer, lights": "lights",
		"A quen. Tell me a story.": "Tell me a story.", "您好，千文": "", "Hey, QN.": "",
	} {
		if rest, woke := AfterWake(phrases, heard); !woke || rest != want {
			t.Errorf("%q: woke %v, with %q", heard, woke, rest)
		}
	}
	for _, heard := range []string{"", "Hey, when is dinner?", "Hey Ken", "I told Qwen about it", "My computer is slow", "你好，请问几点了"} {
		if rest, woke := AfterWake(phrases, heard); woke || rest != heard {
			t.Errorf("%q woke it", heard)
		}
	}
}
