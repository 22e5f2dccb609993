#!/usr/bin/env bats
# Many jobs and many hands at once. SEED picks another race.
# shellcheck disable=SC2016 # jobs and jq expand their own variables
# bats file_tags=slow

: "${BATS_TEST_TIMEOUT:=300}" "${AWAIT_SECONDS:=120}"

load helper
load notices

@test "in a race of 1,000 jobs no notice is lost, and none is new twice" {
	echo "SEED=${SEED:=1}"
	setting delivery backoff 10ms
	setting delivery max_backoff 40ms
	setting delivery timeout 1h
	owners=()
	for owner in {0..9}; do
		mkdir "$owner"
		spawn env -C "$owner" ERRAND_OWNER="owner$owner" busy-owner "$((SEED * 10 + owner))"
		owners+=("$!")
	done
	for pid in "${owners[@]}"; do
		wait "$pid"
	done
	await idle
	assert_prints '' find . -name trouble -exec cat {} +
	assert_equal "$(sort ./*/ran | uniq -d)" ''

	# A killed waiter's receipt may or may not have been recorded, and its last line may be cut.
	awk '{ print FILENAME "\t" $0 }' ./*/{pushed,*.pulled,*.waited,*.killed} |
		jq -Rc 'split("\t") | (.[0] | split("/")) as $file | .[1] | fromjson? |
			{id, state, handover, result, by: "owner\($file[1])", route: ($file[2] | sub(".*\\."; ""))}
		' >receipts
	errand jobs -A --all --json | jq -c '{id, state, owner, delivery: .delivery.state}' >final
	cat ./*/cancels >cancels
	run -0 jq -nc --slurpfile jobs final --slurpfile receipts receipts --slurpfile cancels cancels '
		def by_id: group_by(.id) | map({key: .[0].id, value: .}) | from_entries;
		($receipts | by_id) as $told | ($cancels | by_id) as $cancelled |
		$jobs[] | . as $job | ($told[.id] // []) as $all |
		($all | map(select(.handover != "already"))) as $new |
		def fault(condition; name): select(condition) | {fault: name, $job, $all};
		fault($all | any(.state != $job.state); "two endings"),
		fault($all | any(.by != $job.owner); "another owner was told"),
		fault((.state == "cancelled") != ($cancelled[.id] // [] | any(.outcome == "cancelled"));
			"cancel told otherwise"),
		if .state == "cancelled" then
			fault(.delivery != "suppressed"; "not suppressed"),
			fault($all | any(.route == "pushed" or .route == "pulled"); "told of its own cancel")
		else
			fault(.delivery != "delivered" or $new == []; "lost"),
			fault($new | map(select(.route != "killed")) | length > 1; "new twice"),
			fault($all | any(.result != "\($job.id)\n"); "wrong result")
		end'
	assert_output ''
	assert_json_lines "$(<final)" \
		'length == 1000 and (map(.state) | unique) == ["cancelled", "completed", "failed"]'
	assert_json_lines "$(<receipts)" 'map(.route) | contains(["pushed", "waited"])'
}

@test "500 jobs from 20 shells keep to every limit and are delivered, though two runners are killed" {
	limits=(global 6 provider:p 4 provider:q 3 model:p/a 3 model:p/b 2 model:q/c 4 gpu 2)
	printf '%s %s\n' "${limits[@]}" | tee limits | xargs -L 1 errand limit
	cat >job <<-'END'
		held="global provider:${ERRAND_MODEL%/*} model:$ERRAND_MODEL $2"
		echo "1 $held" >>census
		gate full
		gate "$1" sleep 0.01
		echo "-1 $held" >>census
		echo "$ERRAND_JOB"
	END
	cat >shell <<-'END'
		set -e
		models=(p/a p/b q/c)
		export ERRAND_OWNER=shell$1
		(($1 % 2)) || errand owner open --notify "cat >>$1.got"
		for n in {1..25}; do
			gate=full pool=
			((n % 5)) || pool=gpu
			case $1.$n in 1.9 | 2.18) gate=kill$1 ;; esac
			errand run -m "${models[($1 + n) % 3]}" ${pool:+--pool $pool} -- sh job $gate $pool >>ids
		done
		(($1 % 2 == 0)) || errand wait --json >"$1.got"
	END
	shells=()
	for shell in {1..20}; do
		spawn bash shell "$shell"
		shells+=("$!")
	done
	await at_gate full 6
	open_gate full
	for gate in kill1 kill2; do
		await at_gate "$gate"
		await kill_runner
		open_gate "$gate"
	done
	for pid in "${shells[@]}"; do
		wait "$pid"
	done
	await idle

	sort -n ids | cmp - <(seq 500)
	assert_equal "$(wc -l <census)" 1000
	assert_prints '' awk 'NR == FNR { limit[$1] = $2; next }
		{ for (i = 2; i <= NF; i++) if ((now[$i] += $1) > limit[$i]) print $i, now[$i] }' limits census
	jq -j .result ./*.got | sort -n | cmp - <(seq 500)
	assert_json_lines "$(errand jobs -A --all --json)" \
		'all(.state == "completed" and .delivery.state == "delivered")'
}
