# Runs one command beside the others, and leaves nothing of it behind.

background=

# start_background LOG COMMAND...
start_background() {
    background_log=$1
    set -m # a process group of its own, so that its children can be ended with it
    "${@:2}" </dev/null >"$background_log" 2>&1 &
    background=$!
    set +m
}

# Waits for it, shows its log, and fails if it failed.
await_background() {
    local status=0
    wait "$background" || status=$?
    background=
    cat "$background_log"
    return "$status"
}

# For the exit trap: ends it if nobody has waited for it, and shows how far it came.
end_background() {
    [ -n "$background" ] || return 0
    kill -- "-$background" 2>/dev/null || true
    printf '\n== The steps in the background, as far as they came\n'
    await_background || true
}
