#!/usr/bin/env bats
# The source's includes point one way.

load helper

# A directory may include itself and those after it.
# Two that share a comma do not include each other.
LAYERS='main.c cmd cli,top parent delivery ops caller runner keeper view agent spool git job config,os base'

# Prints "FILE HEADER" for each include of the project's own.
includes() {
	(cd "$TESTS_DIR/../src" && grep -r --include='*.[ch]' '^#include "' -- *) | sed 's/:#include "/ /; s/".*//'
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
	local wrong=$'base/a.c job/b.h\ncli/a.h top/b.h\nnew/a.c base/b.h\ncmd/a.c new/b.h'
	assert_equal "$(misdirected <<<"$wrong")" "$wrong"
	includes >found
	grep -qx 'job/job.c job/job.h' found
	assert_equal "$(misdirected <found)" ''
}

@test "no header includes itself by way of others" {
	run -0 tsort <(includes)
	assert_line job/job.h
}

@test "only the spool knows its named locks" {
	run -0 includes
	assert_line 'spool/role.c spool/lock.h'
	assert_equal "$(grep ' spool/lock.h$' <<<"$output" | grep -v '^spool/')" ''
}
