package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"qwenaudio/internal/api"
)

const (
	maxBodyBytes = 1 << 20
	// transferLimit is how long a request may take to arrive, and a reply to leave.
	transferLimit = time.Minute
)

func reply(w http.ResponseWriter, status int, body any) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferLimit))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller may have gone
}

func refuse(w http.ResponseWriter, status int, reason error) {
	reply(w, status, api.Failure{Error: reason.Error()})
}

// readBody reports false if it has refused the request.
func readBody(w http.ResponseWriter, r *http.Request, body any) bool {
	return readBodyUpTo(w, r, body, maxBodyBytes)
}

func readBodyUpTo(w http.ResponseWriter, r *http.Request, body any, limit int64) bool {
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, limit)).Decode(body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Errorf("the request is over the limit of %d bytes", limit))
	} else if err != nil {
		refuse(w, http.StatusBadRequest, fmt.Errorf("the request is not the JSON that was expected: %w", err))
	}
	return err == nil
}
