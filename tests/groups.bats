#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr
# Many jobs as one: groups and their limits, priorities, and retry.

load stub
load screen

states() {
	errand jobs --json "$@" | jq -r '.reason // .state' | paste -sd ' '
}

states_are() {
	[[ $(states "${@:2}") == "$1" ]]
}

@test "@NAME stands for the owner's jobs of that group, wherever ids go" {
	seq 2 | errand run --each --group g -- echo
	errand run -- echo other
	errand run --owner them --group g -- echo theirs
	errand run --group g -- echo 5
	run -0 --separate-stderr errand wait @g
	assert_output $'1\n2\n5'
	assert_job 5 '.group == "g"'
	run -0 --separate-stderr errand run -w --input @g -- wc -l
	assert_output 3
	assert_json_lines "$(errand jobs -A --json @g)" 'map(.id) == ["1", "2", "4", "5"]'
	refused '@g is 3 jobs' errand show @g
	errand rm 1 2
	assert_equal "$(errand result @g)" 5
	errand rm @g
	refused 'no group @g; ' errand wait @g
	assert [ ! -e "$ERRAND_SPOOL/owners/+/group.g" ]
}

@test "a group's name is a name" {
	refused 'not a name' errand run --group ../x -- true
	refused 'write --group g' errand run --group @g -- true
	refused 'no group @7' errand run --group 7 -- true
	refused 'no group @\.\./x' errand wait @../x
}

@test "-j makes a group of its own, named by its first id, and holds for jobs that join" {
	errand run -w -- true
	seq 3 | errand run --each -j 2 -- gate go true
	errand run --group 2 -- gate go true
	await at_gate go 2
	errand run -w -- true
	assert_equal "$(states @2)" 'running running queued queued'
	assert_job 5 '.group == "2" and .waits_for == "@2 (limit 2)"'
	open_gate go
	errand wait @2
}

@test "--halt cancels the queued jobs at the first failure, and lets the running ones end" {
	errand run --group g -j 2 --halt -- gate bad false
	errand run --group g -- gate good true
	seq 2 | errand run --each --group g -- touch 'ran{}'
	errand run --group g --after 2 -- touch ran
	await at_gate good
	open_gate bad
	await states_are 'exit running halt halt halt' @g
	open_gate good
	run -1 errand wait @g
	assert_equal "$(states @g) $(echo ran*)" 'exit completed halt halt halt ran*'
	assert_job 3 '.state == "cancelled"'

	errand retry -w 3 4 5
	assert_equal "$(echo ran*)" 'ran ran1 ran2'
}

@test "a halt survives the runner, even if the failure has been delivered" {
	errand run --group g --halt -- gate bad false
	await at_gate bad
	errand pause
	errand run --group g -- touch ran
	suspend_process "$(runner_pid)"
	open_gate bad
	run -1 errand wait 1
	await kill_runner
	errand unpause
	run -1 errand wait 2
	assert_ending 2 cancelled halt
}

@test "once a budget is spent the rest fail, and the answer that spent it completes" {
	seq 4 | SCRIPT='spend 100 0.4; answer a' errand run --each -a stub -j 1 --budget 1 'item {}'
	run -1 --separate-stderr errand wait @1
	assert_equal "$(states @1)" 'completed completed completed budget'
	assert_job 4 '.attempts == [] and .state == "failed"'
	assert_regex "$stderr" 'errand retry --budget MORE @1'

	run -1 errand retry -w @1
	errand retry -w --budget 2 @1
}

@test "a budget stops the agents that are running before they ask again" {
	agent 'spend 600; call wait; gate never; spend 5000' --group g --budget-tokens 1000
	await at_gate never
	agent 'spend 600; tool ls; gate never; spend 5000' --group g
	notices 'map(.reason) == ["budget", "budget"] and (map(.progress.tokens) | add) == 1200 and
		all(.error == "its group\u0027s budget is spent")'
	run -0 errand run -w --group g -- true
}

