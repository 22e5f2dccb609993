#!/usr/bin/env bats
# errand complete, and each script in its own shell.
# shellcheck disable=SC2016 # text that looks like code is for a job, or must stay text
load helper
load screen

COMPLETIONS=$TESTS_DIR/../completions

# offers EXPECTED WORD...
offers() {
	assert_equal "$(errand complete -- "${@:2}" 2>&1 | cut -f 1 | paste -sd ' ')" "$1"
}

make_candidates() {
	errand run -w --name build --pool gpu -- true
	errand run -w --owner 'x:$(touch ran) y' -- true
	mkdir -p .errand/agents folder
	echo 'You review.' >.errand/agents/reviewer.md
	touch form.json
	printf '#!/bin/sh\n' >"$TEST_DIR/bin/zebra-tool"
	chmod +x "$TEST_DIR/bin/zebra-tool"
}

# Keys sent before the prompt shows would go to the terminal, not to the shell's line editor.
at_prompt() {
	[[ $'\n'$(captured) == *$'\n'ready ]]
}

# completes TYPED WORDS: after a Tab, the shell reads the line as these words, between bars.
completes() {
	await at_prompt || fail "$(captured)"
	press -l "errand $1"
	press Tab C-a
	press -l 'note '
	press Enter
	await test -s noted || fail "$(captured)"
	assert_equal "$(sed 's,/$,,' noted)" "errand|$2"
	rm noted
}

# try_shell CMD: CMD starts it, with a prompt of "ready".
try_shell() {
	make_candidates
	printf '#!/bin/sh\nIFS="|"; echo "$*" >noting; mv noting noted\n' >"$TEST_DIR/bin/note"
	chmod +x "$TEST_DIR/bin/note"
	open_screen "$1"
	completes 'redel' 'redeliver'
	completes 'wait --tim' 'wait|--timeout'
	completes 'show bu' 'show|build'
	completes 'run -wa rev' 'run|-wa|reviewer'
	completes 'run --pool=g' 'run|--pool=gpu'
	completes 'run --after 1,b' 'run|--after|1,build'
	completes 'jobs --owner x:' 'jobs|--owner|x:$(touch ran) y'
	completes 'run --schema=for' 'run|--schema=form.json'
	completes 'run -C fo' 'run|-C|folder'
	completes 'run -w zebra-t' 'run|-w|zebra-tool'
	completes 'run -- cat for' 'run|--|cat|form.json'
	[[ ! -e ran ]]
}

@test "candidates follow from the place in the line" {
	make_candidates
	setting 'pool disk' limit 1
	setting 'launcher gentle' command nice
	offers 'words 1 build' wait 1 ''
	offers 'words 1 2 build' -A cancel ''
	offers 'words 2' --owner 'x:$(touch ran) y' logs ''
	offers 'words' steer 1 ''
	offers 'words disk gpu' limit ''
	offers 'words gentle slurm' run --via ''
	offers 'words read edit full' run --access ''
	offers 'words claude codex copilot' run --driver c
	offers 'words open' owner o
	offers 'words redeliver' help red
	offers 'program 1' run --label --pool ''
	offers 'program 2' run ls --po
	offers 'words --pool' run -a codex prompt --po
	assert_equal "$(errand complete -- show 1)" $'words\n1\tcompleted: true'
}

@test "groups complete where several jobs may go, and drivers after limit" {
	errand run -w --group night -- true
	offers 'words 1 @night' retry ''
	offers 'words 1,@night' run --after 1,@
	offers 'words 1' show ''
	offers 'words driver:claude' limit driver:cl
	offers words run --pool driver:
}

@test "completing makes no spool, starts no runner and never complains" {
	offers words wait ''
	[[ ! -e $ERRAND_SPOOL ]]
	errand run -w -- true
	errand run -w -- true
	await no_errand_runs
	rm "$ERRAND_SPOOL/rest"
	echo nonsense >>"$ERRAND_SPOOL/done/1"
	offers 'words 2' wait ''
	[[ ! -L $ERRAND_SPOOL/rest ]]
	no_errand_runs
	echo nonsense >"$ERRAND_CONFIG"
	offers words run --pool ''
	offers '' nonsense ''
}

@test "bash completes" {
	echo "PS1='ready '; . '$COMPLETIONS/bash/errand'" >"$HOME/rc"
	try_shell 'bash --rcfile ~/rc'
}

@test "zsh completes" {
	needs zsh
	cat >"$HOME/.zshrc" <<-EOF
		PS1='ready ' fpath=('$COMPLETIONS/zsh' \$fpath)
		bindkey -e
		autoload compinit && compinit -u -D
	EOF
	try_shell 'zsh -d'
}

@test "fish completes" {
	needs fish
	cat >"$HOME/rc" <<-EOF
		function fish_prompt; echo 'ready '; end
		set fish_autosuggestion_enabled 0
		source '$COMPLETIONS/fish/errand.fish'
	EOF
	try_shell 'fish --no-config --init-command "source ~/rc"'
}
