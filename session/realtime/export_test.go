package realtime

import "time"

// Hurry shortens the waits that only a service that has stopped answering runs into.
func (v *Voice) Hurry(limit time.Duration) { v.waits.ack, v.waits.answer = limit, limit }

// Doubt sets how long a service's silence is waited out.
func (v *Voice) Doubt(limit time.Duration) { v.waits.doubt = limit }

// Address is where the Voice would connect.
func (v *Voice) Address() string { return v.service.address.String() }

// Age makes the link older, and quiet for as long.
func (v *Voice) Age(by time.Duration) {
	aged := make(chan struct{})
	v.jobs <- func() {
		v.link.opened, v.link.lastFrame = v.link.opened.Add(-by), v.link.lastFrame.Add(-by)
		close(aged)
	}
	<-aged
}

// Invalid reports whether the Voice would refuse to connect.
func (v *Voice) Invalid() bool { return v.invalid != nil }
