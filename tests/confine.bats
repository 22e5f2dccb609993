#!/usr/bin/env bats
# The confined shell, through a driver that runs its prompt there.
# shellcheck disable=SC2016,SC2028,SC2088,SC2154 # text for other programs; run sets $stderr

load helper

setup() {
	common_setup
	bwrap --unshare-all --ro-bind / / true || skip 'bubblewrap cannot run here'
	mkdir -p ~/.config/errand/drivers
	cp "$TESTS_DIR/drivers/shell.yaml" ~/.config/errand/drivers/
}

# confined [OPTION...] COMMAND: leaves what it printed as `run` does, and the notice in $notice.
confined() {
	notice=$(errand run -w --json -a shell "$@")
	run -0 jq -j '.result // ""' <<<"$notice"
}

start_repository() {
	git init -q
	git config user.name test
	git config user.email test@localhost
	echo one >file
	git add file && git commit -qm start
}

# listen ADDRESS: a server on a Unix socket. A leading @ makes it abstract.
listen() {
	spawn python3 -c 'import socket, sys, time
server = socket.socket(socket.AF_UNIX)
server.bind(sys.argv[1].replace("@", "\0"))
server.listen()
time.sleep(600)' "$1"
	await grep -qF "$1" /proc/net/unix
}

# Prints a command that says whether it can connect to that socket.
connecting() {
	echo "perl -MSocket -e 'socket S, AF_UNIX, SOCK_STREAM, 0; (\$_ = shift) =~ s/^\\@/\\0/;
		print connect(S, pack_sockaddr_un \$_) ? qq(reached\\n) : qq(blocked\\n)' $1"
}

@test "it writes in its directory and its own /tmp, which lasts, and nowhere else" {
	confined 'touch made ~/outside; echo kept >/tmp/note; mktemp'
	[[ -e made && ! -e ~/outside ]]
	assert_line --regexp '^/tmp/tmp\.'
	assert_json "$notice" '.state == "completed" and
		(.withheld | length == 1 and (.[0] | test("home/outside.*--add-dir DIR")))'
	errand resume 1 'cat /tmp/note'
	assert_json "$(errand wait --json)" '.result == "kept\n" and .withheld == []'
	confined 'cat /tmp/note'
	assert_output --partial 'No such file'
}

@test "at read, git works and only /tmp can be written, not an added directory either" {
	start_repository
	mkdir sub ../more
	echo two >file
	echo more >../more/file
	cd sub
	confined --access read --add-dir ../../more \
		'git diff; cat ../../more/file; touch /tmp/x && echo tmp; touch made ../../more/made'
	assert_output --regexp '\+two.more.tmp'
	[[ ! -e made && ! -e ../../more/made ]]
	assert_json "$notice" '.withheld[0] | endswith("--access edit grants it")'
}

@test "caches seem writable and do not change; without overlays, tools get another" {
	mkdir ~/.cache ~/.cargo
	echo old >~/.cargo/index
	confined 'cat ~/.cargo/index; echo new | tee ~/.cache/x >~/.cargo/index; cat ~/.cache/x'
	if bwrap --help | grep -q tmp-overlay; then assert_output $'old\nnew'; fi
	[[ $(<~/.cargo/index) == old && ! -e ~/.cache/x ]]

	printf '#!/bin/sh\ncase $* in *--tmp-overlay*) exit 1 ;; esac\nexec %s "$@"\n' \
		"$(command -v bwrap)" >"$TEST_DIR/bin/bwrap"
	chmod +x "$TEST_DIR/bin/bwrap"
	confined 'cat ~/.cargo/index; mkdir -p $XDG_CACHE_HOME/tool && echo made'
	assert_output $'old\nmade'
}

@test "keys, logins, the spool and what the settings name are hidden, through a link too" {
	mkdir ~/.ssh ~/.codex ~/vault ~/elsewhere
	echo SECRET | tee ~/.ssh/id ~/.codex/auth.json ~/vault/a.key ~/elsewhere/auth.json .env
	ln -s ~/.ssh/id link
	CODEX_HOME=~/elsewhere confined \
		'cat ~/.ssh/id link ~/.codex/auth.json ~/elsewhere/auth.json; ls $ERRAND_SPOOL && echo SECRET'
	refute_output --partial SECRET
	errand shutdown
	setting sandbox hide '~/vault/*.key .env'
	confined 'cat ~/vault/a.key .env ~/.codex/auth.json; rm -f .env'
	refute_output --partial SECRET
	assert_equal "$(<.env)" SECRET
}

