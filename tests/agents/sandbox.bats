#!/usr/bin/env bats
# errand, called from inside codex's sandbox by a codex that is no job.

: "${BATS_TEST_TIMEOUT:=200}"
load ../helper

# in_sandbox COMMAND: leaves what it printed and its status in $output.
in_sandbox() {
	[[ -n ${MOCK_URL-} ]] || fail 'run this through with-agent-env'
	codex exec --json --skip-git-repo-check --sandbox=workspace-write \
		-c sandbox_workspace_write.exclude_slash_tmp=true \
		-c sandbox_workspace_write.exclude_tmpdir_env_var=true \
		- <<<"MOCK:sh <<$1 >said 2>&1; echo status \$? >status >>" >events
	run -0 cat said status
}

@test "no runner starts in the sandbox, even on a spool that it can write" {
	export ERRAND_SPOOL=$PWD/spool
	in_sandbox "$BUILD_DIR/errand run -- touch $TEST_DIR/ran"
	assert_output --regexp $'^errand: .*sandbox.*errand mcp.*\nstatus 125$'
	no_errand_runs
	assert_equal "$(errand jobs -A --json)" ''
}

@test "a spool that the sandbox cannot write gets the same pointer" {
	errand status
	await no_errand_runs
	in_sandbox "$BUILD_DIR/errand run -- true"
	assert_output --regexp $'^errand: .*errand mcp.*\nstatus 125$'
}

@test "and so does one that it cannot make" {
	in_sandbox "$BUILD_DIR/errand run -- true"
	assert_output --regexp $'^errand: .*errand mcp.*\nstatus 125$'
}
