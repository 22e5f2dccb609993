/* Paths into a JSON value, such as a.b.*.c. */
#ifndef AGENT_DRIVER_PATH_H
#define AGENT_DRIVER_PATH_H

#include <stdbool.h>

#include "base/json.h"
#include "base/json_filter.h"
#include "base/yaml.h"

struct path;

/* What a path may start with. With no names, anything. */
struct word_set {
	const char *const *names;
	size_t count;
};

/* Errors name the line of `node`. */
struct path *path_compile(struct arena *arena, const struct yaml *node, const char *text,
			  struct word_set words);

bool path_equal(const struct path *a, const struct path *b);

/* False for a NULL path. */
bool path_starts(const struct path *path, const char *name);

/* Visits each value but null that the path leads to. True, and done, once `visit` returns true. */
bool path_visit(const struct path *path, json_object *root,
		bool (*visit)(void *context, json_object *value), void *context);

/* How far the last path was followed from one root. Zeroed at first. */
struct path_memo {
	const struct path *path, *rest;
	json_object *value;
};

/* path_visit(), which is quicker if the path is the very same as the last time. */
bool path_revisit(const struct path *path, json_object *root, struct path_memo *memo,
		  bool (*visit)(void *context, json_object *value), void *context);

/* Has the sieve keep the values that the path leads to, and returns what is wanted of those. */
struct json_filter *path_want(const struct path *path, struct json_filter *filter,
			      struct arena *arena);

#endif