@test "a pattern hides files in a directory whose own name looks like a pattern" {
	mkdir '[id]' && cd '[id]'
	echo SECRET >a.key
	setting sandbox hide '*.key'
	confined 'cat a.key; echo tried'
	assert_line tried
	refute_output --partial SECRET
}

@test "what is hidden in a job's directory stays so for its child, and for a worktree" {
	start_repository
	mkdir sub
	echo SECRET | tee .env sub/key
	setting sandbox hide '.env sub/key'
	confined --worktree "cat $PWD/.env $PWD/sub/key; echo tried"
	assert_line tried
	refute_output --partial SECRET
	cp "$TESTS_DIR/drivers/stub.yaml" ~/.config/errand/drivers/
	SCRIPT='errand run -w -a shell -C sub "cat ../.env key; echo tried" >said; answer done' \
		errand run -w -a stub go
	run -0 cat said
	assert_line tried
	refute_output --partial SECRET
}

@test "git's and the CLIs' files cannot be changed, moved or made" {
	start_repository
	mkdir -p .claude lib/inner real
	echo 'gitdir: x' >lib/inner/.git
	printf '[submodule "m"]\n\tpath = lib/inner\n' >.gitmodules
	ln -s real .gemini
	confined 'touch .git/hooks/x .claude/x .gemini/x; mv .git g; mv lib l; echo y >lib/inner/.git
		echo {} >.mcp.json; rm .gemini; mkdir .gemini'
	[[ -d .git && ! -e .git/hooks/x && ! -e .claude/x && ! -e real/x && ! -e .mcp.json && ! -e .gemini ]]
	assert_equal "$(<lib/inner/.git) $(<.mcp.json.refused)" 'gitdir: x {}'
	assert_json "$notice" '.withheld | any(test("protected file.*--access full"))'
}

@test "errand's own settings and drivers cannot be changed, even by a job that is given the home" {
	confined --add-dir "$TEST_DIR" 'touch ~/made ~/.config/errand/drivers/x; echo x >>$ERRAND_CONFIG'
	[[ -e ~/made && ! -e ~/.config/errand/drivers/x ]]
	run ! grep -x x "$ERRAND_CONFIG"
}

@test "jobs whose CLI has its own sandbox share placeholders, which the last removes and none minds" {
	ln -s "$TESTS_DIR/programs/stand-in" "$TEST_DIR/bin/codex"
	mkdir .pi
	errand run -a shell 'touch began; until [ -e end ]; do sleep 0.05; done'
	await test -e began
	errand run -a codex 'gate a'
	errand run -a codex 'gate b'
	await at_gate a
	await at_gate b
	touch end
	assert_json "$(errand wait --json 1)" '.withheld == []'
	open_gate a
	errand wait 2
	[[ -d .claude && ! -e .git && ! -e opencode.json ]]
	open_gate b
	errand wait 3
	errand shutdown
	assert_equal "$(ls -A)" $'.pi\nbegan\nend'
}

@test "a protected file is set aside even when the command's process group is killed" {
	spawn setsid errand confine --write "$PWD" --protect "$PWD/.pi" -- sh -c 'touch .pi; sleep 600'
	await test -e .pi
	kill -KILL -- "-${spawned[-1]}"
	await test -e .pi.refused
}

@test "in a worktree git works, and neither .git can be written" {
	start_repository
	confined --worktree "echo two >file; git diff; git log --oneline; echo x >.git; touch $PWD/.git/x
		cat \$ERRAND_SPOOL/format; git status -s"
	assert_output --regexp '\+two.*start.*Read-only.*Read-only.*No such file.* M file'
	[[ ! -e .git/x ]]
}

