# wrapper.sh COMMAND...: what a site puts between the launcher and a rank, to set its limits.
ulimit -c 0
"$@"
status=$?
[ $status = 0 ] || echo "$1 ended with status $status" >&2
exit $status
