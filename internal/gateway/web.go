package gateway

import (
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/web"
)

func webTools(w world) tools.Set { return web.Tools(w.settings) }
