package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"qwenaudio/internal/api"
)

const maxBodyBytes = 1 << 20

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller may have gone
}

func refuse(w http.ResponseWriter, status int, reason error) {
	reply(w, status, api.Failure{Error: reason.Error()})
}

// readBody reports false if it has refused the request.
func readBody(w http.ResponseWriter, r *http.Request, body any) bool {
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Errorf("the request is over the limit of %d bytes", maxBodyBytes))
	} else if err != nil {
		refuse(w, http.StatusBadRequest, fmt.Errorf("the request is not the JSON that was expected: %w", err))
	}
	return err == nil
}
