# The spool and the settings file: where they are, who may read them, and what damage does.
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr
load helper

teardown() {
	[[ -z ${disk_holder-} ]] || errand shutdown || true
	chmod -R u+w "$TEST_DIR"
	common_teardown
}

snapshot() {
	find "$1" -printf '%p %m %s %T@\n' | sort
}

record() {
	find "$ERRAND_SPOOL"/{live,unread,done} -name "$1"
}

# Root is bound by file modes once it has given up the capabilities that override them.
unprivileged() {
	if ((EUID == 0)); then
		setpriv --bounding-set=-dac_override,-dac_read_search --inh-caps=-all "$@"
	else
		"$@"
	fi
}

@test "the spool is ERRAND_SPOOL, else under XDG_STATE_HOME, else under HOME" {
	unset ERRAND_SPOOL
	local ask='errand run -w -- printenv ERRAND_SPOOL && errand shutdown >/dev/null 2>&1'
	run -0 sh -c "$ask"
	assert_output "$HOME/.local/state/errand"
	run -0 env XDG_STATE_HOME="$PWD/state" sh -c "$ask"
	assert_output "$PWD/state/errand"
	run -0 env XDG_STATE_HOME="$PWD/state" ERRAND_SPOOL='a relative one' sh -c "$ask"
	assert_output "$PWD/a relative one"
}

@test "the spool is private, whatever the umask" {
	umask 0
	errand run -w -p prompt -- sh -c 'cat; echo err >&2'
	errand limit 3
	errand run -- gate never
	await at_gate never
	run -0 find "$ERRAND_SPOOL" -ignore_readdir_race -type d ! -perm 700 -o ! -type d ! -type l ! -perm 600
	assert_output ''
}

@test "a record is text that grep can read" {
	errand run -w --label 'find me' -- true
	run -0 grep -c 'label=find me' "$(record 1)"
	assert_equal "$(<"$ERRAND_SPOOL/format")" 'errand spool 2'
}

@test "another user's spool is refused untouched" {
	mkdir "$ERRAND_SPOOL"
	chown $((EUID + 1)) "$ERRAND_SPOOL" 2>/dev/null || skip 'cannot give a directory away'
	refused 'another user.*; ' errand run -- true
	refused 'another user.*; ' errand jobs
	assert_equal "$(ls -A "$ERRAND_SPOOL")" ''
	chown "$EUID" "$ERRAND_SPOOL"
}

@test "a newer format is refused untouched" {
	errand run -w -- true
	errand shutdown
	await no_errand_runs
	echo 'errand spool 999' >"$ERRAND_SPOOL/format"
	local before
	before=$(snapshot "$ERRAND_SPOOL")
	refused 'newer.*; ' errand run -- true
	refused 'newer.*; ' errand jobs
	refused 'newer.*; ' errand gc --older-than 0
	assert_equal "$(snapshot "$ERRAND_SPOOL")" "$before"
}

@test "a file, or a directory of other things, is not made into a spool" {
	touch notes
	ERRAND_SPOOL=$PWD refused 'not a spool.*; ' errand run -- true
	ERRAND_SPOOL=$PWD/notes refused 'notes.*; ' errand run -- true
	assert_equal "$(ls -A)" notes
}

@test "an unwritable spool refuses work, and can still be read" {
	errand run -w -- echo kept
	errand shutdown
	await no_errand_runs
	chmod -R a-w "$ERRAND_SPOOL"
	refused 'Permission denied.*; ' unprivileged errand run -- true
	run -0 unprivileged errand result 1
	assert_output kept
	chmod -R u+w "$ERRAND_SPOOL"
	assert_json_lines "$(errand jobs --all --json)" 'length == 1'
}

@test "a spool that cannot be made is refused" {
	mkdir -m 500 sealed
	ERRAND_SPOOL=$PWD/sealed/spool refused 'Permission denied.*; ' unprivileged errand run -- true
}

@test "a torn last line is ignored, and the next writer cuts it off" {
	errand run -- gate go echo whole
	await at_gate go
	printf '1700000000000\tsettled\tstate=fai' >>"$(record 1)"
	assert_ending 1 running
	open_gate go
	run -0 --separate-stderr errand wait 1
	assert_output whole
	run -1 grep state=fai "$(record 1)"
}

