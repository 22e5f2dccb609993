/* Paths into a JSON value, such as a.b.*.c, and text with $paths in it. */
#ifndef AGENT_TEMPLATE_H
#define AGENT_TEMPLATE_H

#include <stdbool.h>

#include "agent/outline.h"
#include "agent/sieve.h"
#include "base/buffer.h"
#include "base/json.h"

struct path;
struct template;

/* What a path may start with. With no names, anything. */
struct scope {
	const char *const *names;
	size_t count;
};

/* Errors name the line of `node`. */
struct path *path_compile(struct arena *arena, const struct outline *node, const char *text,
			  struct scope scope);

/* False for a NULL path. */
bool path_starts(const struct path *path, const char *name);

/* Visits each value but null that the path leads to, until `visit` returns true; then so does it.
 */
bool path_visit(const struct path *path, json_object *root,
		bool (*visit)(void *context, json_object *value), void *context);

/* Has the sieve keep the values that the path leads to, and returns what is wanted of those. */
struct sieve *path_want(const struct path *path, struct sieve *sieve, struct arena *arena);

struct template *template_compile(struct arena *arena, const struct outline *node,
				  struct scope scope);

/* Appends the text. A NULL template is empty, and so is a path that leads nowhere. */
void template_expand(const struct template *template, json_object *root, struct buffer *out);

/* Whether it has a path that starts with `name`. */
bool template_uses(const struct template *template, const char *name);

/* Has the sieve keep all that it is made from. */
void template_want(const struct template *template, struct sieve *sieve, struct arena *arena);

/* Whether it has the form "$a + $b + ...". */
bool template_is_sum(const struct template *template);

/* The sum, or else the greatest, of the numbers that its paths lead to; negative if there is none.
 */
double template_number(const struct template *template, json_object *root, bool sum);

#endif
