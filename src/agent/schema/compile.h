/* Turns a schema into constraints, and refuses any keyword that none would enforce. */
#ifndef AGENT_SCHEMA_COMPILE_H
#define AGENT_SCHEMA_COMPILE_H

#include "agent/schema/constraint.h"

/*
 * The constraints point into `schema`, and items[0] is that of the whole schema. They are to be
 * freed after a failure too.
 */
int compile_schema(json_object *schema, struct constraints *constraints);
void compile_free(struct constraints *constraints);

struct compiler {
	json_object *top;
	const char *draft; /* the top's $schema, or "" */
	struct constraints *constraints;
	struct buffer place; /* after a failure, where it was */
	int ids;	     /* schemas around this place, but for the top, that have an $id */
};

/* For a keyword's reader: compiles a schema at the present place, or under `key` below it. */
int compile_here(struct compiler *compiler, json_object *schema, struct constraint **result);
int compile_at(struct compiler *compiler, const char *key, json_object *schema,
	       struct constraint **result);

#endif