@test "a damaged record is reported, and affects no other job" {
	errand run -- echo one
	errand run -- echo two
	await_settled 1
	await_settled 2
	errand shutdown
	echo 'not a line of a record' >>"$(record 1)"
	refused 'damaged.*; ' errand show 1
	run --separate-stderr errand jobs --json
	assert_json_lines "$output" 'map(.id) == ["2"]'
	assert_regex "$stderr" damaged
	run --separate-stderr errand wait
	assert_output two
	run -0 --separate-stderr errand run -w -- echo three
	assert_output three
	errand rm 1
	run -0 errand jobs
	refute_output --partial damaged
}

@test "a damaged record in the queue holds up no other" {
	errand limit 1
	errand run -- gate go
	errand run -- true
	errand run -- touch ran
	echo 'not a line of a record' >>"$(record 2)"
	open_gate go
	await test -e ran
	refused damaged errand wait 2
}

@test "an id is not used again after rm or gc" {
	errand run -w -- true
	errand rm 1
	assert_equal "$(errand run -- true)" 2
	errand wait
	errand gc --older-than 0
	errand shutdown
	assert_equal "$(errand run -- true)" 3
}

@test "a job of a group settles when it is retried after its parent was removed" {
	errand run -w -- errand run --group g --halt -- false
	run -1 errand wait -A 2
	errand rm 1
	errand retry -A 2
	await_state 2 failed
	assert_job 2 '.turn == 2'
}

@test "gc keeps the groups of a long idle owner whose job is being waited for" {
	errand run --owner patient --group g -- gate go true
	spawn errand wait --owner patient 1
	await has_open $! '*/bells/*'
	touch -d '40 days ago' "$ERRAND_SPOOL"/owners/patient{/history,}
	errand gc
	assert_json_lines "$(errand jobs --owner patient --json @g)" 'map(.id) == ["1"]'
}

@test "submitters that race to make a spool get distinct ids, and each job runs once" {
	seq 24 | xargs -P 12 -I N errand run -- sh -c 'echo N >>ran' >ids
	errand wait
	assert_equal "$(sort -n ids)" "$(seq 24)"
	assert_equal "$(sort -n ran)" "$(seq 24)"
}

@test "an id is printed only after its record is synced" {
	strace -o /dev/null true || skip 'cannot trace'
	setting spool sync yes
	errand run -- gate runner-stays
	ASAN_OPTIONS=detect_leaks=0 strace -y -o trace -e trace=write,fsync,fdatasync \
		errand run -- true >id
	run -0 sed '/^write(1</q' trace
	assert_line --regexp '^f(data)?sync\(.*/live/2>'
	assert_line --regexp '^f(data)?sync\(.*/live>'
	errand wait 2
}

@test "the saved environment is never printed" {
	API_KEY=hush-hush errand run -- no-such-program
	await_settled 1
	grep -q hush-hush "$(record 1)"
	run sh -c 'for form in "" --json; do
		for command in "show 1" jobs status "logs 1" "result 1" "wait 1" history events; do
			errand $command $form
		done
	done'
	assert_output --partial no-such-program
	refute_output --partial hush-hush
	run -0 grep -rl hush-hush "$ERRAND_SPOOL"
	assert_output "$(record 1)"
}

@test "the saved environment is erased in time, though the result still waits" {
	API_KEY=hush-hush errand run -- echo waiting
	await_settled 1
	setting spool keep 1ms
	errand gc
	run -1 grep -r hush-hush "$ERRAND_SPOOL"
	run -0 --separate-stderr errand wait 1
	assert_output waiting
}

@test "deleting the spool leaves no process behind" {
	errand run -- gate go
	await at_gate go
	local pid pids
	pids=$(errand_pids)
	await rm -rf "$ERRAND_SPOOL"
	open_gate go
	for pid in $pids; do await dead "$pid"; done
	run -0 errand run -w -- echo anew
	assert_output anew
}

