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

/* Whether it has a path that starts with `name`. */
bool template_uses(const struct template *template, const char *name);

/* Has the sieve keep all that it is made from. */
void template_want(const struct template *template, struct json_filter *filter,
		   struct arena *arena);

/* Whether it has the form "$a + $b + ...". */
bool template_is_sum(const struct template *template);

/* The sum, or else the greatest, of the numbers that its paths lead to; negative if none. */
double template_number(const struct template *template, json_object *root, bool sum);

#endif
