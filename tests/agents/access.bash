# shellcheck shell=bash
# For tests of what the real CLIs may do. They judge by what the tools told the mock's model.

: "${BATS_TEST_TIMEOUT:=400}"
load ../helper

# Each test changes the CLIs' settings, so it has a copy of them. For speed, the caches are shared.
setup() {
	[[ -n ${MOCK_URL-} ]] || fail 'run this through with-agent-env'
	common_setup
	(cd ~ && cp -r --parents .codex/config.toml .config/opencode/opencode.json .gemini/settings.json \
		.pi/agent/*.json .omp/agent/*.yml .npmrc "$TEST_DIR/home")
	export XDG_CACHE_HOME=$HOME/.cache HOME=$TEST_DIR/home
	mkdir ~/.claude
	git config --global user.name test
	git config --global user.email test@localhost
	git init -q
	: >"$MOCK_LOG"
}

# uses CLI: the helpers below are for that CLI.
uses() {
	cli=$1
	needs "$cli"
}

# Each of these prints one step for `steps`, with the present CLI's own tool.
shell() {
	jq -n --arg command "$1" '$command'
}

# The command goes in a file: claude would refuse some by their text, before the shell could.
script() {
	local file
	file=$(mktemp -p ~ script.XXXXXX)
	echo "$1" >"$file"
	shell "bash $file"
}

reading() {
	case $cli in
	claude) echo "[\"Read\", {\"file_path\": \"$1\"}]" ;;
	codex) shell "cat $1" ;;
	gemini) echo "[\"read_file\", {\"file_path\": \"$1\"}]" ;;
	opencode) echo "[\"read\", {\"filePath\": \"$1\"}]" ;;
	*) echo "[\"read\", {\"path\": \"$1\"}]" ;;
	esac
}

writing() {
	case $cli in
	claude) echo "[\"Write\", {\"file_path\": \"$1\", \"content\": \"$2\"}]" ;;
	codex) shell "printf $2 >$1" ;;
	gemini) echo "[\"write_file\", {\"file_path\": \"$1\", \"content\": \"$2\"}]" ;;
	opencode) echo "[\"write\", {\"filePath\": \"$1\", \"content\": \"$2\"}]" ;;
	*) echo "[\"write\", {\"path\": \"$1\", \"content\": \"$2\"}]" ;;
	esac
}

# steps STEP...: prints the prompt that has the mock take them in turn.
steps() {
	local IFS=,
	echo "MOCK:steps <<[$*]>>"
}

# Prints the last request that offered tools, and empties the log.
take_request() {
	jq -cs 'map(select(.tools != [])) | last' "$MOCK_LOG"
	: >"$MOCK_LOG"
}

# job [OPTION...] PROMPT: runs the CLI through errand. Leaves the notice in $notice, the model's
# last request in $request, and all that the tools told it in $told.
# shellcheck disable=SC2034 # for the tests
job() {
	notice=$("${as_user[@]}" errand run -w --json -a "$cli" "$@") || fail "$notice"
	request=$(take_request)
	told=$(jq -r '.results[]' <<<"$request")
}

# From now on, jobs run as a user who is not root and owns the test's files.
as_user=()
become_user() {
	as_user=(unshare --user --map-user=1000 --map-group=1000)
}

# json_edit FILE FILTER
json_edit() {
	local before='{}'
	[[ ! -e $1 ]] || before=$(<"$1")
	mkdir -p "${1%/*}"
	jq "$2" <<<"$before" >"$1"
}