@test "settings are found under XDG_CONFIG_HOME, else under HOME" {
	unset ERRAND_CONFIG
	mkdir -p xdg/errand "$HOME/.config/errand"
	echo '[limits] global = 41' >xdg/errand/config
	echo '[limits] global = 42' >"$HOME/.config/errand/config"
	run -0 env XDG_CONFIG_HOME="$PWD/xdg" errand limit
	assert_output --partial 41
	run -0 errand limit
	assert_output --partial 42
}

@test "settings saved on Windows are read" {
	cp "$TESTS_DIR/inputs/config/windows.ini" "$ERRAND_CONFIG"
	errand run -w -- errand run -w -- true
	run -125 errand run -w -- errand run -w -- errand run -w -- true
	assert_output --partial depth
}

@test "indented settings and long lines are read" {
	for name in indented long-lines; do
		cp "$TESTS_DIR/inputs/config/$name.ini" "$ERRAND_CONFIG"
		run -0 errand run -w -- echo fine
		assert_output fine
	done
}

@test "a broken setting is refused with its file and line, and makes no job" {
	ERRAND_CONFIG=$TESTS_DIR/inputs/config/typo.ini \
		refused 'typo\.ini:[0-9]+.*depth' errand run -- true
	ERRAND_CONFIG=$PWD refused "$PWD" errand run -- true
	setting limits global many
	refused 'config:2.*many' errand run -- true
	setting limits global 1
	assert_equal "$(errand run -- true)" 1
}

@test "settings that break while jobs are queued do not stop them" {
	setting limits global 1
	errand run -- gate go
	errand run -- touch ran
	await at_gate go
	setting limits global many
	open_gate go
	await test -e ran
}

# Puts the spool on a 2 MiB file system, in a mount namespace that `errand` then enters.
use_small_disk() {
	local make=(unshare --mount) enter=(nsenter --mount --wd=.)
	if ((EUID != 0)); then
		make+=(--map-root-user)
		enter+=(--user --preserve-credentials)
	fi
	mkdir "$TEST_DIR/disk"
	"${make[@]}" mount -t tmpfs none "$TEST_DIR/disk" || skip 'cannot mount a file system'
	spawn "${make[@]}" sh -c 'mount -t tmpfs -o size=2m none "$1" && exec gate mounted' - \
		"$TEST_DIR/disk"
	disk_holder=$!
	await at_gate mounted
	disk=/proc/$disk_holder/root$TEST_DIR/disk
	ERRAND_SPOOL=$TEST_DIR/disk/spool
	mkdir "$TEST_DIR/inside"
	printf '#!/bin/sh\nexec %s --target %s "%s" "$@"\n' "${enter[*]}" "$disk_holder" \
		"$BUILD_DIR/errand" >"$TEST_DIR/inside/errand"
	chmod +x "$TEST_DIR/inside/errand"
	PATH=$TEST_DIR/inside:$PATH
}

fill_disk() {
	not cat /dev/zero >"$disk/filler" 2>/dev/null
}

@test "a full disk refuses a job with no id, and takes one again when there is room" {
	use_small_disk
	errand run -- gate go echo survived
	await at_gate go
	fill_disk
	refused 'No space left' errand run -- touch ran
	rm "$disk/filler"
	open_gate go
	errand run -- echo later
	run -0 --separate-stderr errand wait
	assert_output $'survived\nlater'
	assert [ ! -e ran ]
}

@test "the queue goes on by itself once a full disk has room" {
	use_small_disk
	errand limit 1
	errand run -- gate go
	errand run -- sh -c 'echo ran >>ran'
	await at_gate go
	fill_disk
	open_gate go
	await dead "$(<"$GATES/go.reached")"
	errand status
	rm "$disk/filler"
	await test -s ran
	errand wait
	assert_equal "$(<ran)" ran
}

@test "jobs say that they wait for a full disk, and doctor calls it broken" {
	use_small_disk
	errand pause
	# Its record ends just short of a page, so the line that starts it needs another.
	errand run -- true
	PADDING=$(printf "%0$((4096 - 50 - $(stat -c %s "$disk/spool/live/1") % 4096 + 4096))d" 0) \
		errand run -- true
	errand cancel 1
	errand limit 1
	errand run --priority 1 -- gate go
	errand unpause
	await at_gate go
	fill_disk
	kill -KILL "$(<"$GATES/go.reached")"
	await job_is 2 '.waits_for == "room on the spool'"'"'s disk"'
	ln -s "$(command -v nsenter)" "$TEST_DIR/bin"
	run -1 env PATH="$TEST_DIR/inside:$TEST_DIR/bin" errand doctor
	assert_line --regexp '^queue +broken .*No space left'
	rm "$disk/filler"
	errand wait 2
}

