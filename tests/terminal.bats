#!/usr/bin/env bats
# What a person sees, in a real terminal: tables, top and panes.
# shellcheck disable=SC2016 # text that looks like code is for a job, or must stay text
# shellcheck disable=SC2030,SC2031 # each test has its own variables
load helper
load screen

HOSTILE=$'a\e]0;title\a\e[2J\e[35mb\r\b\xc2\x9b\xe2\x80\xaec'

# on_terminal CMD: what it writes to one, with plain newlines.
on_terminal() {
	needs script
	TERM=xterm script -qec "stty cols 80 rows 24; $1" /dev/null </dev/null | sed 's/\r$//'
}

# Stdin has no control character, but for errand's own colours.
is_harmless() {
	not grep -P '[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202e}]' < <(sed -E 's/\x1b\[(|1|2|3[123])m//g')
}

panes_are() {
	[[ $(term list-panes -F '#{pane_id}#{?pane_active,*,}' | xargs) == "$1" ]]
}

enter_tmux() {
	open_screen true
	TMUX=$(term display-message -p '#{socket_path},#{pid},0')
	export TMUX TMUX_PANE=%0
}

@test "a table fits the terminal, aligns wide characters and has relative times" {
	errand run -w --owner 日本語 -- true
	errand run -w --owner abcdef -- true
	NO_COLOR=1 run on_terminal 'errand jobs -A'
	assert_line --regexp '^ 1  日本語  completed .* [0-9]+[sm] ago '
	assert_line --regexp '^ 2  abcdef  completed '

	errand run -w --label "$(printf '語%.0s' {1..90})" -- true
	NO_COLOR=1 run on_terminal 'errand jobs -A'
	assert_line --regexp '語\.\.\.$'
	(($(wc -L <<<"$output") <= 80))
	assert_equal "$(errand jobs | grep -o 語 | wc -l)" 90

	errand run --name a-name-that-is-long --owner an-owner-that-is-long -- no-such-program
	errand run --intent 'an intent that is long' -- sh -c 'errand progress --stage long-stage; gate end'
	await at_gate end
	await_settled 4
	for command in 'jobs -A' 'history --owner an-owner-that-is-long' history agents; do
		NO_COLOR=1 run on_terminal "errand $command"
		(($(wc -L <<<"$output") <= 80)) || fail "$output"
	done
}

@test "colour is only for a terminal that wants it" {
	errand run -w -- true
	for command in jobs 'show 1' history; do
		[[ $(on_terminal "errand $command") == *$'\e[32mcompleted\e[m'* ]]
		[[ $(on_terminal "NO_COLOR=1 errand $command") != *$'\e'* ]]
		[[ $(on_terminal "TERM=dumb errand $command") != *$'\e'* ]]
		[[ $(on_terminal "errand $command | cat") != *$'\e'* ]]
	done
}

@test "a slip gets a suggestion" {
	refused "did you mean 'events'" errand evnets
	refused "did you mean '--follow'" errand logs --folow 1
	refused "did you mean 'codex'" errand run -a codx hello
	refused "did you mean 'slurm'" errand run --via slrum -- true
}

@test "no control sequence of a job's reaches the terminal" {
	export ERRAND_OWNER=$HOSTILE HOSTILE
	codex_runs cat
	errand run --label "$HOSTILE" --intent "$HOSTILE" --pool "${HOSTILE//$'\r'/}" -- \
		sh -c 'errand progress --stage "$HOSTILE"; echo "$HOSTILE"; gate end'
	errand run -a codex --notify 'echo "$HOSTILE" >&2; false' "$HOSTILE"
	errand run -- "$HOSTILE"
	await at_gate end
	await job_is 2 '.delivery.last_error != null'
	await_settled 3
	for command in 'jobs -A' history 'show 1' 'show 2' 'show 3' 'logs 2' 'events -A' \
		'owner list' 'owner show' limit; do
		on_terminal "errand $command" >seen
		grep -q 'a]0;tit' seen || fail "$command: $(cat -v seen)"
		is_harmless <seen
	done

	open_screen 'read -r _; errand top'
	term pipe-pane -t %0 "cat >'$PWD/drawn'"
	press Enter
	await_screen '^a]0;titleb?c$|^c$'
	press j
	await_screen 'job 2 completed'
	press Tab Tab
	await_screen 'record of job 2'
	press q
	await_screen 'status 0'
	await grep -q 'status 0' drawn
	not grep -aP '\x1b\]|\x07|\[35m|\x{9b}|\x{202e}' drawn
}

