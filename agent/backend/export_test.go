package backend

import "time"

func (p *Pool) SetIdleLife(life time.Duration) { p.idleLife = life }
