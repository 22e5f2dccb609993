#!/usr/bin/env bats
# shellcheck disable=SC2016 # the CLI expands its own variables
# A driver's `oldest`.

load stub

# install_cli PATH RELEASE: the driver "aged" starts this CLI. It logs each --version to `asked`.
install_cli() {
	mkdir -p "${1%/*}"
	cat >"$1" <<-END
		#!/bin/sh
		[ "\$1" = --version ] || [ -z "\$REFUSES" ] || { echo "unknown option --new" >&2; exit 1; }
		[ "\$1" = --version ] || exec stub
		echo >>"$PWD/asked"
		echo "aged-cli $2 (stable)"
	END
	chmod +x "$1"
	ln -sf "$1" "$TEST_DIR/bin/aged"
	sed 's/^program: .*/program: aged\noldest: 2.10.0/' "$DRIVERS/stub.yaml" >"$DRIVERS/aged.yaml"
}

@test "a CLI that fails at its start and is too old fails with that remedy" {
	install_cli "$PWD/aged" 2.9.30
	REFUSES=1 agent '' -a aged
	notice '.state == "failed" and
		.error == "aged 2.9.30 is too old for errand; upgrade it to 2.10.0 or later"'
}

@test "a CLI that is new enough keeps its own error" {
	for release in 2.10.0 10.0.0 0.0.0 unknown; do
		install_cli "$PWD/aged" $release
		REFUSES=1 agent '' -a aged
		notice '.error | test("unknown option")'
	done
}

@test "a job that works, or fails for a known cause, never asks for the release" {
	install_cli "$PWD/node_modules/aged/cli" 2.10.0
	echo '{"version": "2.10.0"}' >node_modules/aged/package.json
	agent 'answer a' -a aged -w
	run -1 agent 'fail 401 no' -a aged -w
	assert [ ! -e asked ]
}

@test "an old npm package is stopped before its prompt, unless it only wraps a newer CLI" {
	install_cli "$PWD/node_modules/@maker/aged/bin/cli" 2.9.30
	echo '{"version": "2.9.30"}' >node_modules/@maker/aged/package.json
	agent 'answer a' -a aged
	notice '.state == "failed" and (.error | test("2.9.30 is too old"))'
	assert_equal "$(heard 1.1.1 2>/dev/null)" ''

	install_cli "$PWD/node_modules/@maker/aged/bin/cli" 2.10.1
	agent 'answer a' -a aged -w
}
