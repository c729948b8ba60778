package cli

import (
	"fmt"

	"qwenaudio/config"
)

func sayWhoIsAdmitted(settings *config.Config, trustLoopback bool) {
	if trustLoopback {
		fmt.Println("Any program on this machine may use that port with no token.")
	} else if settings.Values.Get(config.AccessToken) == "" {
		fmt.Printf("That port admits only paired devices; qwenaudio on this machine needs no token.\n"+
			"To pair one, run `qwenaudio gateway pair`, or set %s and restart.\n", config.AccessToken.Name)
	}
}