@test "a budget that cannot be measured is refused" {
	refused 'does not report what it spends; ' errand run --budget 1 -- true
	codex_runs cat
	refused 'codex does not report its cost.*--budget-tokens' errand run -a codex --budget 1 hi
	refused 'fallback: codex does not report its cost' agent 'answer a' --budget 1 --fallback codex
}

@test "higher priority starts first, and equal ones oldest first" {
	errand limit 1
	errand pause
	local priority
	for priority in 0 -5 3 0 10 3; do
		errand run --priority "$priority" -- sh -c 'echo "$ERRAND_JOB" >>order'
	done
	errand unpause
	errand wait
	assert_equal "$(paste -sd ' ' order)" '5 3 6 1 4 2'
	assert_job 2 '.priority == -5'
	refused 'not a whole number' errand run --priority high -- true
}

@test "limit driver: holds for all the jobs of one CLI" {
	errand limit driver:stub 1
	agent 'gate go; answer a' -m one
	agent 'gate go; answer a' -m two
	agent 'gate go; answer a' -a stub-silent
	await at_gate go 2
	assert_job 2 '.waits_for == "driver:stub (limit 1)"'
	refused 'stbu' errand limit driver:stbu 1
	setting 'driver stub-live' limit 3
	assert_equal "$(errand limit driver:stub-live)" 3
}

@test "a driver's limit can be taken back after the driver is deleted" {
	errand limit driver:stub-silent 1
	rm "$DRIVERS/stub-silent.yaml"
	errand limit driver:stub-silent default
	assert_json_lines "$(errand limit --json)" 'map(.name) == ["global"]'
	refused 'stub-silent' errand limit driver:stub-silent default
}

@test "retry starts what failed and what needed it, in order, and nothing else" {
	errand run --group g -- sh -c 'test -e mended && gate go echo 1 >>order'
	errand run --group g -- sh -c 'echo 2 >>once'
	errand run --after 1 -- sh -c 'echo 3 >>order'
	errand run --after 3,2 -- sh -c 'echo 4 >>order'
	errand run -- false
	run -1 errand wait
	touch mended
	run -0 errand retry @g
	assert_output $'1\n3\n4'
	open_gate go
	errand wait
	assert_equal "$(cat order once | paste -sd ' ')" '1 3 4 2'
	run -0 errand retry @g
	assert_output --partial 'nothing was started'
}

@test "resume and retry take another model, access and environment, which then stay" {
	SAID=old KEPT=yes agent 'answer "$model $access $SAID $KEPT"' -m one --access read
	errand wait
	assert_equal "$(SAID=new errand resume -w 1 again)" 'one read old yes'
	assert_equal "$(SAID=new errand resume -w -m two --access edit --env 1)" 'two edit new yes'
	assert_equal "$(errand resume -w 1 again)" 'two edit new yes'
}

@test "a job that a key gives again keeps its group and name, and run says so" {
	seq 2 | errand run --each --key k --group old -- true
	run -0 errand run --each --key k --group old -- true <<<1
	assert_output 1
	run -0 --separate-stderr errand run --each --key k --group new -- true < <(seq 3)
	assert_output $'1\n2\n3'
	assert_regex "$stderr" '--key gave jobs 1.*2 again, which @new does not include'
	run -0 errand run --key 'k 1' --name late -- true
	assert_output --partial 'does not take the name late'
}

@test "a definition limits the access of every turn, also in a worktree" {
	git init -q
	git -c user.name=test -c user.email=test@localhost commit -q --allow-empty -m start
	mkdir -p .errand/agents
	printf '%s\n' --- 'driver: stub' 'access: edit' --- Review. >.errand/agents/careful.md
	cd ..
	run -0 agent 'answer "$access"' -a careful -C work --access full
	assert_output --partial 'careful runs with edit access, the most that its definition allows'
	agent 'answer "$access"' -a careful -C work --access read --worktree
	errand wait
	for id in 1 2; do
		run -0 --separate-stderr errand resume -w --access full "$id"
		assert_output edit
		assert_regex "$stderr" "job $id goes on with edit access"
	done
	rm work/.errand/agents/careful.md
	refused "cannot tell what access .* no agent 'careful'" errand resume --access full 1
	assert_equal "$(errand resume -w --access read 1)" read
}

