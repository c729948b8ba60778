package approval

import (
	"slices"
	"strings"
	"unicode"

	"qwenaudio/internal/api"
)

// Phrases are matched as whole words; in Chinese, which has no spaces, anywhere.
const (
	// Each of these is a yes, although it holds a word of refusal.
	idioms = "no problem|no worries|why not|没问题|没事|不错"
	// These are a yes wherever they stand.
	assent = "yes|yeah|yep|yup|allow|allowed|approve|approved|confirm|confirmed|accept|go ahead|go for it|do it|please do|proceed|" +
		"同意|允许|批准|确认|可以|是的"
	// These are a yes only with nothing but filler beside them: "okay, now the weather" is not.
	weakAssent = "ok|okay|sure|fine|alright|all right|y|go on|continue|run it|of course|好|行|嗯|对|是|继续|执行|去做"
	filler     = "please|thanks|thank you|that's|that is|it's|that|it|then|always|的|吧|啊|呀|了|那|就|请|谢谢"
	refusal    = "no|n|nope|nah|not|don't|dont|do not|never|stop|cancel|reject|deny|refuse|decline|skip|disallow|" +
		"不|别|拒绝|取消|停|算了|否|甭"
	doubt = "wait|hold on|hang on|later|but|unless|if|only|except|maybe|first|before|what|why|which|how|should|can't|won't|shouldn't|wouldn't|" +
		"等|稍|但|如果|除|先|吗|呢|什么|为何|怎么|哪|没"
	forGood   = "always|from now on|every time|总是|一直|始终|以后都|每次|永远"
	forTheJob = "everything|anything|all of|all requests|allow all|whole task|全部|所有|一律|整个任务"
	// These may stand beside a no, and these beside a yes for the whole task.
	refused = "do it|do that|run it|allow|approve|way|now|要|用|行|可以|同意|允许|做"
	scope   = "for this task|for the task|for the|allow|都"
)

// Agree returns as much of a decision as the user's words bear out, or "" if they bear out none.
// A plain yes is never more than Once.
func Agree(words string, decision api.Decision) api.Decision {
	said, hadIdiom := without(spaced(words), idioms)
	if decision == api.Reject {
		if holds(said, refusal) {
			return api.Reject
		}
		return ""
	}
	rest, hadWeak := without(said, weakAssent)
	rest, _ = without(rest, filler)
	bare := strings.TrimSpace(rest) == "" && (hadWeak || hadIdiom || holds(said, forGood))
	switch {
	case holds(said, refusal), holds(said, doubt), strings.ContainsAny(words, "?？"), !bare && !holds(said, assent):
		return ""
	case decision == api.Always && holds(said, forGood), decision == api.WholeTask && holds(said, forTheJob):
		return decision
	}
	return api.Once
}

// Verdict is the decision of an utterance that is nothing but a yes or a no, and otherwise "".
func Verdict(words string) api.Decision {
	said, _ := without(spaced(words), idioms)
	if rest, _ := without(said, refusal+"|"+refused+"|"+filler); holds(said, refusal) && strings.TrimSpace(rest) == "" {
		return api.Reject
	}
	wanted := api.Once
	if holds(said, forGood) {
		wanted = api.Always
	} else if holds(said, forTheJob) {
		wanted = api.WholeTask
	}
	if rest, _ := without(said, strings.Join([]string{forGood, forTheJob, scope, assent, weakAssent, filler}, "|")); strings.TrimSpace(rest) != "" {
		return ""
	}
	return Agree(words, wanted)
}

// spaced is text in lower case, with one space around every word and every Chinese character.
func spaced(text string) string {
	var letters strings.Builder
	for _, r := range strings.ToLower(strings.ReplaceAll(text, "’", "'")) {
		switch {
		case unicode.Is(unicode.Han, r):
			letters.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '\'':
			letters.WriteRune(r)
		default:
			letters.WriteByte(' ')
		}
	}
	return " " + strings.Join(strings.Fields(letters.String()), " ") + " "
}

func holds(said, phrases string) bool {
	return slices.ContainsFunc(strings.Split(phrases, "|"), func(phrase string) bool { return strings.Contains(said, spaced(phrase)) })
}

func without(said, phrases string) (rest string, found bool) {
	rest = said
	for phrase := range strings.SplitSeq(phrases, "|") {
		for phrase = spaced(phrase); strings.Contains(rest, phrase); {
			rest = strings.ReplaceAll(rest, phrase, " ")
		}
	}
	return rest, rest != said
}
