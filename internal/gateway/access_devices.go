package gateway

import (
	"errors"
	"net/http"

	"qwenaudio/internal/access"
	"qwenaudio/internal/api"
)

// deviceRoutes are for the private socket alone, so that a stolen key can neither outlive its revocation nor lock others out.
func (d *door) deviceRoutes(routes *http.ServeMux) {
	routes.HandleFunc("GET "+api.DevicesPath, func(w http.ResponseWriter, _ *http.Request) {
		devices, err := d.keys.List()
		replyOfDevices(w, http.StatusOK, api.DeviceList{Devices: devices}, err)
	})
	routes.HandleFunc("POST "+api.DevicesPath, func(w http.ResponseWriter, r *http.Request) {
		var wanted api.Device
		if !readBody(w, r, &wanted) {
			return
		}
		device, err := d.keys.Pair(wanted.Name)
		if err == nil {
			d.g.Log.Info("access.paired", "deviceId", device.ID)
		}
		replyOfDevices(w, http.StatusCreated, device, err)
	})
	routes.HandleFunc("DELETE "+api.DevicesPath+"/{id}", func(w http.ResponseWriter, r *http.Request) {
		device, err := d.keys.Revoke(r.PathValue("id"))
		if err == nil {
			d.g.Log.Info("access.revoked", "deviceId", device.ID)
		}
		replyOfDevices(w, http.StatusOK, device, err)
	})
}

func replyOfDevices(w http.ResponseWriter, status int, answer any, err error) {
	switch {
	case err == nil:
		reply(w, status, answer)
	case errors.Is(err, access.ErrUnknown):
		refuse(w, http.StatusNotFound, err)
	case errors.Is(err, access.ErrRefused):
		refuse(w, http.StatusBadRequest, err)
	default:
		refuse(w, http.StatusInternalServerError, err)
	}
}
