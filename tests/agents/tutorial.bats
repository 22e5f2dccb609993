#!/usr/bin/env bats
# Runs the examples of errand-tutorial(7) with the real CLIs. It runs inside with-agent-env.
# shellcheck disable=SC2016 # quoted scripts

load parents
load ../examples

# Makes the tutorial's shop, and enters it.
enter_shop() {
	needs claude
	needs codex
	git config --global user.name test
	git config --global user.email test@example.invalid
	mkdir src
	echo 'round() { echo $((($1 + 5) / 10)); }' >src/price.sh
	echo 'total() { echo $(($1 + $2)); }' >src/cart.sh
	echo 'tax() { echo $(($1 / 5)); }' >src/tax.sh
	printf '%s\n\t%s\n' test: '. ./src/price.sh && test `round 15` = 2' \
		lint: '@! grep -n FIXME src/*' >Makefile
	git add .
	git commit -qm 'Open the shop'
}

# read_section HEADING: puts that section's examples in $session.
read_section() {
	session=$(examples_under errand-tutorial.7 "$1")
	assert_regex "$session" '^\$ '
	refute_regex "$session" jq
}

# on_prompt WORDS KEYWORD: adds a keyword to the prompt that has those words, to tell the mock model
# what to do. The examples are otherwise run as they are printed.
on_prompt() {
	[[ $session == *"$1"* ]] || fail "the tutorial has no prompt with: $1"
	session=${session/"$1"/"$1 $2"}
}

# Times and costs vary, and the widths of columns with them.
without_figures() {
	tr -d '\r' | sed -E 's/\$[0-9.]+/COST/g; s/([0-9.]+(ms|s|m))+\b/TIME/g; s/ +/ /g'
}

# The tutorial shows `jobs` on a narrow terminal, where the figures decide which columns fit. So this
# runs it on a wide one, and lets it have further columns between those of the tutorial. A detail
# that the tutorial has under its row is then at the end of that row.
table_is() {
	local actual pattern
	actual=$(NO_COLOR=1 COLUMNS=200 script -qec "$1" /dev/null </dev/null | without_figures)
	pattern=$(without_figures <<<"${2//$'\n    '/ }" | sed 's/ / */g; s/$/*/')
	# shellcheck disable=SC2053 # a pattern
	[[ $actual == $pattern ]] || fail "expected:"$'\n'"$2"$'\n'"actual:"$'\n'"$actual"
}

output_matches() {
	if [[ $1 == 'errand jobs'* ]]; then table_is "$@"; else output_is "$@"; fi
}

show_transcripts() {
	local id
	for id in $(errand jobs -A --all --json | jq -r .id); do
		echo "--- job $id"
		errand logs -A "$id"
	done
}

replay() {
	replay_session output_matches <<<"$session" || { show_transcripts && false; }
}

# was_told PATH TEXT: a request to the API at that path ended with a message that has the text.
was_told() {
	[[ $(jq -s --arg path "$1" --arg text "$2" \
		'any((.path | endswith($path)) and any(.tail[][1]; contains($text)))' "$MOCK_LOG") == true ]]
}

assert_nothing_left_over() {
	assert_equal "$(git status -s)" ''
	assert_equal "$(git worktree list | wc -l)" 1
	assert_equal "$(git branch | wc -l)" 1
}

@test "every section with examples is run here" {
	local heading
	while read -r _ heading; do
		[[ -z $(examples_under errand-tutorial.7 "$heading") ]] ||
			grep -Eq "read_section .$heading.\$" "$BATS_TEST_FILENAME" || fail "not run: $heading"
	done < <(grep '^\.Sh' "$TOP/man/errand-tutorial.7")
}

@test "a first job" {
	enter_shop
	read_section 'A FIRST JOB'
	on_prompt 'prices rounded?' MOCK:plain
	on_prompt 'cover that?' MOCK:plain
	on_prompt 'NEWS file.' "MOCK:call=Write <<{\"file_path\": \"$PWD/NEWS\", \"content\": \"Open\"}>>"
	replay
	assert_equal "$(errand result 1)" 'pong 2'
	assert_equal "$(<NEWS)" Open
}

@test "a fan-out" {
	enter_shop
	sed -i 's/+ 5/+ 0/' src/price.sh
	git commit -qam 'Round down'
	run ! make test
	read_section 'A FAN-OUT'
	on_prompt 'nearest cent.' 'MOCK:sh <<sed -i "s/+ 0/+ 5/" src/price.sh>>'
	on_prompt 'in NEWS.' 'MOCK:sh <<echo Rounding | tee NEWS>>'
	replay
	make test
	assert_equal "$(git show HEAD:NEWS)" Rounding
	assert_nothing_left_over
}

@test "a pipeline" {
	enter_shop
	read_section 'A PIPELINE'
	on_prompt 'this plan.' 'MOCK:sh <<echo "discount() { :; } # FIXME" | tee -a src/cart.sh>>'
	on_prompt 'linter said.' 'MOCK:sh <<git diff>>'
	on_prompt 'Address this:' 'MOCK:sh <<sed -i "s/ . FIXME//" src/cart.sh>>'
	replay
	assert_ending lint failed exit
	assert was_told /responses "$(errand result plan)"
	assert was_told /messages 'src/cart.sh:2:discount'
	assert was_told /messages '+discount()'
	assert was_told /responses "$(errand result review)"
	make lint
	assert_regex "$(git show HEAD:src/cart.sh)" discount
}

@test "a night's batch" {
	enter_shop
	read_section "A NIGHT'S BATCH"
	on_prompt 'function in {}.' \
		'MOCK:sh <<case {} in *price*) echo unset -f round;; *) echo "# Sums.";; esac | tee -a {}>>'
	on_prompt 'only comments.' 'MOCK:sh <<sed -i "s/unset.*/# Rounds./" src/price.sh>>'
	replay
	assert_equal "$(wc -l <~/answers.txt)" 3
	assert_equal "$(git grep -l '^#' HEAD | wc -l)" 3
	make test
	assert_nothing_left_over
}

@test "a parent agent" {
	enter_shop
	read_section 'A PARENT AGENT'
	on_prompt 'review src/tax.sh.' "$(call_run codex)"
	replay
	assert_job 1 '.agent == "codex" and (.owner | startswith("claude:")) and
		.delivery.state == "delivered"'
	assert was_told /messages "$(errand result -A 1)"
	run ! grep errand ~/.claude/settings.json
}
