package intent

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"qwenaudio/internal/plain"
)

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

func isChinese(text string) bool { return strings.ContainsFunc(text, isHan) }

// fluent is text on one line, without hesitations.
func fluent(text string) string {
	return rewrite("hesitation", plain.Line(strings.ReplaceAll(text, "’", "'")))
}

// tidy is fluent text with one spelling of what has many.
func tidy(text string) string { return rewrite("tidy", respelt(fluent(text))) }

// respelt mends the few words that requests turn on.
func respelt(text string) string {
	right, all := strings.Fields(patterns("spelling", text)[0].source), strings.Split(text, " ")
	for i, word := range all {
		lower := strings.ToLower(word)
		if at := slices.IndexFunc(right, func(meant string) bool { return isSlip(lower, meant) }); at >= 0 && !slices.Contains(right, lower) {
			all[i] = right[at]
		}
	}
	return strings.Join(all, " ")
}

// isSlip reports two letters swapped or, inside a long word, one left out or wrongly doubled.
// A wrong letter is not one, since it too often makes another word: rewind, cancer.
func isSlip(word, meant string) bool {
	const long = 6
	if word == "" || word[0] != meant[0] {
		return false
	}
	for i := 1; i < len(meant)-1; i++ {
		if word == meant[:i]+meant[i+1:i+2]+meant[i:i+1]+meant[i+2:] || len(meant) >= long && word == meant[:i]+meant[i+1:] {
			return true
		}
	}
	return len(meant) >= long && slices.Equal(slices.Compact([]byte(word)), slices.Compact([]byte(meant)))
}

// corrected is what stands of "add apples, no wait, pears". It is a guess unless all of the request was said again.
func corrected(text string) (meant string, guessed bool) {
	m := find("correction", text)
	if m == nil || m.start == 0 {
		return text, false
	}
	before, after := text[:m.start], bare(text[m.end:])
	if kindNamed(after) != "" || holds("question", after) || kindNamed(before) == "" && !strings.Contains(before, " ") {
		return after, false
	}
	return strings.TrimSpace(before[:strings.LastIndex(before, " ")+1] + after), true
}

// bare is a request without the courtesies around it.
func bare(text string) string {
	for {
		shorter := strings.TrimSpace(rewrite("closing", rewrite("opening", text)))
		if shorter == text || shorter == "" {
			return text
		}
		text = shorter
	}
}

// words are in lower case. Each Chinese character is one.
func words(text string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		switch {
		case isHan(r):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '\'':
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}

// keywords are the words that tell one thing from another, without their endings.
func keywords(text string) (stems []string) {
	for _, word := range words(rewrite("slight", text)) {
		if word = strings.TrimSuffix(strings.TrimSuffix(word, "s"), "'"); word != "" {
			stems = append(stems, word)
		}
	}
	return stems
}

// overlap is the share of wanted's keywords that text has.
func overlap(wanted, text string) float64 {
	want, have := keywords(wanted), keywords(text)
	all := len(want)
	return float64(len(slices.DeleteFunc(want, func(word string) bool { return !slices.Contains(have, word) }))) / float64(max(all, 1))
}

func sharesKeyword(a, b string) bool {
	others := keywords(b)
	return slices.ContainsFunc(keywords(a), func(word string) bool { return len(word) > 2 && slices.Contains(others, word) })
}

// items reads "milk, some eggs and a loaf".
func items(text string) (found []string) {
	text = rewrite("around items", text)
	// These stand in for the spaces and commas that part nothing.
	bind, release := strings.NewReplacer(" ", "\x01", ",", "\x02"), strings.NewReplacer("\x01", " ", "\x02", ",")
	for _, p := range patterns("one item", text) {
		text = p.anywhere().ReplaceAllStringFunc(text, bind.Replace)
	}
	for _, p := range patterns("separator", text) {
		text = p.anywhere().ReplaceAllString(text, "\n")
	}
	for item := range strings.SplitSeq(release.Replace(text), "\n") {
		if item = strings.Trim(item, ` "“”`); item != "" && !holds("vague", item) {
			found = append(found, rewrite("article", item))
		}
	}
	return found
}

// definite is text, unless it says as little as "something" does.
func definite(text string) string {
	if text = strings.Trim(text, " ,.:，：。"); holds("vague", text) {
		return ""
	}
	return text
}

// number reads digits, or English or Chinese words, up to the hundreds.
func number(text string) (total float64) {
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value
	}
	small := strings.Fields("oh one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tens := strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	loose := map[string]float64{"couple": 2, "few": 3, "两": 2}
	last := 0.0
	for _, word := range words(text) {
		switch digit := slices.Index(strings.Split("零一二三四五六七八九", ""), word); {
		case word == "十":
			total, last = total+10*max(last, 1), 0
		case word == "百" || word == "hundred":
			total, last = total+100*max(last, 1), 0
		case digit >= 0:
			last = float64(digit)
		case word == "a" || word == "an":
			last = 1
		case loose[word] > 0:
			last = loose[word]
		case slices.Contains(tens, word):
			total += float64(20 + 10*slices.Index(tens, word))
		case slices.Contains(small, word):
			last = float64(slices.Index(small, word))
		}
	}
	return total + last
}
