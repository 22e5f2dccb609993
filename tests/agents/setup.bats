# errand setup, on the settings of the real CLIs.
# shellcheck disable=SC2016,SC2154 # quoted scripts; run sets stderr

: "${BATS_TEST_TIMEOUT:=240}"
load ../helper

setup() {
	common_setup
	cp -a "$HOME" "$TEST_DIR/user"
	export HOME=$TEST_DIR/user
}

# round_trip CLI FILE: the file is a link, keeps its mode, and says at the end what it said at first.
round_trip() {
	mv "$2" real
	chmod 640 real
	ln -s "$PWD/real" "$2"
	cp real before
	errand setup "$1"
	grep -q "$BUILD_DIR/errand" real
	cp real after
	run -0 errand setup "$1" --json
	assert_json "$output" '.changed == []'
	cmp real after
	errand setup "$1" --remove
	run ! grep errand real
	assert [ -L "$2" ]
	assert_equal "$(stat -c %a real)" 640
}

@test "claude's settings come back byte for byte" {
	printf '%s\r\n' '{' $'\t"z": [1.50, 123456789012345678901234567890, "caf\\u00e9 \\"}"],' \
		$'\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]},' \
		$'\t"permissions": {"allow": ["Read"]}' '}' >~/.claude/settings.json
	round_trip claude ~/.claude/settings.json
	cmp real before
	assert_json "$(cat after)" '(.hooks.Stop | length) == 3 and .permissions.allow == ["Read", "mcp__errand"]'
	assert_json "$(cat ~/.claude.json)" '.mcpServers.errand == null'
}

@test "claude's list of servers stays a link, with its mode" {
	echo '{"mcpServers": {"other": {"command": "true"}}}' >~/.claude.json
	round_trip claude ~/.claude.json
	assert_json "$(cat real)" '.mcpServers | keys == ["other"]'
}

@test "codex's keep their comments" {
	sed -i '1i # mine' ~/.codex/config.toml
	round_trip codex ~/.codex/config.toml
	diff -B real before
}

@test "gemini's, opencode's, pi's and omp's keep all that they said" {
	local pair
	echo '{"mcpServers": {"other": {"command": "true"}}}' | tee ~/.pi/agent/mcp.json >~/.omp/agent/mcp.json
	for pair in gemini:.gemini/settings.json opencode:.config/opencode/opencode.json \
		pi:.pi/agent/mcp.json omp:.omp/agent/mcp.json; do
		round_trip "${pair%:*}" ~/"${pair#*:}"
		assert_equal "$(jq -c 'del(."$schema")' real)" "$(jq -c . before)"
		rm real
	done
}

@test "a file that cannot be edited safely is left alone, and what to add is shown" {
	local text
	for text in '{ /* mine */ }' $'// mine\n{}' '{"a": 1,}' '[]' '{"hooks": []}' '{"hooks": {"Stop": 1}}'; do
		echo "$text" >~/.claude/settings.json
		run -125 --separate-stderr errand setup claude
		assert_regex "$stderr" 'settings.json.*nothing was changed'
		assert_output "$(errand setup claude --print)"
		assert_equal "$(cat ~/.claude/settings.json)" "$text"
		refute [ -e ~/.claude.json ]
	done
}

@test "a program that has moved replaces its old entries, whatever its path holds" {
	errand setup codex
	mkdir "it's here"
	cp "$BUILD_DIR/errand" "it's here"
	"it's here/errand" setup codex
	run ! grep "$BUILD_DIR/errand" ~/.codex/config.toml ~/.codex/hooks.json
	assert_json "$(cat ~/.codex/hooks.json)" '.hooks.Stop | length == 1'
	sh -c "$(jq -r '.hooks.Stop[0].hooks[0].command' ~/.codex/hooks.json)" <<<'{}' 2>&1 | grep -q hook_event_name
	run -0 "it's here/errand" setup codex --json
	assert_json "$output" '.changed == []'
}

