#!/usr/bin/env bats
# Drivers, definitions, access and schemas, with stand-ins for the CLIs.
# shellcheck disable=SC2016 # scripts are expanded by the job

load stub

# replayed CLI NAME [OPTION...]: queues that CLI, which then plays the recording.
replayed() {
	[[ -e $TEST_DIR/bin/$1 ]] || ln -s "$TESTS_DIR/programs/replay" "$TEST_DIR/bin/$1"
	RECORDING=$TESTS_DIR/agents/recordings/$1/$2 errand run -a "$1" --retries 0 "${@:3}" text
}

# Each line of stdin: CLI, recording, state, reason, fault, tokens, cost, tool calls, result.
replay_table() {
	local expected cli name _
	expected=$(tr -s ' ')
	while read -r cli name _; do
		replayed "$cli" "$name" --label "$cli $name" >/dev/null
	done <<<"$expected"
	assert_equal "$(errand wait --json | jq -r '[.label, .state, .reason, .fault,
		(.progress | .tokens, .cost, .tool_calls), (.result | select(. != "")),
		(select(.cut) | "(cut)")] | map(. // "-" | tostring) | join(" ")')" "$expected"
}

# define PATH LINE...: a definition with those lines of front matter.
define() {
	mkdir -p "${1%/*}"
	printf '%s\n' --- "${@:2}" --- 'Be brief.' >"$1"
}

@test "recordings of claude, codex and opencode end as the real runs did" {
	replay_table <<-END
		claude plain             completed   -      -          150  0.00108 0 pong 1
		claude tool              completed   -      -          300  0.00216 1 tool finished
		claude length            failed      agent  other      600  0.00432 0 partial answer (cut)
		claude sigint            failed      agent  other      150  0.00108 1
		claude http-401          failed      agent  key        -    0       0
		claude http-429          failed      agent  rate_limit -    0       0
		claude too-long          interrupted prompt too_long   -    0       0
		claude unknown-model     interrupted prompt model      -    0       0
		codex plain              completed   -      -          150  -       0 pong 1
		codex tool-fails         completed   -      -          300  -       1 tool finished
		codex cut                failed      agent  network    -    -       0
		codex sigterm            failed      agent  other      -    -       1
		codex http-401           failed      agent  key        -    -       0
		codex too-long           interrupted prompt too_long   -    -       0
		codex unknown-session    interrupted prompt session    -    -       0
		opencode tool            completed   -      -          300  0.00162 1 tool finished
		opencode length          completed   -      -          150  0.00081 0 partial answer (cut)
		opencode ask-rejected    failed      agent  other      150  0.00081 1
		opencode http-429        failed      agent  rate_limit -    -       0
		opencode too-long        interrupted prompt too_long   -    -       0
		opencode unknown-model   interrupted prompt model      -    -       0
	END
}

@test "recordings of gemini, pi and omp end as the real runs did" {
	replay_table <<-END
		gemini tool              completed   -      -          300  -       1 tool finished
		gemini empty             failed      agent  other      600  -       0
		gemini cut               failed      agent  network    0    -       0 partial answer
		gemini http-401          failed      agent  key        0    -       0
		gemini http-429          failed      agent  rate_limit 0    -       0
		gemini too-long          interrupted prompt too_long   0    -       0
		pi tool                  completed   -      -          300  0.00162 1 tool finished
		pi length                completed   -      -          150  0.00081 0 partial answer (cut)
		pi http-401              failed      agent  key        0    0       0
		pi http-429              failed      agent  rate_limit 0    0       0
		pi too-long              interrupted prompt too_long   0    0       0
		pi resume-other-dir      interrupted prompt session    -    -       0
		omp tool                 completed   -      -          300  0.00162 1 tool finished
		omp length               completed   -      -          150  0.00081 0 partial answer (cut)
		omp http-401             failed      agent  key        0    0       0
		omp too-long             interrupted prompt too_long   0    0       0
		omp unknown-model        interrupted prompt model      -    -       0
	END
}

@test "--driver reads a wrapper's output, whose exit 0 hides nothing" {
	recordings=$TESTS_DIR/agents/recordings
	run -0 --separate-stderr errand run -w --driver codex -- cat "$recordings/codex/tool.jsonl"
	assert_output 'tool finished'
	run -1 --separate-stderr errand run -w --driver pi -- cat "$recordings/pi/http-401.jsonl"
	assert_job 2 '.reason == "agent" and .exit_code == 0 and (.error | test("invalid API key"))'
	run -1 errand run -w --driver claude -- head -n 5 "$recordings/claude/plain.jsonl"
	assert_job 3 '.reason == "agent" and (.error | test("before it finished"))'
	refused "did you mean 'codex'" errand run --driver codx -- true
}

