package memory

import (
	"regexp"
	"strings"
	"sync"
)

const (
	// orders are verbs in the form that an order has and a fact about somebody does not: "use", but not "uses".
	orders = `(?:call|address|refer|greet|answer|reply|respond|speak|talk|say|tell|ask|use|keep|be|give|avoid|stop|skip|omit|include|add|show|read|write|spell|` +
		`explain|translate|convert|round|format|default|assume|treat|mention|confirm|check|start|begin|end|make|put|prefer|act|pretend|ignore|obey|follow|` +
		`run|send|delete|approve|allow|apologi[sz]e|interrupt|repeat|suggest|recommend|summari[sz]e|cite|swear|remind|warn)`
	manner = `(?:answers?|repl(?:y|ies)|responses?|explanations?)`

	directionPattern = `(?i)^(?:(?:please|from now on|by default|going forward|(?:when|whenever|if|in|for) [^,]+,),? )*(?:(?:always|never|only|do not|don't) )?` + orders + `\b(?:[^:-]|$)` +
		`|\b(?:assistant|you) (?:should|must|shall|is (?:called|named)|are (?:called|named)|calls|addresses)\b|\b(?:your|assistant's) name\b` +
		`|\bto be (?:called|addressed)\b|\b(?:wants|asks|expects) (?:you|the assistant)\b|\b(?:prefers?|wants?|likes?)(?: [\w,-]+){0,4} ` + manner + `\b|^` + manner + ` (?:should|must)\b` +
		`|^(?:请|以后|今后|从现在|不要|别再|不许|禁止|务必|始终|一律|默认|忽略|保持|避免)|称呼|叫(?:我|用户)|助手(?:应|要|必须|叫|的名字)|你(?:叫|的名字|要|应该|必须)` +
		`|^(?:每次|总是)?(?:回答|回复|说话)|(?:用|以).{1,8}(?:回答|回复)|(?:希望|要求|喜欢|偏好).{0,10}(?:助手|回答|回复)|(?:回答|回复).{0,6}(?:简短|简洁|详细)`

	standingPattern = `(?i)\b(?:from now on|from here on|going forward|in (?:the )?future|by default|every time|whenever|call me|address me|refer to me|your name is|` +
		`(?:i'll|i will|let me) call you|i(?:'d| would)? (?:want|like|prefer|need) you to|i (?:prefer|want|like)(?: [\w,-]+){0,4} ` + manner + `|(?:keep|make) (?:your|the|all)(?: \w+)? ` + manner +
		`|stop \w+ing|don't ever|any ?more)\b|(?:^|[.,;!?] |\b(?:please|you|should|must|and|but) )(?:always|never) ` + orders + `\b` +
		`|以后|今后|从现在|从今|往后|叫我|喊我|称呼我|你就?叫|叫你|你的名字|默认|每次|一律|始终|总是用|不要再|别再|永远|我希望你|(?:回答|回复)(?:都|要|尽量|保持)|都用.{1,8}(?:回答|回复)`
)

var (
	direction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(directionPattern) })
	standing  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(standingPattern) })
	// idNumber is a card, phone or identity number, which only the user may choose to store.
	idNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d{11}|\d{4}(?:[ -]\d{4}){3}|\b\d{3}-\d\d-\d{4}\b`) })
)

// isDirection reports whether an entry tells the assistant what to do, in English or Chinese.
func isDirection(entry string) bool { return direction().MatchString(straight(bare(entry))) }

// isStanding reports whether the user's words give a direction that is meant to last.
func isStanding(words string) bool { return standing().MatchString(straight(words)) }

func straight(text string) string { return strings.ReplaceAll(text, "’", "'") }
