/* Text with $paths in it. */
#ifndef AGENT_DRIVER_TEMPLATE_H
#define AGENT_DRIVER_TEMPLATE_H

#include <stdbool.h>

#include "agent/driver/path.h"
#include "base/buffer.h"

struct template;

struct template *template_compile(struct arena *arena, const struct yaml *node,
				  struct word_set words);

/* Appends the text. A NULL template is empty, and so is a path that leads nowhere. */
void template_expand(const struct template *template, json_object *root, struct buffer *out);

/* Whether the template has a path that starts with `name`. */
bool template_uses(const struct template *template, const char *name);

/* Adds to a JSON filter every value that the template uses. */
void template_want(const struct template *template, struct json_filter *filter,
		   struct arena *arena);

/* Whether the template has the form "$a + $b + ...". */
bool template_is_sum(const struct template *template);

/* The sum of the numbers that the paths lead to, or without `sum` the greatest. -1 if none. */
double template_number(const struct template *template, json_object *root, bool sum);

#endif
