package gateway

import "qwenaudio/session/tools"

func webTools(world) tools.Set { return nil }
