// Package socket is the gateway's private door: a Unix socket, or on Windows a named pipe.
// No other user can reach it or stand behind it, since clients send their keys there.
package socket

import "errors"

// ErrNobody means that nothing listens at an address.
var ErrNobody = errors.New("the gateway is not running")
