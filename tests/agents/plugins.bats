# What the plugins do beyond waking: several conversations, subagents, compaction and failure.
# shellcheck disable=SC2016,SC2154 # quoted scripts; run sets stderr

load parents

## opencode, as a server with several sessions

serve() {
	local settings=~/.config/opencode/opencode.json
	jq '.agent.plan.prompt = "MARK:planning" |
		.provider.mock.models.other = .provider.mock.models["mock-model"]' "$settings" >changed
	mv changed "$settings"
	use opencode
	spawn opencode serve --port 4096 >served
	await grep -q listening served
}

# api METHOD PATH [JSON]
api() {
	curl -fsS -X "$1" --json "${3:-"{}"}" "http://127.0.0.1:4096$2"
}

new_session() {
	api POST /session '{"title":"test"}' | jq -r .id
}

# prompt SESSION TEXT [MEMBERS]: returns when the turn has ended.
prompt() {
	api POST "/session/$1/message" \
		"$(jq -n --arg text "$2" "{parts: [{type: \"text\", \$text}], ${3-}}")" >/dev/null
}

# assert_woken SESSION_MARK MODEL OWN OTHER: by one request. Another owner's job is only listed.
assert_woken() {
	assert_json "$(requests_of "$1")" "length == 1 and (.[0] | .model == \"$2\" and
		(.marks | map(select(. == \"$3\")) | length) > 1 and
		(.marks | map(select(. == \"$4\")) | length) <= 1)"
}

# opencode unloads its plugins some time after it is told to, and loads them at the next request.
is_delivered_after_reload() {
	api GET /session >/dev/null
	job_is "$1" '.delivery.state == "delivered"'
}

@test "two opencode sessions, each with an opencode child, get their own results in their own modes" {
	local planner builder
	serve
	errand pause
	planner=$(new_session) builder=$(new_session)
	prompt "$planner" "MARK:planner $(call run '{"agent":"opencode","prompt":"MARK:a","background":true}')" 'agent: "plan"'
	prompt "$builder" "MARK:builder $(call run '{"agent":"opencode","prompt":"MARK:b","background":true}')" \
		'model: {providerID: "mock", modelID: "other"}'
	assert_job 1 ".owner == \"opencode:$planner\" and .access == \"read\""
	assert_job 2 ".owner == \"opencode:$builder\" and .access == \"edit\""

	: >"$MOCK_LOG"
	errand unpause
	await has_heard planner
	await has_heard builder
	await_delivered 1
	await_delivered 2
	assert_woken planner mock-model a b
	assert_woken builder other b a
	assert_json "$(requests)" 'all((.marks | index("planning") != null) == (.marks | index("planner") != null))'

	# One session's tools and shell do not reach the other's jobs, and deleting it ends only its own.
	prompt "$planner" 'MOCK:sh <<errand run -- true 2>refusal>>' 'agent: "plan"'
	assert_regex "$(cat refusal)" 'read'
	prompt "$planner" 'MOCK:sh <<errand run -- gate planner>>' 'agent: "build"'
	prompt "$builder" "$(call cancel '{"all":true}')"
	prompt "$builder" 'MOCK:sh <<errand cancel --all; errand wait; errand run -- gate builder>>'
	await_state 4 running
	api DELETE "/session/$builder"
	await_state 4 cancelled
	assert_ending 3 running

	# Reloading the plugins is not the end of a session.
	api POST /instance/dispose
	open_gate planner
	await is_delivered_after_reload 3
	assert_ending 3 completed
}

@test "a conversation that is woken in plan mode still starts children at read" {
	local session
	serve
	session=$(new_session)
	call_run opencode >next-step
	errand run --owner "opencode:$session" -- gate result cat next-step
	prompt "$session" MOCK:plain 'agent: "plan"'
	open_gate result
	await errand show -A 2
	assert_job 2 '.access == "read"'
}

@test "opencode is given its history after a compaction" {
	local session
	serve
	session=$(new_session)
	echo 'errand run -w --label "$(mark history)" -- true' >script
	prompt "$session" 'MOCK:sh <<sh script>>'
	api POST "/session/$session/summarize" '{"providerID":"mock","modelID":"mock-model"}'
	refute has_heard history
	prompt "$session" MOCK:plain
	assert_heard_once history
}

## Subagents

# The subagent runs `errand wait` while a result of its parent's is pending, and leaves two jobs behind.
write_subagent_script() {
	cat >script <<-'END'
		errand --owner "$(cat parent)" run -- mark parents >/dev/null
		while errand jobs -A --json | grep -Eq '"state":"(queued|running)'; do sleep 0.1; done
		errand wait
		errand run -- gate late mark late >/dev/null
		errand run -- gate last mark last >/dev/null
		mark subagent
	END
}

check_subagent() {
	await has_heard parents
	await_delivered 1
	open_gate late
	await has_heard late
	await_delivered 2
	open_gate last
	await has_heard last
	await_delivered 3
	assert_heard_once parents late last
	assert_json "$(requests_of subagent)" 'length > 0 and all(.marks | index("parents") or index("late") | not)'
}

@test "an opencode subagent takes none of its parent's results, and its own late ones reach the parent" {
	local session
	serve
	session=$(new_session)
	echo "opencode:$session" >parent
	write_subagent_script
	prompt "$session" "$(call task "{\"description\":\"d\",\"subagent_type\":\"general\",\"prompt\":$(hidden 'MOCK:sh <<sh script>>')}")"
	check_subagent
}

@test "an omp subagent takes none of its parent's results, and its own late ones reach the parent" {
	use omp
	open_tui omp
	tui_runs 'errand owner show >parent'
	write_subagent_script
	type_in "$(call task "{\"context\":\"c\",\"tasks\":[{\"agent\":\"task\",\"task\":$(hidden 'MOCK:sh <<sh script>>')}]}")"
	check_subagent
}

## pi and omp

check_compaction() {
	use "$1"
	open_tui "$1"
	tui_runs 'errand run -w --label "$(mark history)" -- true'
	type_in MOCK:plain
	await_screen 'pong 2'
	type_in /compact
	await_screen '[Cc]ompacted'
	type_in MOCK:tool
	await has_heard history
	assert_heard_once history
}

@test "pi is given its history after a compaction" {
	jq '.compaction.keepRecentTokens = 1' ~/.pi/agent/settings.json >changed
	mv changed ~/.pi/agent/settings.json
	check_compaction pi
}

@test "omp is given its history after a compaction" {
	echo 'compaction: {keepRecentTokens: 1, strategy: context-full}' >>~/.omp/agent/config.yml
	check_compaction omp
}

@test "omp in plan mode starts children at read" {
	use omp
	open_tui omp
	type_in /plan
	await_screen ' Plan > '
	type_in "$(call_from omp run '{"agent":"claude","prompt":"hello"}')"
	await_screen 'tool finished'
	assert_job 1 '.access == "read"'
}

@test "a new conversation in pi ends the old one, and has an owner of its own" {
	use pi
	open_tui pi
	tui_runs 'errand run -- gate never'
	type_in /new
	await_state 1 cancelled
	await not shows 'tool finished'
	tui_runs 'errand run -- gate next mark next'
	refute [ "$(field 1 .owner)" = "$(field 2 .owner)" ]
	open_gate next
	await has_heard next
	assert_job 1 '.delivery.state == "pending"'
}

## Failure

@test "a plugin that cannot find errand says so once, and its CLI goes on" {
	local cli
	cp "$BUILD_DIR/errand" moved
	for cli in opencode pi omp; do
		command -v "$cli" >/dev/null || continue
		cp moved errand
		./errand setup "$cli"
		rm errand
		run -0 --separate-stderr say "$cli" MOCK:tool
		assert_output --partial 'tool finished'
		assert_equal "$(grep -c "errand's plugin failed.*errand setup $cli" <<<"$stderr")" 1
	done
}

@test "a plugin whose errand hangs lets its CLI go on" {
	needs pi
	cp "$BUILD_DIR/errand" errand
	./errand setup pi
	rm errand
	printf '%s\n' '#!/bin/sh' '[ "$1" = mcp ] || exec gate hung' >errand
	chmod +x errand
	run -0 --separate-stderr say pi MOCK:tool
	assert_output --partial 'tool finished'
	assert_equal "$(grep -c 'does not answer' <<<"$stderr")" 1
	open_gate hung
}
