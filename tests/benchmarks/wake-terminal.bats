# The part of benchmarks/wake that drives the real CLIs. It appends microseconds to $TIMES.CLI.

load ../agents/parents

measure() {
	local round
	setting limits global "$ROUNDS"
	use "$1"
	open_tui "$1"
	# shellcheck disable=SC2016 # the job expands it
	echo 'mark "$1"; date +%s.%N >ended' >finish
	tui_runs "for round in \$(seq $ROUNDS); do errand run -- gate \$round sh finish round\$round; done"
	for ((round = 1; round <= ROUNDS; round++)); do
		sleep 1 # for the CLI to become idle
		open_gate "$round"
		sleep 1 # without the load of looking at the log
		await has_heard "round$round"
		requests_of "round$round" | jq "(.[0].time - $(<ended)) * 1000000 | round" >>"$TIMES.$1"
	done
}

@test claude { measure claude; }
@test codex { measure codex; }
@test opencode { measure opencode; }
@test pi { measure pi; }
@test omp { measure omp; }
