/* Paths into a JSON value, such as a.b.*.c. */
#ifndef AGENT_DRIVER_PATH_H
#define AGENT_DRIVER_PATH_H

#include <stdbool.h>

#include "base/json.h"
#include "base/json_filter.h"
#include "base/yaml.h"

struct path;

/* The names that a path may start with. An empty set allows any name. */
struct word_set {
	const char *const *names;
	size_t count;
};

/* Errors name the line of `node`. */
struct path *path_compile(struct arena *arena, const struct yaml *node, const char *text,
			  struct word_set words);

bool path_equal(const struct path *a, const struct path *b);

/* Whether the path's first name is `name`. False for a NULL path. */
bool path_starts(const struct path *path, const char *name);

/* Visits each non-null value that the path leads to. Stops and returns true if `visit` does. */
bool path_visit(const struct path *path, json_object *root,
		bool (*visit)(void *context, json_object *value), void *context);

/* How far the last path was followed from one root. Zeroed at first. */
struct path_memo {
	const struct path *path, *rest;
	json_object *value;
};

/* Like path_visit(), but quicker when `path` is the same pointer as in the last call. */
bool path_revisit(const struct path *path, json_object *root, struct path_memo *memo,
		  bool (*visit)(void *context, json_object *value), void *context);

/* Adds the path to a JSON filter, and returns the filter for the values that it leads to. */
struct json_filter *path_want(const struct path *path, struct json_filter *filter,
			      struct arena *arena);

#endif