@test "no command goes back to an earlier turn, and each says so" {
	errand run -w -- sh -c '[ "$ERRAND_TURN" != 3 ]'
	run -0 errand resume -w 1.1
	assert_output ''
	run -1 errand resume -w 1.1
	assert_output --partial 'cannot go back to its turn 1, and goes on from turn 2'
	refused 'turn 2 of job 1 is over' errand retry 1.2
	errand retry -w 1.3
	refused 'no such budget' errand resume --budget 1 1
}

@test "after a bad key, a new turn has the caller's key" {
	KEY=bad agent '[[ $KEY == good ]] || fail 401 "invalid api key"; answer in'
	notice '.fault == "key"'
	run -0 --separate-stderr env KEY=good errand retry -w 1
	assert_output in
}

@test "a job cannot resume its child with more access than it has" {
	agent 'errand run -w -a stub inner; errand resume --access full 2 2>refusal; answer a' \
		--access edit --name outer
	errand wait outer
	grep -q 'more than the edit access' refusal
}

@test "wait and cancel --all say what they left to other terminals" {
	setsid -w errand run -- gate go true
	run -0 errand wait
	assert_output --partial 'left out 1 unsettled job from other terminals; add --all-terminals'
	run -124 errand wait --all-terminals --timeout 1ms
	run -0 errand cancel --all
	assert_output --partial 'left out 1'
	errand cancel --all --all-terminals
	assert_ending 1 cancelled cancel
}

@test "what was probably not meant literally gets a word on stderr" {
	run -0 --separate-stderr errand run --each -- echo {} '{.}.mp3' <<<a.wav
	assert_regex "$stderr" 'only \{\} is replaced, so \{\.\} stays'
	run -0 --separate-stderr errand run -a stub fix -- --effort high
	assert_regex "$stderr" '--effort came after --.*--arg'
	run -0 --separate-stderr errand run -- cat <(echo hi)
	assert_regex "$stderr" 'cannot read /dev/fd/.*save it in a file'
	run -0 --separate-stderr errand run 'fix the bug' -a stub
	assert_regex "$stderr" 'options come first'
	run -0 --separate-stderr errand run './my tools/list' -a
	assert_equal "$stderr" ''
	refused 'ends in a comma' errand run -a stub, stub-live fix
	errand wait 1
	run -0 --separate-stderr errand resume 1 2 3
	assert_regex "$stderr" 'errand retry'
	run -0 --separate-stderr errand run -- echo '{.}' /dev/fd/1 --effort
	assert_equal "$stderr" ''
}

@test "a failure in a batch names its item" {
	run -1 errand run --each -w -- test {} != seven <<<$'six\nseven\neight'
	assert_output --regexp 'job 2 \(for .?seven.?\) failed'
}

@test "a check of --each finds the whole line in ERRAND_ITEM" {
	line="it's \$(long) $(printf 'x%.0s' {1..300})"
	run --separate-stderr errand run --each -w --check 'printf %s "$ERRAND_ITEM" >got; : {}' -- true <<<"$line"
	assert_success
	assert_equal "$(<got)" "$line"
	assert_regex "$stderr" '\{\} is not replaced in --check'
}

@test "apply @GROUP takes the jobs that completed, and names the rest" {
	load notices
	load worktree
	enter_repository
	printf '%s\n' good bad fine |
		errand run --each --worktree --group night -- sh -c 'touch "$1"; [ "$1" != bad ]' sh {}
	run -1 errand wait @night
	run -0 errand apply @night
	assert_line 'errand: left out 1 job of the group that has not completed (2); to apply such a job, give its id'
	assert_prints $'?? fine\n?? good' git status -s
	run -0 errand apply 2
}