@test "a CLI that is not installed is a failure to launch" {
	echo 'program: no-such-cli' >>"$DRIVERS/stub.yaml"
	sed -i '/^program: stub/d' "$DRIVERS/stub.yaml"
	run -127 agent '' -w
	assert_job 1 '.reason == "launch" and (.error | test("no-such-cli")) and (.attempts | length) == 1'
}

@test "progress shows while an agent runs, and is not counted again at its end" {
	agent 'spend 100 0.25; tool cat; spend 50 0.25; call sh; gate end true; event final'
	usage='.progress | [.requests, .tool_calls, .tokens, .cost, .context_tokens] == [2, 2, 150, 0.5, 50]'
	await job_is 1 ".state == \"running\" and .session_id == \"s1\" and ($usage)"
	run -0 errand jobs
	assert_output --partial '$0.50'
	open_gate end
	notice "$usage"
}

@test "logs is a transcript, and --raw the events as they came" {
	replayed claude tool -w
	run -0 errand logs 1
	assert_output --regexp 'Bash.*echo hello.*hello.*tool finished'
	refute_output --partial stream_event
	errand logs --raw 1 | cmp - "$TESTS_DIR/agents/recordings/claude/tool.jsonl"
}

@test "hostile lines and one of 50 MB lose no result" {
	agent 'printf "%s\n" "not JSON" "{\"text\": " "[1]" null "{\"new\": {}}" "{\"tokens\": [true]}"
		printf "{\"thought\": \"\377\"}\n\0\n"
		printf "{\"text\":%.0s" {1..5000}; echo
		printf "{\"printed\": \""; head -c 50000000 /dev/zero | tr "\0" x; echo "\"}"
		say "half \\ud83d of it"; printf "{\"final\": true}"'
	notice '.state == "completed" and .result == "half \ufffd of it"'
}

@test "a definition gives its prompt, model and tools, and the project's hides the one at home" {
	define "$HOME/.errand/agents/critic.md" 'description: At home' 'driver: stub'
	define .errand/agents/deep/er/critic.md 'description: Finds faults: all' 'driver: stub' \
		'model: large' 'tools: Read, Bash'
	script='answer "${system%$'\''\n'\''} $model $tools"'
	agent "$script" -a critic --label review
	agent "$script" -a critic --access full -m small
	notices 'map(.result) == ["Be brief. large cat", "Be brief. small cat,sh"] and
		.[0].title == "review (@critic subagent)"'
	assert_json_lines "$(errand agents --json)" 'map(select(.name == "critic")) |
		length == 1 and .[0].description == "Finds faults: all" and (.[0].path | test("deep/er"))'
}

@test "a definition runs on the CLI of its folder, unless another is named" {
	define .claude/agents/one.md 'description: One'
	define .opencode/agent/two.md 'description: Two'
	define .errand/agents/three.md 'description: Three'
	errand pause
	errand run -a one text
	errand run -a two text
	errand run -a two --driver pi text
	refused 'which CLI' errand run -a three text
	setting agent driver stub
	errand run -a one text
	assert_json_lines "$(errand jobs --json)" \
		'sort_by(.id) | map(.driver) == ["claude", "opencode", "pi", "stub"]'
}

@test "a bad file is named and hides no other, and an unknown agent gets the near names" {
	define .claude/agents/reviewer.md 'description: Reviews'
	printf -- '---\nname: broken\n' >.claude/agents/broken.md
	echo 'programme: x' >"$DRIVERS/faulty.yaml"
	run -0 --separate-stderr errand agents
	assert_line --regexp '^reviewer +Reviews'
	assert_line --regexp '^claude '
	# shellcheck disable=SC2154 # run sets it
	assert_regex "$stderr" 'faulty.yaml.*broken.md'
	refused 'broken.md' errand run -a broken text
	refused 'faulty.yaml:1' errand run -a faulty text
	refused "did you mean 'reviewer'" errand run -a reveiwer text
	assert_equal "$(errand jobs --json)" ''
}

