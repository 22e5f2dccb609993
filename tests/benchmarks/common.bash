# shellcheck shell=bash
# Sourced by a benchmark: a scratch HOME and spool, clocks, and rows. ../bench lists the variables.
set -euo pipefail

: "${ROUNDS:=5}"
tests=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
: "${BUILD_DIR:=${tests%/*}}"
scratch=$(mktemp -d)
export PATH=$BUILD_DIR:/usr/local/bin:/usr/bin:/bin:$PATH LC_ALL=C GIT_CONFIG_NOSYSTEM=1
export ERRAND_OWNER='' ERRAND_CONFIG=$scratch/config ERRAND_SPOOL=$scratch/spool
export TS_SOCKET=$scratch/tsp TS_SLOTS=2 TS_MAXFINISHED=100000 TMPDIR=$scratch/tmp
unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR

# with-agent-env has made a HOME already, which points the CLIs at the mock.
[[ -n ${MOCK_URL-} ]] || export HOME=$scratch
mkdir "$TMPDIR"
: >"$ERRAND_CONFIG"
cd "$scratch"

has() {
	command -v "$1" >/dev/null
}

repeat() {
	local i
	for ((i = 0; i < $1; i++)); do "${@:2}"; done
}

## Spools

stop_all() {
	[[ ! -d $ERRAND_SPOOL ]] || errand shutdown
	[[ ! -S $TS_SOCKET ]] || tsp -K
	! has pueue || pueue shutdown 2>&1 || true
} >/dev/null
trap 'stop_all; [[ -n ${KEEP_FILES-} ]] || rm -rf "$scratch"' EXIT

# configure SYNC [SLOTS]
configure() {
	printf '[spool]\nsync = %s\n[limits]\nglobal = %s\n' "$1" "${2:-2}" >"$ERRAND_CONFIG"
}

# Its files are left until the end, since deleting them would slow whoever went next.
leave_spool() {
	stop_all
	ERRAND_SPOOL=$(mktemp -u "$scratch/spool.XXXXXX")
}

# afresh SYNC [SLOTS]
afresh() {
	leave_spool
	TMPDIR=$(mktemp -d "$scratch/tmp.XXXXXX")
	configure "$@"
	sync -f .
}

runner_pid() {
	errand status --json | jq -r .runner_pid
}

all_running() {
	until [[ $(errand status --json | jq .running) == "$1" ]]; do sleep 0.1; done
}

# total KEY FILE...: the sum of the numbers after "KEY:" in files of /proc.
total() {
	awk -v key="$1:" '$1 == key { sum += $2 } END { print sum }' "${@:2}"
}

## The released program

# Comes before the name of each figure that the released program gives.
build=''

# with_both CMD...: runs it with this program and with the released one, if that has been built.
# They take turns at going first. CMD must choose a spool, since the two cannot share one.
with_both() {
	local build order=('' released/) release=$BUILD_DIR/tests/bin/release
	((${round:-0} % 2 == 0)) || order=(released/ '')
	leave_spool
	for build in "${order[@]}"; do
		if [[ -z $build ]]; then
			"$@"
			leave_spool
		elif [[ -x $release/errand ]]; then
			PATH=$release:$PATH "$@"
			PATH=$release:$PATH leave_spool
		fi
	done
}

## Figures

declare -A figures

# rounds CMD...
rounds() {
	local round
	for ((round = 0; round < ROUNDS; round++)); do "$@"; done
}

# note NAME NUMBER: adds a figure to those of that name.
note() {
	figures[$build$1]+=$2$'\n'
}

# clock NAME CMD...: notes its time, in microseconds. A command that fails ends the benchmark.
clock() {
	local began=${EPOCHREALTIME/./}
	"${@:2}" >/dev/null 2>"$scratch/stderr" ||
		{ tail -n 5 "$scratch/stderr" && echo "$0: this failed: ${*:2}" && exit 1; } >&2
	note "$1" $((${EPOCHREALTIME/./} - began))
}

figures_of() {
	printf '%s' "${figures[$1]}"
}

middle_line() {
	sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

median() {
	figures_of "$1" | middle_line
}

# ratio NAME OTHER: a machine's speed drifts, so figures that were taken in turns are compared
# pair by pair.
ratio() {
	if (($(figures_of "$1" | wc -l) == $(figures_of "$2" | wc -l))); then
		paste <(figures_of "$1") <(figures_of "$2")
	else
		echo "$(median "$1") $(median "$2")"
	fi | awk '$2 { print $1 / $2 }' | middle_line
}

# print_ratio NAME OTHER LABEL
print_ratio() {
	[[ -z ${figures[$2]-} ]] || (($(median "$2") == 0)) ||
		printf '  %6.2f x %s' "$(ratio "$1" "$2")" "$3"
}

# row_in UNIT DIVISOR TEXT NAME [RIVAL]: NAME's median, and its ratios to the released program's and
# to RIVAL's. A rival is shown by its name up to any colon.
row_in() {
	[[ -n ${figures[$4]-} ]] || return 0
	printf '  %-46s %9.2f %-3s' "$3" "$(awk "BEGIN { print $(median "$4") / ($2) }")" "$1"
	print_ratio "$4" "released/$4" released
	[[ -z ${5-} ]] || print_ratio "$4" "$5" "${5%%:*}"
	echo
}

# row TEXT NAME [RIVAL [COUNT]]: the same for a time, which is that of one of COUNT.
row() {
	row_in ms "1000 * ${4:-1}" "$1" "$2" "${3-}"
}

## Work that several benchmarks give

run_batch() {
	seq "$1" | errand run --each "${@:2}" -- true && errand wait
}

run_in_tsp() {
	repeat "$1" tsp true && tsp -w
}

# Runs a job until it has settled, without reading its output back.
settle() {
	errand run -w --after "$(errand run "$@")" -- true
}