@test "cancel does not hang on a disk that is too full for the job's ending" {
	use_small_disk
	setting watchdog grace 1m
	errand run -- sh -c 'trap "" TERM; exec gate go'
	await at_gate go
	fill_disk
	refused 'told to stop.*No space left' errand cancel 1
	rm "$disk/filler"
	open_gate go
	await_state 1 cancelled
}

@test "a job that fills the disk fails, and the others survive" {
	use_small_disk
	errand run -- gate go echo survived
	await at_gate go
	errand run -- yes
	await_settled 2
	assert_job 2 '.state == "failed" and .reason == "output" and (.error | test("No space left"))'
	errand rm 2
	open_gate go
	run -0 --separate-stderr errand wait 1
	assert_output survived
}

@test "waits leave no more FIFOs than have slept at once" {
	errand run -- gate go
	for _ in 1 2 3; do
		run -124 errand wait --timeout 10ms 1
	done
	assert_equal "$(ls "$ERRAND_SPOOL/bells")" $'1\nrunner'
}

@test "a directory that a long queue has left large is made anew, unless it holds a record" {
	errand run -- echo kept
	await_settled 1
	for directory in live unread; do
		(cd "$ERRAND_SPOOL/$directory" && seq -f '%0200g' 500 | xargs touch && rm 0*)
	done
	(($(stat -c %s "$ERRAND_SPOOL/live") > 65536)) || skip 'directories shrink here by themselves'
	errand run -w -- true
	errand shutdown
	assert [ "$(stat -c %s "$ERRAND_SPOOL/live")" -le 65536 ]
	assert [ ! -e "$ERRAND_SPOOL/shelf.new" ]
	run -0 --separate-stderr errand wait
	assert_output kept
	run -0 errand run -w -- echo again
	assert_output again
}

@test "a listing that is long enough to be read ahead is in order, and names what is damaged" {
	errand run -w -- true
	errand shutdown
	(cd "$ERRAND_SPOOL/done" && tee {2..900} <./1 >/dev/null && echo nonsense | tee -a 300 >>./811)
	run -0 --separate-stderr errand jobs --all
	assert_equal "$(awk '$2 == "completed" { print $1 }' <<<"$output")" \
		"$(seq 900 | grep -vxE '300|811')"
	assert_equal "$(grep -o 'errand rm [0-9]*$' <<<"$stderr")" $'errand rm 300\nerrand rm 811'
	run -141 bash -c 'set -o pipefail; errand jobs --all --json | head -n 1 >first'
	assert_json "$(<first)" '.id == "1"'
	run -125 bash -c 'errand jobs --all --json >/dev/full'
	assert_output --partial 'cannot write to stdout: No space left'
}

@test "a record from a later release is not called damaged, and its keeper sees the job through" {
	errand run -- gate go sh -c 'exit 7'
	await at_gate go
	spawn errand wait 1 2>complaint
	local waiter=$! format
	await has_open "$waiter" "$ERRAND_SPOOL/bells/*"

	format=$(<"$ERRAND_SPOOL/format")
	echo 'errand spool 999' >"$ERRAND_SPOOL/format"
	printf '1\tinvented\tsome=thing\n' >>"$ERRAND_SPOOL/live/1"
	kill -USR1 "$(errand_pids keeper)"
	open_gate go
	reap "$waiter"
	assert_regex "$status $(<complaint)" '^125 .*newer errand'
	await grep -rqP '\tsettled\t.*exit=7' "$ERRAND_SPOOL"/{live,unread}
	run -1 grep damaged "$ERRAND_SPOOL/log"

	# Back to a spool that teardown can shut down.
	sed -i /invented/d "$(grep -rl invented "$ERRAND_SPOOL"/{live,unread})"
	echo "$format" >"$ERRAND_SPOOL/format"
}
