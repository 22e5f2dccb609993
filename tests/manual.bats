#!/usr/bin/env bats
# --help, the manual and the completions agree with the table of commands, and the examples work.

load helper
load examples
load screen
load worktree

helped_commands() {
	errand --help | awk '/^  [a-z]/ { print $1 }' | sort
}

# options_in FILE: those that begin its lines, as "COMMAND -x" and "COMMAND --name".
options_in() {
	awk '/^command / { command = $2 }
		/^ *-[-A-Za-z0-9]/ {
			if (sub(/,$/, "", $1)) print command, $2
			print command, $1
		}' "$1" | sort
}

# documented_options MACROS: the same for the lines of errand(1) that begin with one of these macros.
# The options that many commands share are listed under the command "common".
documented_options() {
	awk -v macros="^[.]($1) " '/^\.Sh/ { within = /COMMANDS|OPTIONS/; command = /RUN/ ? "run" : "common" }
		within && /^\.It Ic/ { command = $3 }
		within && $0 ~ macros {
			sub(/^\./, ". ")
			for (i = 2; i < NF; i++)
				if (($i == "Fl" || $i == "|" && $(i - 2) == "Fl") &&
				    $(i + 1) ~ /^(-[a-z-]+|[A-Za-z0-9])$/)
					print command, "-" $(i + 1)
		}' "$TOP/man/errand.1" | sort -u
}

@test "--help, the manual and the completions have every command of the table, and no other" {
	local table
	table=$(sed -n 's/^\t&\(.*\)_command,$/\1/p' "$TOP/src/cmd/table.c" | grep -vxE 'complete|confine|worktree_setup' | sort)
	assert_equal "$(helped_commands)" "$table"
	assert_equal "$(errand complete -- '' | tail -n +2 | cut -f 1 | sort)" "$table"
	assert_equal "$(sed -n '/^\.Sh COMMANDS/,/^\.Sh/p' "$TOP/man/errand.1" |
		awk '/^\.It Ic/ { print $3 }' | sort -u)" "$table"
}

@test "they agree on each command's options" {
	local command common
	documented_options It >documented
	for command in $(helped_commands); do
		echo "command $command" | tee -a help >>completion
		errand "$command" --help >>help
		errand complete -- "$command" - >>completion
	done
	options_in help >helped
	diff <(grep -e ' --' helped) <(options_in completion)

	common=" ($(sed -n 's/^common //p' documented | paste -sd '|'))\$"
	assert_equal "$(documented_options 'It|Fl' | comm -13 - helped | grep -Ev "$common")" ''
	assert_equal "$(comm -13 helped documented | grep -v ^common)" ''
	diff <(grep -Eo "$common" helped | sort -u) <(sed -n 's/^common//p' documented)
}

@test "the README's sessions are true" {
	codex_runs 'echo fixed | tee login'
	replays claude plain
	enter_repository
	echo 'test: ; true' >Makefile
	git add Makefile
	git commit -qm 'Add a test'
	sed -n '/^    \$ /,/^$/s/^    //p' "$TOP/README" | replay_session
	assert_job 2 '.check.status == "passed"'
	assert_equal "$(<login)" fixed
}

@test "the README lists every page of the manual, and no other" {
	diff <(sed -En 's/^    (errand[a-z-]*)\(([1-8])\) .*/\1.\2/p' "$TOP/README" | sort) \
		<(cd "$TOP/man" && printf '%s\n' *.[1-8] | sort)
}

@test "the manual has the oldest release of each CLI" {
	local driver release count=0
	while IFS=: read -r driver _ release; do
		driver=${driver##*/}
		grep -qF "${driver%.yaml}$release" "$TOP/man/errand.1" || fail "not in errand(1): $driver$release"
		((++count))
	done < <(grep '^oldest:' "$TOP"/src/agent/cli/*.yaml)
	((count > 0))
}

# packages_for [ARGUMENT...]: what bootstrap installs on a machine that has nothing.
packages_for() {
	local program
	cp "$TOP/bootstrap" .
	for program in autoreconf dpkg-query make; do
		ln -sf /bin/true "$TEST_DIR/bin/$program"
	done
	printf '#!/bin/sh\nexec "$@"\n' >"$TEST_DIR/bin/sudo"
	printf '#!/bin/sh\necho "$@"\n' >"$TEST_DIR/bin/apt-get"
	printf '#!/bin/sh\necho "$@" >configured\n' >configure
	chmod +x "$TEST_DIR"/bin/{sudo,apt-get} configure
	./bootstrap "$@" | tr ' ' '\n'
}

@test "bootstrap --minimal leaves out what only the tests need" {
	run -0 packages_for --prefix=/opt --minimal CFLAGS=-O0
	assert_line gcc
	assert_line bubblewrap
	assert_line git
	refute_line --regexp '^(bats|fish|zsh|vim|neovim|emacs-nox|jq)$'
	assert_equal "$(<configured)" '--quiet --prefix=/opt CFLAGS=-O0'
	run -0 packages_for
	assert_line gcc
	assert_line bats
	assert_line fish
}

@test "the manual's sessions are true" {
	local page number sessions=0
	codex_runs cat
	replays claude plain
	for page in "$TOP"/man/*.[1-8]; do
		# agents/tutorial.bats runs the tutorial, and the page on speed shows the benchmark.
		[[ $page != */errand-@(tutorial|speed).7 ]] || continue
		for number in $(seq "$(grep -c '^\.Bd -literal' "$page")"); do
			example "${page##*/}" "$number" >session
			[[ $(<session) == '$ '* ]] || continue
			ERRAND_SPOOL=$TEST_DIR/spool$((++sessions)) replay_session <session
		done
	done
	((sessions >= 2))
}

@test "the example of settings is in force" {
	example errand-config.5 1 >"$ERRAND_CONFIG"
	assert_equal "$(errand limit global) $(errand limit gpu)" '8 1'
	assert_equal "$(errand run -w --via gentle -- nice)" 19
}

@test "the example of a definition is an agent" {
	mkdir -p .errand/agents
	example errand-agent.5 1 >.errand/agents/any.md
	codex_runs 'echo reviewed'
	assert_json "$(errand agents --json | grep reviewer)" \
		'.access == "read" and .description == "Use when: a change needs a second look"'
	replays claude plain
	errand run -w -a reviewer --driver claude look
	assert_job 1 '.agent == "reviewer" and .access == "read" and .state == "completed"'
}

@test "the example of a driver drives its CLI" {
	mkdir -p "$HOME/.config/errand/drivers"
	example errand-driver.5 3 >events
	example errand-driver.5 4 >"$HOME/.config/errand/drivers/scribe.yaml"
	printf '#!/bin/sh\necho "$*" >arguments; cat events\n' >"$TEST_DIR/bin/scribe"
	chmod +x "$TEST_DIR/bin/scribe"
	assert_equal "$(errand run -w -a scribe --access read look)" 'It leaks.'
	assert_job 1 '.session_id == "c7" and .progress.tokens == 150 and .progress.tool_calls == 1'
	errand resume -w 1 again
	assert_regex "$(<arguments)" '--continue=c7'
	refused 'scribe writes anywhere' errand run -a scribe look
}
