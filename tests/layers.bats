#!/usr/bin/env bats
# The source's includes point one way.

load helper

# A directory may include itself and those after it. Neither of mcp and parent includes the other.
LAYERS='main.c cmd mcp,parent ops runner keeper view agent spool job base'

# Prints "FILE HEADER" for each include of the project's own.
includes() {
	(cd "$TESTS_DIR/../src" && grep '^#include "' -- *.c */*.[ch]) | sed 's/:#include "/ /; s/".*//'
}

# Passes on those that point up, sideways, or from or to a directory that is not in the list.
misdirected() {
	awk -v layers="$LAYERS" 'BEGIN {
			for (depth = split(layers, layer); depth; depth--)
				for (i = split(layer[depth], names, ","); i; i--) rank[names[i]] = depth
		}
		{ split($1, from, "/"); split($2, to, "/") }
		!rank[from[1]] || (from[1] != to[1] && rank[from[1]] >= rank[to[1]])'
}

@test "includes point down the layers" {
	local wrong=$'base/a.c job/b.h\nmcp/a.h parent/b.h\nnew/a.c base/b.h\ncmd/a.c new/b.h'
	assert_equal "$(misdirected <<<"$wrong")" "$wrong"
	includes >found
	grep -qx 'job/job.c job/job.h' found
	assert_equal "$(misdirected <found)" ''
}

@test "no header includes itself by way of others" {
	run -0 tsort <(includes)
	assert_line job/job.h
}