@test "what errand 0.1 wrote is brought up to date, and what the person has added is kept" {
	local servers=~/.omp/agent/mcp.json
	jq -n --arg command "$BUILD_DIR/errand" '.mcpServers.errand = {$command, args: ["mcp"]}' >old
	cp old "$servers"
	errand setup omp
	assert_json "$(cat "$servers")" '.mcpServers.errand.timeout == 600000'
	jq '.mcpServers.errand.env.MINE = "1"' old | tee mine >"$servers"
	errand setup omp
	cmp mine "$servers"

	jq -n --arg command "$BUILD_DIR/errand hook claude --wake" \
		'.hooks.Stop = [{hooks: [{type: "command", $command, asyncRewake: true}]}]' >~/.claude/settings.json
	errand setup claude
	assert_json "$(cat ~/.claude/settings.json)" \
		'[.hooks.Stop[].hooks[] | select(.asyncRewake) | has("rewakeMessage")] == [true]'
}

@test "--print changes nothing, and a CLI that is unknown or not installed is refused" {
	cp -a ~ before
	run -0 errand setup gemini --print --json
	assert_json "$output" '.text | fromjson | .mcpServers.errand.trust and (.hooks | has("AfterTool"))'
	refused 'claude, codex' errand setup emacs
	run -125 env PATH=/nowhere "$BUILD_DIR/errand" setup claude
	assert_output --partial 'no such program'
	diff -r ~ before
}

@test "a list in the place of the servers is kept, and a relative home is refused" {
	echo '{"mcpServers": [{"mine": 1}]}' | tee before >~/.gemini/settings.json
	run -125 errand setup gemini
	assert_output --partial 'is not an object; nothing was changed'
	cmp before ~/.gemini/settings.json
	GEMINI_CLI_HOME=here refused 'set GEMINI_CLI_HOME to a full path' errand setup gemini
}

@test "gemini's and opencode's keep their comments, and still work" {
	local file=~/.config/opencode/opencode.json
	sed '1a\  // mine: "mcp": {},' "$file" | sed 's/"share": "disabled",/& \/* why *\//; $s/}/,}/' >"${file}c"
	rm "$file"
	round_trip opencode "${file}c"
	cmp real before
	errand setup opencode
	run -0 opencode mcp list
	assert_output --regexp 'errand.*connected'

	rm real
	sed -i '1i // mine' ~/.gemini/settings.json
	sed -i 's|"telemetry".*|& // and this|' ~/.gemini/settings.json
	round_trip gemini ~/.gemini/settings.json
	cmp real before
	assert_equal "$(grep -c // after)" 2
}

# With no CLI on the PATH, doctor does not spend its time on starting each.
quick_doctor() {
	PATH=/usr/bin:/bin "$BUILD_DIR/errand" doctor --json
}

@test "a plugin is installed, updated and removed, and doctor says when it is out of date" {
	local plugin=~/.config/opencode/plugins/errand.ts
	errand setup opencode
	cp "$plugin" installed
	assert_json_lines "$(quick_doctor)" 'map(select(.check == "setup") | [.name, .status]) == [["opencode", "ok"]]'

	echo '// from another version' >>"$plugin"
	assert_json_lines "$(quick_doctor)" 'map(select(.check == "setup")) | length == 1 and
		(.[0] | .status == "warning" and (.message | test("errand.ts is out of date.*errand setup opencode")))'
	run -0 errand setup opencode --json
	assert_json "$output" ".changed == [\"$plugin\"]"
	cmp "$plugin" installed

	errand setup opencode --remove
	refute [ -e "$plugin" ]
}

@test "a file of the person's with the plugin's name is kept, but the old manual's extension is replaced" {
	local plugin=~/.pi/agent/extensions/errand.ts
	needs pi
	mkdir "${plugin%/*}"
	echo 'export default () => {};' | tee mine >"$plugin"
	run -125 --separate-stderr errand setup pi
	assert_regex "$stderr" 'errand.ts was not written by errand; rename it; nothing was changed'
	errand setup pi --remove
	cmp mine "$plugin"

	echo 'inbox = spawn("errand", ["inbox", "--follow", "--json"]);' >"$plugin"
	errand setup pi
	grep -q -e --ack "$plugin"
}
