package memory

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/DefangLabs/secret-detector/pkg/detectors/aws"
	"github.com/DefangLabs/secret-detector/pkg/detectors/azure"
	"github.com/DefangLabs/secret-detector/pkg/detectors/generic"
	"github.com/DefangLabs/secret-detector/pkg/detectors/github"
	"github.com/DefangLabs/secret-detector/pkg/detectors/jwt"
	"github.com/DefangLabs/secret-detector/pkg/detectors/mailchimp"
	"github.com/DefangLabs/secret-detector/pkg/detectors/npm"
	"github.com/DefangLabs/secret-detector/pkg/detectors/sendgrid"
	"github.com/DefangLabs/secret-detector/pkg/detectors/slack"
	"github.com/DefangLabs/secret-detector/pkg/detectors/square"
	"github.com/DefangLabs/secret-detector/pkg/detectors/stripe"
	"github.com/DefangLabs/secret-detector/pkg/detectors/twilio"
	"github.com/DefangLabs/secret-detector/pkg/secrets"
	"golang.org/x/text/width"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

var errSecret = &refusal{Sensitive, "that looks like a password, key, token or code, and those are never stored: keep it in a password manager"}

// HasSecret reports a key, token, password or code in text, typed or spoken. Merely speaking of one is fine.
func HasSecret(text string) bool {
	text = width.Fold.String(plain.Text(text))
	return spokenSecret(text) || slices.ContainsFunc(strings.FieldsFunc(text, endsToken), isCredential)
}

const (
	shortestCredential = 16
	// randomBits a character is above what names and paths have, and below most keys of 32 characters.
	randomBits = "4.4"
)

var (
	knownFormats = sync.OnceValue(func() []secrets.Detector {
		return []secrets.Detector{
			aws.NewClientIdDetector(), aws.NewMWSKeyDetector(), azure.NewDetector(), generic.NewURLPasswordDetector(), github.NewDetector(),
			jwt.NewDetector(), mailchimp.NewDetector(), npm.NewDetector(), sendgrid.NewDetector(), slack.NewDetector(),
			square.NewDetector(), stripe.NewDetector(), twilio.NewDetector(),
		}
	})
	randomString = sync.OnceValue(func() secrets.Detector { return generic.NewHighEntropyStringDetector(randomBits) })
)

func endsToken(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("\"'`()<>[]{},;*", r) }

func isCredential(token string) bool {
	if token = strings.Trim(token, ".:!?"); len(token) < shortestCredential {
		return false
	}
	finds := func(detector secrets.Detector) bool {
		found, _ := detector.Scan(token)
		return len(found) > 0
	}
	return slices.ContainsFunc(knownFormats(), finds) || strings.ContainsFunc(token, unicode.IsDigit) && finds(randomString())
}

// The parts of what people say. After a sure name anything is a secret; after a loose one, only what looks like a code.
const (
	sureName = `(?:(?:\b|_)(?:pass ?(?:word|code|phrase)|passwd|pin (?:code|number)|otp|cvv|cvc|(?:seed|recovery) phrase|client[ _-]secret|` +
		`(?:api|access|secret|private|licen[cs]e|recovery|encryption)[ _-]?key|(?:access|auth|api|bearer|refresh)[ _-]?token|` +
		`(?:verification|security|one.time|2fa|two.factor|login|sms|auth\w*|access|recovery|backup|unlock|door|gate|alarm|safe|lock) code)|` +
		`密[码碼钥鑰]|[秘私][钥鑰]|口令|令牌|(?:[验驗][证證]|校验|动态|安全|授权|门禁|解锁|\bpin ?)[码碼]|助记词)`
	looseName = `(?:\b|_)(?:pin|pwd|token|key|secret|credentials?|combination|(?:the|my|our) code)`
	link      = `[*"']*(?: (?:for|to|of|on|at|from)(?: [\w'.@-]+){1,4}?)?(?: (?:is|was|are|will be)\b(?: now| still| just)?[:,]?|'s| ?[:=]|` +
		` ?(?:就|还|现在)?(?:是|[为為]|[改换设]置?[成为了]了?)[:,]?)[ *"'“「]*`
	code = `(?:[a-z!@#$%&*_-]*\d[\w!@#$%^&*-]{3,}|[a-z!@#$%&*_-]{3,}\d|(?:\d[ -]){3}\d|\d{3}[ -]\d{3}|` +
		`(?:(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b[ ,-]*){4}|[零〇幺一二两三四五六七八九]{4})`
	// harmless is how a sentence goes on when it says where a secret is, or what it is like.
	harmless = `^(?:(?:in|inside|on|at|under|with|not|never|too|very|always|also|only|being|about|due|for|the same|an?|stored|kept|saved|written|managed|` +
		`set in|held|changed|rotated|reset|expired|expiring|required|needed|missing|wrong|weak|strong|long|short|sent|shared|different)(?: |[.,;]|$)|` +
		`[$<]|保?存|放|记在|写在|在|由|用|通过|从|什么|多少|不|每|一样|了)`
)

var spoken = sync.OnceValue(func() (patterns struct{ certain, told, harmless *regexp.Regexp }) {
	patterns.certain = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`\bsk-[\w-]*[a-z0-9]{8}|\bsk-[\w-]{16}`, `BEGIN [A-Z0-9 ]*PRIVATE KEY`, `\bbearer [\w.~+/-]{16}`,
		sureName + `,? ?(?:to |["'“「])?` + code, `\bpin (?:to )?\d{4}`, looseName + link + code,
		code + ` ?(?:(?:is|as) (?:my|the|our)(?: [\w-]+){0,2} |是\p{Han}{0,8})(?:` + sureName + `|pin)(?:$|[^\w \p{Han}]| (?:for|to|at|on)\b)`,
		`\b(?:changed?|set|reset)(?: [\w-]+){0,3} ` + sureName + ` to \S`,
	}, "|"))
	patterns.told = regexp.MustCompile(`(?i)` + sureName + link)
	patterns.harmless = regexp.MustCompile(`(?i)` + harmless)
	return patterns
})

func spokenSecret(text string) bool {
	text = plain.Line(straight(text))
	patterns := spoken()
	return patterns.certain.MatchString(text) || slices.ContainsFunc(patterns.told.FindAllStringIndex(text, -1), func(told []int) bool {
		value := text[told[1]:]
		return value != "" && !patterns.harmless.MatchString(value)
	})
}

// withoutSecrets drops the lines that hold one.
func withoutSecrets(text string) string {
	return strings.Join(slices.DeleteFunc(textfile.Lines(text), HasSecret), "")
}
