#!/usr/bin/env bats
# Schemas as pydantic and zod write them.

load stub

@test "each sample schema passes an answer that fits, and names the fault of one that does not" {
	local name good bad fault expected=''
	while read -r name good bad fault; do
		errand run --schema "$TESTS_DIR/inputs/schemas/$name.json" -- echo "$good"
		errand run --schema "$TESTS_DIR/inputs/schemas/$name.json" -- echo "$bad"
		expected+=$'valid\ninvalid '$fault$'\n'
	done <<-'END'
		open-object    {"answer":1,"x":2}         {"answer":1,"note":2}      /note must be of type string, not number
		zod-default    {"answer":1}               {"answer":1,"x":2}         /x is not allowed
		zod-record     {"v":{"a":1.5}}            {"v":{"a":"b"}}            /v/a must be of type number, not string
		pydantic-set   {"v":["a","b"]}            {"v":["a","a"]}            /v must have unique items, but 0 and 1 are equal
		pydantic-tuple {"v":[1,2]}                {"v":[1,"b"]}              /v/1 must be of type integer, not string
		pydantic-union {"v":{"kind":"b","y":"z"}} {"v":{"kind":"a","y":"z"}} /v fits no alternative of oneOf (/v lacks the required property "x") or (/v/kind must be "b")
	END
	assert_equal "$(errand wait --json | jq -rs 'sort_by(.id | tonumber)[].structured |
		[.status, .error // empty] | join(" ")')" "${expected%$'\n'}"
}