@test "it reaches no socket or process of the person's, with --network too, but has its own" {
	needs perl
	listen ~/socket
	listen "$PWD/socket"
	listen "@$TEST_DIR"
	run -0 sh -c "$(connecting ~/socket); $(connecting "@$TEST_DIR")"
	assert_output $'reached\nreached'
	confined "$(connecting ~/socket); $(connecting socket); $(connecting "@$TEST_DIR")
		kill -0 ${spawned[0]} 2>/dev/null || echo blocked
		perl -MIO::Socket -e '\$s = IO::Socket::INET->new(Listen => 1, LocalAddr => q(127.0.0.1));
			print q(own) if IO::Socket::INET->new(q(127.0.0.1:) . \$s->sockport)'"
	assert_output $'blocked\nblocked\nblocked\nblocked\nown'
	confined --network "$(connecting ~/socket); readlink /proc/self/ns/net"
	assert_output "blocked"$'\n'"$(readlink /proc/self/ns/net)"

	printf '6.12\n%s\n' "$(uname -r)" | sort -CV && grep -qw landlock /sys/kernel/security/lsm || return 0
	confined --network "$(connecting "@$TEST_DIR")"
	assert_output blocked
}

@test "a want of the network is reported, but not source code that mentions one" {
	confined 'echo "curl: (6) Could not resolve host: example"'
	assert_json "$notice" '.withheld ==
		["the network (curl: (6) Could not resolve host: example); --network grants it"]'
	confined "echo 'if error == \"Network is unreachable\":'"
	assert_json "$notice" '.withheld == []'
}

@test "root cannot undo it, and it starts no runner" {
	confined "grep CapEff /proc/self/status; ERRAND_SPOOL=/tmp/spool $BUILD_DIR/errand run -- true"
	assert_line --regexp '^CapEff:\s0+$'
	[[ $BUILD_DIR == /tmp/* ]] || assert_line --partial 'errand mcp'
}

@test "a command's exit status and input pass through, and what it leaves ends with it" {
	run -7 errand confine --read "$PWD" -- sh -c 'setsid sleep 600 & cat; exit 7' <<<hello
	assert_output hello
	errand run -a shell 'setsid sleep 600 & touch started; sleep 600'
	await test -e started
	errand cancel 1
	assert_ending 1 cancelled cancel
}

@test "a sandbox that cannot be made is tried again, and a command that fails is not" {
	printf '#!/bin/sh\n[ -e tried ] || set -- --ro-bind /missing /missing "$@"\n: >tried\nexec bwrap "$@"\n' >flaky
	chmod +x flaky
	run -1 errand confine --bwrap "$PWD/flaky" --write "$PWD" -- sh -c 'echo ran >>log; exit 1'
	assert_output --partial /missing
	assert_equal "$(<log)" ran
}

@test "paths with spaces and quotes stay paths" {
	mkdir "it's \$(a) \"b\""
	cd "it's \$(a) \"b\""
	confined 'touch made && echo made'
	[[ -e made ]]
}

@test "with no bubblewrap there is no shell, and run, the notice and doctor say how to get one" {
	mkdir ../few
	ln -s "$(command -v sh)" ../few
	cp "$(command -v bwrap)" . # one that the job could replace does not count
	run -0 --separate-stderr env PATH="$PWD:$TEST_DIR/few" "$BUILD_DIR/errand" run -w --json -a shell 'touch made'
	assert_regex "$stderr" 'shell will have no shell: .*install the package bubblewrap'
	assert_json "$output" '.result == "no shell" and
		.withheld == ["a shell: bwrap is not on PATH; install the package bubblewrap"]'
	assert_json_lines "$(PATH=$TEST_DIR/few "$BUILD_DIR/errand" doctor --json)" \
		'any(.check == "sandbox" and .status == "warning" and (.message | test("install the package")))'
}

@test "a launcher that may lose the confinement gets no shell, and nice does" {
	setting 'launcher far' command 'env -u NOTHING'
	setting 'launcher gentle' command nice
	confined --via far 'touch made'
	assert_json "$notice" '.withheld[0] | test("through the launcher env")'
	confined --via gentle 'touch made ~/outside'
	[[ -e made && ! -e ~/outside ]]
}

@test "a job that an agent starts does not inherit its driver's variables" {
	GIVEN=person confined --access full 'echo "$GIVEN"; errand run -w -- printenv GIVEN DIRECTORIES'
	assert_line --index 0 'by job 1'
	assert_line --index 1 person
}

@test "an option that a driver has no rule for is refused" {
	refused 'no rule for --effort' errand run -a shell --effort high true
	refused "claude has no effort 'extreme'" errand run -a claude --effort extreme hello
}
