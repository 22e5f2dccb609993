# shellcheck shell=bash
# Speaking to errand mcp line by line. Load it after helper. The agent is a stand-in for codex that
# runs its prompt.
# shellcheck disable=SC2016,SC2034 # a script for sh; variables for the tests

setup() {
	common_setup
	ln -s "$TESTS_DIR/programs/stand-in" "$TEST_DIR/bin/codex"
	setting agent retries 0
	replies=$TEST_DIR/replies serial=100
}

# serve [CMD...]: starts the server, which reads descriptor $client and writes to $replies.
serve() {
	(($#)) || set -- errand mcp
	mkfifo "$TEST_DIR/requests"
	spawn sh -c 'in=$1 out=$2; shift 2; exec "$@" <"$in" >"$out"' sh "$TEST_DIR/requests" \
		"$replies" "$@"
	server=$!
	exec {client}>"$TEST_DIR/requests"
}

send() {
	printf '%s\n' "$@" >&"$client"
}

# request ID TOOL ARGUMENTS [META]
request() {
	printf '{"jsonrpc":"2.0","id":%s,"method":"tools/call",' "$1"
	printf '"params":{"name":"%s","arguments":%s,"_meta":%s}}' "$2" "${3//$'\n'/}" "${4:-null}"
}

cancellation() {
	printf '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%s}}' "$1"
}

# seen FILTER: it is true of some message from the server.
seen() {
	[[ $(jq -s "any($1)" "$replies" 2>/dev/null) == true ]]
}

# response ID: leaves the tool's text in $output and $lines, and 1 in $status if it is an error.
response() {
	await has_responded "$1" || return
	status=${output%%$'\n'*} output=${output#*$'\n'}
	mapfile -t lines <<<"$output"
}

# It fails while any line is half written.
has_responded() {
	output=$(jq -r "select(.id == $1).result | if .isError == false then 0 else 1 end, .content[0].text" \
		"$replies" 2>/dev/null) && [[ $output ]]
}

# call TOOL ARGUMENTS [META]
call() {
	serial=$((serial + 1))
	send "$(request "$serial" "$@")"
	response "$serial"
}

# call_refused PATTERN TOOL ARGUMENTS
call_refused() {
	call "${@:2}"
	assert_failure
	assert_output --regexp "$1"
}

# begin_waiting ID TOOL ARGUMENTS: returns once the call is waiting.
begin_waiting() {
	send "$(request "$@" "{\"progressToken\":$1}")"
	await seen ".params.progressToken == $1"
}

no_calls() {
	! pgrep -P "$server" >/dev/null
}

converse() {
	printf '%s\n' "$@" | errand mcp
}
