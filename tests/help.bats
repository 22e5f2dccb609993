#!/usr/bin/env bats
# The layout of --help. manual.bats checks that it agrees with the manual.
load helper

all_commands() {
	errand --help | awk '/^  [a-z]/ { print $1 }'
}

@test "commands are listed by task, with those for parents last" {
	run -0 errand --help
	assert_output --regexp $'Start jobs[^\n]*:\n  run .*See what[^\n]*:\n  jobs .*For parent[^\n]*:\n  setup '
	assert_equal "$(grep ':$' <<<"$output" | tail -n 1)" 'For parent agents and scripts:'
}

@test "--help lists every command that the shell completes" {
	assert_equal "$(all_commands | sort)" "$(errand complete -- '' | sed 1d | cut -f 1 | sort)"
}

@test "run's options come under headings, with their defaults" {
	run -0 errand run --help
	assert_output --regexp 'What to run:.*--agent.*Access:.*--access.*\(default: edit\).*Limits:.*--timeout'
	assert_output --regexp 'Common options:.*--owner'
}

@test "every command has an example, which uses only options that it has" {
	local command help example option
	for command in $(all_commands); do
		help=$(errand "$command" --help)
		example=$(sed -n "s/^  \\$ .*errand $command\\b\\([^|]*\\).*/ \\1/p" <<<"$help")
		[[ $example ]] || fail "no example for $command"
		while read -r option; do
			grep -Eq -e "^ +(-., )?${option}[ ,]" <<<"$help" || fail "$command has no $option"
		done < <(grep -Eo -e ' --?[a-zA-Z][a-z-]*' <<<"$example")
	done
}

@test "no line of help is wider than 80 columns" {
	local command
	for command in '' $(all_commands); do
		assert_equal "$(errand ${command:+"$command"} --help | awk 'length > 80')" ''
	done
}

@test "the words of other tools point to errand's own" {
	local word
	for word in ls list ps; do
		refused "did you mean 'jobs'" errand "$word"
	done
	refused "did you mean 'cancel'" errand kill 1
	refused "did you mean 'cancel'" errand help kill
	[[ ! -e $ERRAND_SPOOL ]]
}