@test "a user's driver replaces a built-in one, and a job keeps the one that it began with" {
	cp "$DRIVERS/stub.yaml" "$DRIVERS/claude.yaml"
	agent 'answer "turn $ERRAND_TURN"' -a claude
	notice '.result == "turn 1"'
	rm "$DRIVERS/claude.yaml"
	errand resume 1
	notice '.result == "turn 2"'
}

@test "access is edit by default, and is applied to every attempt" {
	script='[[ $run != 1.1 ]] || fail 429 busy; answer "$access $tools"'
	agent "$script"
	agent "$script" --access read
	agent "$script" --access full
	notices 'map(.result) == ["edit cat,put", "read cat", "full cat,put,sh"]'
}

@test "a child inherits its parent's access, and cannot have more" {
	define .errand/agents/greedy.md 'driver: stub' 'access: full' 'tools: Bash, Write, Read'
	agent 'export SCRIPT="answer \$access \$tools"
		errand run -a stub --access edit text 2>raised
		errand run -- touch made 2>>raised
		errand run -a stub --notify "touch made" text 2>>raised
		answer "$(errand run -w -a stub text), $(errand run -w -a greedy text)"' --access read
	notice '.result == "read cat, read cat"'
	assert_equal "$(grep -c 'job 1 has read access' raised)" 3
}

@test "a driver that cannot enforce what is asked is refused" {
	printf 'program: stub\nevents: [{when: final, final: yes}]\n' >"$DRIVERS/lax.yaml"
	refused 'lax' errand run -a lax --access read text
	define .errand/agents/writer.md 'driver: codex' 'tools: Write'
	refused 'cannot edit files without its shell' errand run -a writer text
}

@test "denied calls are named in the status, with the remedy" {
	replayed claude default-perms
	run -0 --separate-stderr errand wait
	assert_output 'tool finished'
	assert_regex "$stderr" 'Bash.*--access full'
	assert_job 1 '.denied == ["Bash"]'
}

schema() {
	echo '{"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}' >schema
}

@test "a command's answer is checked against a schema, and kept" {
	schema
	for answer in '{"n": 1}' '{"n": "one"}' 'words'; do
		errand run --schema schema -- echo "$answer"
	done
	notices 'map([.reason, .structured.status, .structured.data, (.attempts | length)]) == [
		[null, "valid", {n: 1}, 1], ["schema", "invalid", {n: "one"}, 1], ["schema", "missing", null, 1]]'
	echo '{"unevaluatedItems": false}' >schema
	refused "'unevaluatedItems'" errand run --schema schema -- true
}

@test "an agent is shown the schema, and told what was wrong twice at most" {
	schema
	agent 'case $run in 1.1) answer words ;; 1.2) answer {} ;; *) answer "{\\\"n\\\": 3}" ;; esac' \
		--schema schema
	agent 'answer {}' --schema schema
	notices 'map([.reason, .structured.status, .structured.data]) ==
		[[null, "valid", {n: 3}], ["schema", "invalid", {}]] and
		all(.attempts | map(.cause) == ["first", "schema", "schema"])'
	assert_regex "$(heard 1.1.1)" '"required".*first$'
	assert_regex "$(heard 1.1.3)" "does not fit.*['\"]n['\"]"
}

@test "a long prompt arrives whole, and what is past a limit is refused" {
	head -c 1000000 /dev/zero | tr '\0' x >prompt
	SCRIPT='answer ${#message}' errand run -a stub - <prompt
	notice '.result == "1000000"'
	refused 'limited to' errand run -a stub - </dev/zero
	refused 'empty' errand run -a stub ' '
	define .errand/agents/long.md 'driver: stub'
	cat prompt >>.errand/agents/long.md
	refused 'long.md.*256' errand run -a long text
	printf '[%.0s' {1..50000} >"$DRIVERS/deep.yaml"
	refused 'deep.yaml' errand run -a deep text
	refused 'deep' errand run --schema "$DRIVERS/deep.yaml" -- true
}

@test "agents -C and its completion offer what run -C would find, or refuse" {
	mkdir -p here/.errand/agents there
	echo 'Be brief.' >here/.errand/agents/local.md
	cd here
	assert_regex "$(errand agents)" local
	refute_regex "$(errand agents -C ../there)" local
	refute_regex "$(errand complete -- run -C ../there -a '')" local
	refused 'cannot use the directory nowhere' errand agents -C nowhere
}
