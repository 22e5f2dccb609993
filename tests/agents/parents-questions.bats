# A real agent's question reaches a real parent through its hook, and the parent's model answers it.
# shellcheck disable=SC2016 # quoted scripts

load parents

# A prompt that makes that CLI ask before it creates the file `made`.
asking_prompt() {
	case $1 in
	claude) call Write "{\"file_path\":\"$PWD/made\",\"content\":\"MARK:asked\"}" ;;
	codex) call exec_command '{"cmd":"echo MARK:asked >made","sandbox_permissions":"require_escalated","justification":"why not"}' ;;
	esac
}

# check_question PARENT CHILD ANSWER: the parent's shell starts the child, and prints nothing. So the
# question can reach its model only through the hook after that command.
check_question() {
	local options=(--allowedTools=Bash)
	[[ $1 == claude ]] || options=(-s danger-full-access)
	use "$1"
	asking_prompt "$2" >prompt
	write_script "errand run -a $2 --ask --access read --label child - <prompt
		while errand jobs --json | grep -Eq '\"state\":\"(queued|running)' &&
			! errand jobs --json | grep -q 1.q1; do sleep 0.1; done"
	say "$1" "MARK:parent MOCK:steps <<[\"sh script\",[\"answer\",{\"id\":\"1.q1\",\"answer\":\"$3\"}]]>>" "${options[@]}"
	assert_json "$(requests_of parent)" 'map(.marks | index("asked") != null)[:2] == [false, true]'
	assert_json "$(requests_of parent)" '.[1].results | all(contains("MARK:asked") | not)'
}

check_allowed() {
	setting mcp access full
	check_question "$1" "$2" allow
	assert_json "$(requests_of parent)" '.[-1].results[-1] | contains("is allowed") and contains("job 1 completed")'
	assert [ -e made ]
}

check_denied() {
	check_question "$1" "$2" 'deny MARK:because'
	assert_json "$(requests_of because)" 'any(.marks | index("parent") | not)'
	assert_job 1 '.state == "completed" and .delivery.state == "delivered"'
	assert [ ! -e made ]
}

@test "claude is told codex's question, and allows it" { check_allowed claude codex; }
@test "claude is told claude's question, and the child reads why it is denied" { check_denied claude claude; }
@test "codex is told claude's question, and allows it" { check_allowed codex claude; }
@test "codex is told codex's question, and the child reads why it is denied" { check_denied codex codex; }
