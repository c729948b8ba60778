#!/bin/sh
# Stands in for `systemctl --user`, whose manager runs only where systemd booted the machine.
# It starts a unit as its file says, and logs each call.
shift
echo "$*" >>"$HOME/systemctl.log"
for unit; do :; done
pidfile=$HOME/${unit##*/}.pid
pid=$(cat "$pidfile" 2>/dev/null) || pid=0
case $1 in
show) echo "$pid" ;;
stop)
	[ "$pid" = 0 ] || kill "$pid"
	while [ -e "$pidfile" ]; do sleep 0.02; done
	;;
start)
	[ "$pid" = 0 ] || exit 0
	words() { sed -n "s/%%/%/g; s/^$1=//p" "$HOME/.config/systemd/user/$unit" | tr '\n' ' '; }
	eval "set -- $(words Environment) $(words ExecStart)"
	(
		env -i "HOME=$HOME" "$@" &
		echo $! >"$pidfile"
		wait
		rm "$pidfile"
	) >/dev/null 2>&1 &
	;;
esac
