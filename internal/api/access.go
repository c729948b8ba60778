package api

// DevicesPath lists and pairs devices, and DELETE of DevicesPath/ID revokes one. It is served on the private socket alone.
const DevicesPath = "/api/access/devices"

// A Device is a holder of a key to the TCP port.
type Device struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	CreatedAt int64  `json:"createdAt"` // Unix milliseconds
	// Connections are its requests and sockets that are open now.
	Connections int `json:"connections"`
	// Key is given once, when the device is paired.
	Key string `json:"key,omitempty"`
}

// A DeviceList is the answer on DevicesPath, oldest first.
type DeviceList struct {
	Devices []Device `json:"devices"`
}
