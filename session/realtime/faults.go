package realtime

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session"
)

// A fault is something that went wrong on a link. Its detail holds no key.
type fault struct {
	kind   faultKind
	detail string
}

func (f *fault) Error() string { return f.detail }

type faultKind int

const (
	// These may pass, or be cured by a new connection.
	broken   faultKind = iota
	stalled            // a wait ran out
	busy               // throttled, or no slot is free
	rejected           // for a reason that we do not know
	failing            // the service owns up to a fault of its own
	unasked            // it finds no question to answer
	adapted            // we have learnt to ask in another way

	// These leave the link as good as it was.
	harmless
	emptyCommit

	// Trying again would not help with these.
	badSetup
	badKey
	badAddress
	badModel
	badVoice
	noAccess
	noQuota
	untrusted
	filtered
	endless
)

func (k faultKind) lasting() bool { return k >= badSetup }

func kindOf(err error) faultKind {
	if f, ok := errors.AsType[*fault](err); ok {
		return f.kind
	}
	return broken
}

// recognise goes by wording, since most refusals share one code or have none.
func recognise(text string, otherwise faultKind) faultKind {
	text = strings.NewReplacer("_", "", " ", "", ".", "").Replace(strings.ToLower(text))
	for _, known := range []struct {
		kind  faultKind
		marks string
	}{
		{harmless, "noactiveresponse noneactiveresponse cancelnotactive alreadyshorterthan"},
		{emptyCommit, "buffertoosmall havenoaudio commitempty"},
		{badKey, "invalidapikey incorrectapikey"},
		{noQuota, "arrearage freetieronly insufficientquota"},
		{badModel, "modelnotfound modelnotexist"},
		{noAccess, "accessdenied"},
		{badVoice, "unsupportedvoice voice' outputvoice sessionvoice"},
		{filtered, "datainspectionfailed contentfilter"},
		{busy, "throttling ratelimit sessionlimitreached"},
		{broken, "noresponsewasgenerated nouserinputwasreceived idletimeout sessionexpired unknownfunctioncallid"},
		{failing, "servererror"},
		{unasked, "nousermessage"},
	} {
		for mark := range strings.FieldsSeq(known.marks) {
			if strings.Contains(text, mark) {
				return known.kind
			}
		}
	}
	return otherwise
}

// complained keeps only the start of a message: what follows a quote may echo what we sent.
func (s *service) complained(c complaint, otherwise faultKind) *fault {
	gist := c.Message
	if at := strings.IndexAny(gist, `'"“‘{[`+"`"); at >= 0 {
		gist = gist[:at]
	}
	detail := strings.Join(strings.Fields(cmp.Or(c.Code, c.Type)+" "+c.Param+" "+strings.TrimRight(gist, ".: ")), " ")
	if s.key != "" {
		detail = strings.ReplaceAll(detail, s.key, "…")
	}
	return &fault{recognise(c.Type+"|"+c.Code+"|"+c.Param+"|"+c.Message, otherwise), fmt.Sprintf("%.160s", plain.Line(detail))}
}

// dialFault says why an upgrade failed; answer is nil if the service was not reached.
func (s *service) dialFault(answer *http.Response, err error) *fault {
	if answer == nil {
		if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
			return &fault{untrusted, "its certificate is not trusted"}
		}
		if failed, ok := errors.AsType[*net.OpError](err); ok {
			err = failed
		} else if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // without the URL, whose query may be secret
		}
		return &fault{broken, plain.Line(err.Error())}
	}
	kind := badAddress
	switch status := answer.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		kind = badKey
	case status == http.StatusTooManyRequests:
		kind = busy
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		kind = broken
	}
	body, _ := io.ReadAll(answer.Body)                          // the library has kept its start in memory
	if said := recognise(string(body), kind); said != failing { // no turn has been put to it yet
		kind = said
	}
	return &fault{kind, fmt.Sprintf("HTTP %d", answer.StatusCode)}
}

// readFault says why a connection ended.
func (s *service) readFault(err error) *fault {
	closed, ok := errors.AsType[websocket.CloseError](err)
	if !ok {
		return &fault{broken, "the connection was lost"}
	}
	kind := broken
	if closed.Code == websocket.StatusInvalidFramePayloadData || closed.Code == websocket.StatusMessageTooBig {
		kind = rejected
	}
	return s.complained(complaint{Code: fmt.Sprintf("close %d", closed.Code), Message: closed.Reason}, kind)
}

func refusal(format string, arguments ...any) error {
	return &session.CodedError{Code: api.ProviderRefused, Err: fmt.Errorf(format, arguments...)}
}

// explain turns the fault that ended a turn into what the user should do.
func (s *service) explain(err error) error {
	unreachable := func(remedy string) error {
		return &session.CodedError{Code: api.NetworkDown, Err: fmt.Errorf("cannot reach %s at %s (%w): %s", s.Label, s.address.Host, err, remedy)}
	}
	switch kindOf(err) {
	case badKey:
		if s.Provider == config.DashScope {
			return refusal("%s refused the key (%w): check %s, and that %s is the key's region", s.Label, err, s.keySetting.Name, config.DashScopeRegion.Name)
		}
		return refusal("%s refused the key (%w): check %s", s.Label, err, s.keySetting.Name)
	case noQuota:
		return refusal("the %s account is out of quota or credit (%w): top it up, or change %s", s.Label, err, s.keySetting.Name)
	case noAccess:
		return refusal("%s denies this key %s (%w): enable the model for it, or change %s or %s", s.Label, s.modelName(), err, s.keySetting.Name, config.RealtimeModel.Name)
	case badModel:
		return refusal("%s has no model %q for this key: choose another with /model or %s", s.Label, s.modelName(), config.RealtimeModel.Name)
	case badVoice:
		return refusal("%s has no voice %q: choose another with /voice or %s", s.modelName(), s.voice, s.voiceSetting.Name)
	case badAddress:
		return refusal("%s does not serve %s (%w): check %s and %s", s.address.Host, s.modelName(), err, s.urlSetting.Name, config.RealtimeModel.Name)
	case badSetup:
		return refusal("%s refused the session (%w): check %s and %s", s.Label, err, config.RealtimeModel.Name, s.voiceSetting.Name)
	case failing:
		return fmt.Errorf("%s failed at this turn (%w): try again in a moment", s.Label, err)
	case rejected, unasked:
		if s.Provider == config.SpeechToSpeech {
			return refusal("%s failed at this turn (%w): see the log of the server at %s", s.Label, err, s.urlSetting.Name)
		}
		return refusal("%s refused this turn (%w): if that goes on, check %s", s.Label, err, config.RealtimeModel.Name)
	case filtered:
		return fmt.Errorf("the content filter of %s %w: put it another way, or begin a new conversation", s.Label, session.ErrFiltered)
	case endless:
		return err
	case untrusted:
		return unreachable("name its authority in " + config.CAFile.Name)
	case busy:
		return unreachable("it is busy, so try again in a moment")
	}
	if s.Provider == config.SpeechToSpeech {
		return unreachable("check that the server is running, and " + s.urlSetting.Name)
	}
	return unreachable("check the network, or " + config.HTTPSProxy.Name)
}