@test "a new budget holds for the whole group: for other jobs, and for those that join" {
	export SCRIPT='spend 100 0.6; answer a'
	seq 3 | errand run --each -a stub -j 1 --group g --budget 1 'item {}'
	run -1 errand wait @g
	errand resume -w --budget 3 1
	errand retry -w 3
	errand run -w -a stub --group g more
	run -0 errand show 4
	assert_output --partial 'group cost $3.00'
	run -1 errand resume -w 2

	# A request that is refused changes nothing.
	refused 'prompt is empty' errand run -a stub --group g --budget 9 ''
	run -1 errand retry -w 2
	errand run -w -a stub --group g --budget 9 more
	errand retry -w 2
	run -1 errand run -w -a stub --group g --budget 1 more
	assert_ending 6 failed budget
}

@test "a budget of 0 is refused, and is not taken for none" {
	refused 'budget is 0' agent 'answer a' --budget 0
	refused 'budget-tokens is 0' agent 'answer a' --budget-tokens 0
	agent 'answer a' -w --budget 1
	refused 'budget is 0' errand resume --budget 0 1
}

@test "a fallback keeps its session, for a failed check and for later turns" {
	agent '[[ $run == 1.1 ]] && tool ls && fail 401 "invalid api key"
		[[ $run == 1.4 ]] && touch mended; answer "${session:-new}"' \
		--fallback stub-silent --access full --check 'test -e mended'
	notice '.state == "completed" and .result == "s1"'
	run -0 heard 1.1.4
	assert_line --index 0 --partial 'not done until this check passes'
	refute_output --partial 'Another agent'
	run -0 --separate-stderr errand resume -w 1 second
	assert_output s1
	assert_equal "$(heard 1.2.1)" second
}

@test "a fallback that is not installed is refused" {
	sed 's/^program: .*/program: no-such-cli/' "$DRIVERS/stub.yaml" >"$DRIVERS/absent.yaml"
	refused 'fallback: no-such-cli is not on PATH; ' agent 'answer a' --fallback absent,stub-silent
}

@test "retry gives its model, access and budget only to the jobs that it names" {
	agent '[[ -e mended ]] || fail 400 bad; answer "$model $access"' -m one --budget 1
	agent 'answer "$model $access $EXTRA"' -a stub-silent -m other --access read --after 1
	run -1 errand wait
	touch mended
	EXTRA=yes run -0 --separate-stderr errand retry -w -m two --access full --budget 2 --env 1
	assert_output $'two full\nother read yes'
}

@test "retry brings back a whole chain that --halt cancelled" {
	errand run --group g --halt -j 1 -- gate go test -e mended
	errand run --group g --after 1 -- true
	errand run --group g --after 1 --always -- true
	errand run --group g --after 3 -- true
	errand run --group g -- true
	open_gate go
	run -1 errand wait
	touch mended
	errand retry -w 1
	assert_equal "$(states @g)" 'completed completed completed completed halt'
}

@test "the remedy for a spent budget names each budget that the group has" {
	agent 'spend 100 0.1; answer a' -w --group g --budget 5 --budget-tokens 50
	run -1 agent 'answer a' -w --group g
	assert_output --partial 'errand retry --budget MORE --budget-tokens MORE @g'
}

@test "resume keeps to the limit on models" {
	agent 'answer a' -w
	refused 'limited to 32 models' errand resume -m "$(seq -s, 33)" 1
}

@test "after a fallback, jobs and top name the CLI that has the job" {
	agent '[[ $run == 1.1 ]] && fail 401 "invalid api key"; answer a' -w --fallback stub-silent
	open_screen 'errand jobs; read -r _; errand top'
	await_screen 'completed +stub>stub-silent '
	press Enter
	await_screen 'j/k move'
	await_screen 'completed +stub>stub-silent '
}
