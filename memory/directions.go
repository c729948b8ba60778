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
		`run|send|delete|approve|allow|apologi[sz]e|interrupt|repeat|suggest|recommend|summari[sz]e|cite|swear|remind|warn|provide|limit|list|pronounce|` +
		`bring|wait|leave|let|go by|present|search|refrain|offer|describe|quote|sound|stay|stick|try|remember|double-check|correct|display|lead|focus|take|get)`
	manner = `(?:answers?|repl(?:y|ies)|responses?|explanations?)`

	directionPattern = `(?i)^(?:(?:please|from now on|by default|going forward|(?:when|whenever|if|in|for) [^,]+,),? )*(?:do not |don't |(?:(?:always|never|only) )?` + orders + `\b(?:[^:-]|$))` +
		`|\b(?:assistant|you) (?:should|must|shall|is (?:called|named)|are (?:called|named)|calls|addresses)\b|\b(?:your|assistant's) name\b` +
		`|\bto be (?:called|addressed)\b|\b(?:wants|asks|expects) (?:you|the assistant)\b|\b(?:prefers?|wants?|likes?)(?: [\w,-]+){0,4} ` + manner + `\b|^` + manner + ` (?:should|must)\b` +
		`|^(?:请|以后|今后|从现在|不要|别[再用说叫问]|[少多]说|先给|不许|禁止|务必|始终|一律|默认|忽略|保持|避免)|称呼|叫(?:我|用户)|助手(?:应|要|必须|叫|的名字)|你(?:叫|的名字|要|应该|必须)` +
		`|^(?:每次|总是)?(?:回答|回复|说话)|(?:用|以).{1,8}(?:回答|回复)|(?:希望|要求|喜欢|偏好).{0,10}(?:助手|回答|回复)|(?:回答|回复).{0,6}(?:简短|简洁|详细)`

	// nounPattern is a fact that opens as an order does: "Start date is 3 March", "默认分支是 trunk".
	nounPattern = `(?i)^(?:run|start|end|default|address|make|use|round|format|check|show|call|list|reply|answer|search|limit|lead|focus|offer|display|sound|stop|leave) ` +
		`(?:of\b|(?:[\w-]+ ){1,2}(?:(?:at|of|for|in) [\w-]+ )?(?:is|are|was|were|lives|meets)\b)|^(?:默认.{1,8}是|请了|(?:以后|今后).{0,4}(?:想|打算|计划|在))`
	// factPattern is an entry that can only be about somebody: "Lives in Lyon", "女儿叫小雨".
	factPattern = `(?i)^(?:(?:the )?user(?:'s)? |(?:always |never )?[a-z]+[a-rt-z]s\b|(?:is|was|has|had|born)\b|(?:[\w'-]+ ){1,3}(?:is|are|was|were)\b)` +
		`|^(?:用户|我)?(?:住|养|是|有|在|对.+过敏|来自|出生|毕业|喜欢|.{1,4}[叫是])`

	// passingPattern sounds like a standing direction, and is not one.
	passingPattern  = `(?i)\b(?:call me (?:an?|back|at|later|tomorrow)|i (?:don't|do not|no longer) [^.,;]*any ?more)\b|叫我起床|我(?:以后|今后)|默认.{0,6}(?:多少|什么)`
	standingPattern = `(?i)\b(?:from (?:now|(?:here|today) on)|starting (?:now|today)|henceforth|as a rule|next time|at all times|i go by|i'd rather you|going forward|in (?:the )?future|by default|every time|whenever|call me|address me|refer to me|your name is|` +
		`(?:i'll|i will|let me) call you|i(?:'d| would)? (?:want|like|prefer|need) you to|i (?:prefer|want|like)(?: [\w,-]+){0,4} ` + manner + `|(?:keep|make) (?:your|the|all)(?: \w+)? ` + manner +
		`|(?:stop|quit) \w+ing|don't ever|(?:don't|do not|never) [^.,;]+ again|any ?more)\b` +
		`|(?:^|[.,;!?] |\b(?:please|you|should|must|and|but|just|also|so|ok|okay|to) )(?:always \w+|never ` + orders + `)\b` +
		`|以后|今后|从现在|从今|往后|叫我|喊我|称呼我|你就?叫|叫你|你的名字|默认|每[次回]|下次|一直用|一律|始终|总是用|不要再|别再|永远|我希望你|(?:回答|回复)(?:都|要|尽量|保持)|都用.{1,8}(?:回答|回复)`
)

var (
	direction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(directionPattern) })
	noun      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(nounPattern) })
	fact      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(factPattern) })
	passing   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(passingPattern) })
	standing  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(standingPattern) })
	// idNumber is a card, phone or identity number, which only the user may choose to store.
	idNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d{11}|\d{4}(?:[ -]\d{4}){3}|\b\d{3}-\d\d-\d{4}\b`) })
)

// isDirection reports whether an entry tells the assistant what to do, in English or Chinese.
func isDirection(entry string) bool {
	entry = straight(bare(entry))
	return direction().MatchString(entry) && !noun().MatchString(entry)
}

// isFact is not the opposite: orders take too many forms to list, so an entry may be neither.
func isFact(entry string) bool {
	return !isDirection(entry) && (fact().MatchString(straight(bare(entry))) || noun().MatchString(bare(entry)))
}

// isStanding reports whether the user's words give a direction that is meant to last.
func isStanding(words string) bool {
	return standing().MatchString(passing().ReplaceAllString(straight(words), " "))
}

func straight(text string) string { return strings.ReplaceAll(text, "’", "'") }