@test "top shows every owner's jobs as a live tree, at any size" {
	open_screen 'errand top'
	await_screen 'No jobs yet'
	replays claude tool
	errand run --label 親の仕事 -- sh -c 'seq 100; errand progress --stage linking --percent 40
		errand run --label child -- gate end >/dev/null; gate end'
	await at_gate end 2
	errand run --owner other -a claude greet
	await_screen '^ 3  other +completed .*\$0\.0022  pending +greet'
	await_screen '^ 1 +running +[0-9]+s +親の仕事 +40%, lin'
	await_screen '^ 2 +running .* `- child$'
	await_screen '^-- output of job 1 \(40%, linking\): 親の仕事 -+$'
	await_screen '^100$'

	term resize-window -x 130 -y 10
	await_screen '^ 1 +running +[0-9]+s +[0-9]+s +親の仕事 +40%, linking$'
	await eval 'captured | sed -n 10p | grep "q quit"'
	term resize-window -x 2 -y 2
	await_screen '^j/$'
	term resize-window -x 80 -y 24

	press Enter g
	await_screen '^22$'
	press q Down Down
	await_screen '^> Bash .*echo hello'
	press Tab Tab
	await_screen '^owner +other$'
	press q
	await_screen 'status 0'
	assert_job 3 '.delivery.state == "pending"'
}

@test "top asks before it cancels, and goes on while the job dies" {
	setting watchdog grace 1m
	errand run --owner other -- sh -c 'trap "" TERM; gate end'
	await at_gate end
	open_screen 'errand top'
	await_screen ' running '
	press c
	await_screen '^Cancel job 1'
	press n
	await_screen 'q quit'
	assert_equal "$(errand events -A | grep -c ' stop ')" 0
	press c y
	await_screen 'stopping'
	press Tab
	await_screen 'stderr of job 1'
	open_gate end
	await_screen '^ 1  other +cancelled .* pending'
	press c
	await_screen 'already settled'
}

@test "top steers a job with just what was typed" {
	errand run -w -p first -- cat
	open_screen 'errand top'
	await_screen '^first$'
	press s dropped Escape
	await_screen 'q quit'
	press s
	press -l -- '--é $(q) 語語'
	press BSpace Enter
	await_screen '^--é \$\(q\) 語$'
	await_settled 1
	assert_job 1 '.turn == 2'
	assert_equal "$(errand result 1)" '--é $(q) 語'
}

@test "top and --tmux are refused where they cannot work" {
	refused 'only draws on a terminal' errand top
	refused 'only inside tmux' errand run --tmux -- true
	TMUX=x TMUX_PANE='%1;' refused 'only inside tmux' errand run --tmux -- true
	assert_equal "$(errand jobs --all)" ''
	open_screen 'TERM=dumb errand top'
	await_screen "cannot draw on a terminal of type 'dumb'"
}

@test "--tmux shows each turn in a pane that leaves the focus alone and closes itself" {
	enter_tmux
	term set-option -g remain-on-exit on
	export ERRAND_SPOOL=$TEST_DIR/'spool #(touch ran) $(touch ran);'
	errand run --tmux --owner other --label '#(touch ran);' -p one -- \
		sh -c 'read -r word; echo "got $word"; gate "$word"'
	await panes_are '%0* %1'
	await_screen '^got one$' %1
	assert_equal "$(term display-message -p -t %1 '#{pane_title}')" 'errand 1'
	term resize-window -x 40 -y 30
	await_screen '^got one$' %1
	open_gate one
	await panes_are '%0*'

	errand resume --owner other 1 two
	await panes_are '%0* %2'
	await_screen '^got two$' %2
	not shows 'got one' %2
	errand shutdown
	await panes_are '%0*'
	assert_equal "$(find "$TEST_DIR" -name ran)" ''
}

@test "a pane that cannot be opened does not fail the job" {
	enter_tmux
	TMUX_PANE=%99 errand run --tmux -- gate end echo fine
	await grep -q '%99' "$ERRAND_SPOOL/log"
	open_gate end
	run -0 --separate-stderr errand wait 1
	assert_output fine
}
