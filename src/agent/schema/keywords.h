/* Turns a schema's keywords into constraints, and refuses those that none would enforce. */
#ifndef AGENT_SCHEMA_KEYWORDS_H
#define AGENT_SCHEMA_KEYWORDS_H

#include "agent/schema/constraint.h"

/* items[0] is the constraint of the whole schema. */
struct constraints {
	struct constraint **items;
	size_t count;
};

/* The constraints point into `schema`. They are to be freed after a failure too. */
int keywords_compile(json_object *schema, struct constraints *constraints);
void keywords_free(struct constraints *constraints);

#endif
