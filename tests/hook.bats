# errand hook, with the events that the CLIs would send.
# shellcheck disable=SC2016,SC2154 # quoted scripts; run sets stderr

load helper

setup() {
	common_setup
	export ERRAND_OWNER=parent
}

# event NAME [MEMBERS]
event() {
	printf '{"session_id":"s1","hook_event_name":"%s"%s}\n' "$1" "${2:+,$2}"
}

# hook CLI NAME [MEMBERS]
hook() {
	event "${@:2}" | errand hook "$1"
}

settled_job() {
	await_settled "$(errand run -- "$@")"
}

start_waker() {
	event Stop >stop
	spawn sh -c 'exec errand hook claude --wake <stop 2>woken'
	waker=$!
	await has_wakeup_open "$waker"
}

has_wakeup_open() {
	has_open "$1" "$ERRAND_SPOOL/bells/[0-9]*"
}

# A shell under that name stands in for the CLI.
fake_cli() {
	ln -s "$(command -v bash)" "$TEST_DIR/bin/$1"
}

@test "a result comes once, after a tool or with a prompt" {
	local pair id=0
	for pair in claude:PostToolUse claude:PostToolUseFailure claude:UserPromptSubmit \
		codex:PostToolUse gemini:AfterTool gemini:BeforeAgent; do
		settled_job printf 'answer\377 %s' $((++id))
		run -0 hook "${pair%:*}" "${pair#*:}"
		assert_json "$output" ".hookSpecificOutput | .hookEventName == \"${pair#*:}\" and
			(.additionalContext | contains(\"answer\\ufffd $id\"))"
		assert_job "$id" '.delivery.state == "delivered"'
		run -0 hook "${pair%:*}" "${pair#*:}"
		assert_output ''
	done
}

@test "a result keeps the turn from stopping, once" {
	local pair
	for pair in claude:Stop codex:Stop gemini:AfterAgent; do
		settled_job seq 41 42
		run -0 hook "${pair%:*}" "${pair#*:}"
		assert_json "$output" '.decision == "block" and (.reason | contains("41\n42"))'
		run -0 hook "${pair%:*}" "${pair#*:}" '"stop_hook_active":true'
		assert_output ''
	done
}

@test "a result that is not written, or would go to a subagent, stays pending" {
	settled_job echo hi
	event Stop | errand hook claude >/dev/full
	run -0 hook claude PostToolUse '"agent_id":"a1"'
	assert_output ''
	assert_job 1 '.delivery.state == "pending"'
}

@test "with nothing to say it is silent, starts nothing and syncs nothing" {
	local name
	setting spool sync yes
	errand run -w -- true
	errand shutdown
	for name in SessionStart UserPromptSubmit PostToolUse Notification Stop SessionEnd Unheard; do
		event "$name" >in
		run -0 strace -o trace -e trace=fsync,fdatasync,syncfs,clone,clone3,fork,vfork \
			env ASAN_OPTIONS=detect_leaks=0 errand hook claude <in
		assert_output ''
		run ! grep -E 'sync|clone|fork' trace
	done
	run -0 errand hook claude --wake <in
	assert_output ''
	no_errand_runs
}

@test "a failing hook says why on stderr, and blocks nothing" {
	local input
	for input in '' 'nonsense' '[]' '{"hook_event_name":7}' "$(event Stop)x"; do
		run -0 --separate-stderr errand hook claude <<<"$input"
		assert_output ''
		assert_regex "$stderr" 'the event'
	done
	echo 'nonsense' >broken
	ERRAND_CONFIG=broken run -0 --separate-stderr hook codex Stop
	assert_output ''
	assert_regex "$stderr" broken
	ERRAND_SPOOL=/dev/null/spool run -0 --separate-stderr hook gemini AfterAgent
	assert_output ''
	assert_regex "$stderr" /dev/null
	refused 'claude, codex or gemini' errand hook pi
	refused 'cannot wake' errand hook codex --wake
}

@test "history comes after compaction" {
	run -0 hook claude SessionStart '"source":"compact"'
	assert_output ''
	errand run -w --label 'count the beans' -- true
	run -0 hook claude SessionStart '"source":"compact"'
	assert_json "$output" '.hookSpecificOutput.additionalContext | contains("count the beans")'

	hook gemini PreCompress '"trigger":"auto"'
	assert_equal "$(hook gemini BeforeAgent)" ''
	hook gemini PreCompress '"trigger":"manual"'
	assert_regex "$(hook gemini BeforeAgent)" 'count the beans'
	assert_equal "$(hook gemini AfterTool)" ''
}

@test "the end of a session cancels its jobs, and a resume hears of that" {
	unset ERRAND_OWNER
	errand --owner codex:s1 run -- gate mine
	errand --owner codex:s2 run -- gate other
	await at_gate other
	hook codex SessionEnd
	await_state 1 cancelled
	assert_ending 1 cancelled owner
	assert_ending 2 running
	hook codex SessionStart '"source":"resume"'
	assert_regex "$(hook codex UserPromptSubmit)" cancelled
}

@test "jobs go on with keep_jobs, under watch, and when the owner outlives /clear" {
	errand run -- gate job
	await at_gate job
	hook gemini SessionEnd '"reason":"clear"'
	assert_json "$(errand owner show --json)" '.state == "open"'
	event SessionEnd >end
	run -0 errand watch -- sh -c 'errand run -- true; errand hook claude <end; errand owner show --json'
	assert_line --partial '"state":"open"'
	setting owner keep_jobs yes
	hook claude SessionEnd
	assert_json "$(errand owner show --json)" '.state == "closed"'
	open_gate job
	await_state 1 completed
}

@test "a CLI that is a job is neither closed nor kept waiting" {
	event SessionEnd >end
	errand run -w -- sh -c 'errand run -- gate child; errand hook claude --wake <end; errand hook claude <end'
	open_gate child
	await_state 2 completed
}

@test "one waker waits, and wakes the session with the result" {
	errand run -- gate job seq 41 42
	start_waker
	run -0 errand hook claude --wake <stop
	assert_output ''
	open_gate job
	reap "$waker"
	assert_equal "$status" 2
	assert_regex "$(cat woken)" $'41\n42'
	assert_job 1 '.delivery.state == "delivered"'
}

@test "a waker leaves to a wait what that is waiting for" {
	errand run -- gate job echo hi
	start_waker
	spawn errand wait --json >waited
	await has_wakeup_open $!
	open_gate job
	reap "$waker"
	assert_equal "$status" 0
	assert_json "$(cat waited)" '.handover == "waited"'
}

@test "a waker swallows nothing when its session has ended or died" {
	errand run -- gate first
	start_waker
	hook claude SessionEnd
	reap "$waker"
	assert_equal "$status" 0
	await_state 1 cancelled
	assert_job 1 '.delivery.state == "pending"'

	fake_cli claude
	export ERRAND_OWNER=second
	errand run -- gate second
	spawn claude -c 'errand hook claude --wake <stop 2>woken & echo $! >pid; wait'
	await test -s pid
	await has_wakeup_open "$(cat pid)"
	kill -KILL $!
	await dead "$(cat pid)"
	open_gate second
	await_settled 2
	assert_job 2 '.delivery.state == "pending"'
}

@test "a lead hears that its team is quiet only once it is idle, through its waker" {
	errand owner open --team
	hook claude UserPromptSubmit
	errand run -w -- true
	await no_errand_runs
	assert_equal "$(errand inbox --json)" ''
	start_waker
	hook claude Notification
	reap "$waker"
	assert_equal "$status" 2
	assert_regex "$(cat woken)" '[Tt]eam'
}

@test "shell commands and hooks are one owner, and a CLI inside another is its own" {
	unset ERRAND_OWNER
	fake_cli gemini
	fake_cli claude
	event AfterTool >after
	export CLAUDE_CODE_SESSION_ID=outer
	run -0 claude -c 'gemini -c "errand run -- echo hi; until errand hook gemini <after | grep .; do sleep 0.05; done"; errand owner show; :'
	assert_line claude:outer
	assert_job 1 '.delivery.state == "delivered" and (.owner | startswith("gemini:"))'
}

@test "claude's present session counts, not the one that a server was started in" {
	unset ERRAND_OWNER
	fake_cli claude
	mkdir -p ~/.claude/sessions
	echo '{"sessionId":"new"}' >entry
	CLAUDE_CODE_SESSION_ID=old run -0 claude -c 'cp entry ~/.claude/sessions/$$.json; errand owner show; :'
	assert_output claude:new
}

@test "a CLI that inherits another's owner takes none of its results" {
	fake_cli claude
	fake_cli codex
	settled_job echo hi
	event Stop >stop
	run -0 claude -c 'codex -c "errand hook codex <stop; :"; :'
	assert_output ''
	run -0 claude -c 'errand hook claude <stop; :'
	assert_output --partial block
}

@test "on a terminal, watch goes by the hooks: a prompt is no stall, and a spinner no progress" {
	event UserPromptSubmit >prompt
	event Stop >stop
	cat >session <<-'END'
		errand hook claude <prompt; errand hook claude <stop
		sleep 3
		errand owner show --json >idle
		errand hook claude <prompt
		while printf .; do sleep 0.05; done
	END
	tmux -S "$TEST_DIR/tmux" -f /dev/null new-session -d \
		'errand watch --kill --stall 2s -- sh session; echo $? >code' 3>&-
	await test -s code
	assert_equal "$(cat code)" 143
	assert_json "$(cat idle)" '.state == "open"'
}

@test "a report calls a result undelivered only if it does not hold it" {
	await_settled "$(errand run -p a -- sh -c '[ "$ERRAND_TURN" = 1 ] || gate second; cat')"
	errand resume 1 b
	await at_gate second
	run -0 hook claude PostToolUse
	assert_output --regexp 'job 1 completed.*job 1.2 running'
	refute_output --partial undelivered
	open_gate second
	await_settled 1
	run -0 errand result --format markdown 1.1
	assert_output --partial 'result 1.2 undelivered'
}

@test "history that could not be written is still owed" {
	errand run -w --label 'count the beans' -- true
	hook gemini PreCompress '"trigger":"manual"'
	hook gemini BeforeAgent >/dev/full
	assert_regex "$(hook gemini AfterTool)" 'count the beans'
}

@test "an empty ERRAND_OWNER is nobody to a hook, as to any command" {
	ERRAND_OWNER=claude:s1 settled_job echo hi
	assert_equal "$(ERRAND_OWNER='' hook claude Stop)" ''
	unset ERRAND_OWNER
	assert_regex "$(hook claude Stop)" 'job 1 completed'
}

@test "a report fits what the CLI passes on, with the failure first" {
	for _ in 1 2 3; do settled_job seq 5000; done
	settled_job sh -c 'echo because >&2; exit 3'
	run -0 hook claude PostToolUse
	assert_json "$output" '.hookSpecificOutput.additionalContext | length < 10000 and contains("because") and
		([scan("job [0-9] [a-z]+")][:4] == ["job 4 failed", "job 1 completed", "job 2 completed", "job 3 completed"])'
}

@test "a headless CLI is warned once of each job that its end would cancel" {
	fake_cli codex
	event Stop >stop
	echo 'errand hook codex <stop; :' >"$TEST_DIR/bin/exec"
	errand run -- gate first
	assert_json "$(codex exec)" '.decision == "block" and (.reason | test("job 1") and test("cancel"))'
	assert_equal "$(codex exec)" ''
	errand run -- gate second
	assert_json "$(codex exec)" '.reason | test("job 2")'

	errand run -- gate third
	setting owner keep_jobs yes
	assert_equal "$(codex exec)" ''
}

@test "a codex whose profile or directory is named like a subcommand is not taken for headless" {
	fake_cli codex
	event Stop >stop
	echo 'errand hook codex <stop; :' >session
	errand run -- gate job
	assert_equal "$(codex session --profile review -C exec)" ''
	assert_json "$(codex session --profile work review)" '.decision == "block"'
}

@test "an idle codex is sent a prompt, which is dropped if the results have gone another way" {
	local prompt
	mkdir terminal
	ln -s "$(command -v bash)" terminal/codex
	printf '#!/bin/sh\nprintf "%%s\\n" "$@" >%s/queued\n' "$PWD" >"$TEST_DIR/bin/codex"
	chmod +x "$TEST_DIR/bin/codex"
	event Stop >stop
	errand run -- gate job echo hi
	spawn terminal/codex -c 'errand hook codex <stop; gate cli; :'
	await at_gate cli
	open_gate job
	await grep -qs -e --message queued
	assert_equal "$(head -n 2 queued)" $'queue\n--thread=s1'
	assert_job 1 '.delivery.state == "pending"'

	prompt="\"prompt\":\"$(sed -n 's/^--message=//p' queued)\""
	assert_regex "$(hook codex UserPromptSubmit "$prompt")" 'additionalContext.*job 1 completed'
	assert_json "$(hook codex UserPromptSubmit "$prompt")" '.decision == "block"'
	open_gate cli
}

@test "a waker holds a result back while claude is in a turn, and gives it when Esc ends that" {
	fake_cli claude
	mkdir -p ~/.claude/sessions
	event PreToolUse >before
	cat >session <<-'END'
		echo '{"status":"busy"}' >~/.claude/sessions/$$.json
		errand hook claude --wake <before 2>woken &
		echo $! >pid
		wait $!
		echo $? >code
	END
	tmux -S "$TEST_DIR/tmux" -f /dev/null new-session -d claude session '- a prompt, not -p' 3>&-
	await test -s pid
	await has_wakeup_open "$(cat pid)"
	settled_job echo hi
	await sleeps_through 0.2 "$(cat pid)"
	assert_job 1 '.delivery.state == "pending"'

	echo '{"status":"idle"}' | tee ~/.claude/sessions/*.json
	await test -s code
	assert_equal "$(cat code)" 2
	assert_regex "$(cat woken)" 'job 1 completed'
}

@test "without a terminal, only the waker at Stop takes a result: claude -p drops the others' words" {
	fake_cli claude
	settled_job echo hi
	event SessionStart >start
	event PreToolUse >before
	run -0 claude -c 'errand hook claude --wake <start && errand hook claude --wake <before && :'
	assert_output ''
	assert_job 1 '.delivery.state == "pending"'
}

@test "at Stop, only a claude that is known to take context is given the results as context" {
	fake_cli claude
	mkdir -p ~/.claude/sessions
	event Stop >stop
	echo 'echo "{\"version\":\"$1\"}" >~/.claude/sessions/$$.json; errand hook claude <stop; :' >session
	settled_job echo hi
	assert_json "$(claude session 2.1.99)" '.decision == "block" and (.reason | contains("job 1"))'
	settled_job echo hi
	assert_json "$(claude session 2.1.358)" \
		'.decision == null and (.hookSpecificOutput.additionalContext | contains("job 2"))'
}

@test "gemini is told nothing while one of its subagents may be the one to read it" {
	local delegate='"tool_name":"invoke_agent"' shell='"tool_name":"run_shell_command"'
	settled_job echo hi
	hook gemini BeforeTool "$delegate"
	hook gemini BeforeTool "$delegate"
	assert_equal "$(hook gemini AfterTool "$shell")$(hook gemini AfterTool "$delegate")" ''
	assert_regex "$(hook gemini AfterTool "$delegate")" 'job 1 completed'

	# A subagent that the person refused has no AfterTool.
	hook gemini BeforeTool "$delegate"
	hook gemini BeforeAgent
	settled_job echo hi
	assert_regex "$(hook gemini AfterTool "$shell")" 'job 2 completed'
}

@test "a parent in plan mode starts nothing that can write, until its turn ends" {
	hook claude PreToolUse '"permission_mode":"plan"'
	refused 'read' errand run -- true
	hook claude Stop
	errand run -w -- true

	printf '%s\n' '{"type":"turn_context","payload":{"collaboration_mode":{"mode":"plan"}}}' \
		'{"type":"message","text":"\"type\":\"turn_context\""}' >transcript
	hook codex PreToolUse '"transcript_path":"transcript"'
	refused 'read' errand run -- true
	echo '{"type":"turn_context","payload":{"sandbox_policy":{"type":"workspace-write"}}}' >>transcript
	hook codex PreToolUse '"transcript_path":"transcript"'
	errand run -w -- true
}

@test "gemini's commands belong to the conversation that its hooks last named" {
	unset ERRAND_OWNER
	fake_cli gemini
	event SessionStart >first
	sed s/s1/s2/ first >second
	run -0 gemini -c 'for start in first second; do errand hook gemini <$start; errand owner show; done; :'
	assert_output $'gemini:s1\ngemini:s2'
}

@test "a plugin's name for the conversation counts only for the CLI that set it" {
	unset ERRAND_OWNER
	fake_cli opencode
	fake_cli pi
	run -0 opencode -c 'export ERRAND_CONVERSATION=opencode:one; errand owner show
		opencode -c "errand owner show; :"; pi -c "errand owner show; :"; :'
	assert_line -n 0 opencode:one
	assert_line -n 1 --regexp '^opencode:[0-9]+-'
	assert_line -n 2 --regexp '^pi:[0-9]+-'
}

@test "a plugin is told its owner, and a subagent under a chosen owner has none" {
	assert_json "$(event Step | errand hook pi --plugin 1)" '.owner == "parent" and .wakes'
	assert_json "$(event Step '"subagent":true' | errand hook omp --plugin 1)" '.owner == null'
	unset ERRAND_OWNER
	assert_json "$(event Step '"headless":true' | errand hook pi --plugin 1)" '.owner == "pi:s1" and (.wakes | not)'
	refused 'another version' errand hook pi --plugin 0 </dev/null
	refused 'no plugin' errand hook claude --plugin 1 </dev/null
	refused 'the event' errand hook pi --plugin 1 <<<nonsense
}
