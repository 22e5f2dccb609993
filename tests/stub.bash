# shellcheck shell=bash
# For tests of agents: the drivers stub, stub-live and stub-silent, all of programs/stub.

load helper

setup() {
	common_setup
	DRIVERS=$HOME/.config/errand/drivers
	mkdir -p "$DRIVERS"

	local driver
	driver=$(<"$TESTS_DIR/drivers/stub.yaml")
	printf '%s\n' "$driver" >"$DRIVERS/stub.yaml"
	printf '%s\n' "$driver" 'silent: yes' >"$DRIVERS/stub-silent.yaml"
	# shellcheck disable=SC2016 # the driver's variable
	printf '%s\n' "${driver/env:/$'env:\n      LIVE: yes'}" 'live: yes' 'message: $text' \
		>"$DRIVERS/stub-live.yaml"
	echo '[watchdog] backoff = 10ms' >>"$ERRAND_CONFIG"
}

# agent SCRIPT [OPTION...]: queues the stub with the prompt "first". A later -a replaces it.
agent() {
	SCRIPT=$1 errand run -a stub "${@:2}" first
}

# heard JOB.TURN.ATTEMPT: prints the messages that the stub received in it.
heard() {
	cat "$GATES/$1.heard"
}

# notices FILTER: waits for every job, and FILTER is true of the array of their notices.
notices() {
	assert_json_lines "$(errand wait --json)" "$1"
}

# notice FILTER: the same, of the only one.
notice() {
	notices "length == 1 and (.[0] | $1)"
}
