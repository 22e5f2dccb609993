/* Links each $ref of a compiled schema to the constraint that it names. */
#ifndef AGENT_SCHEMA_REFERENCES_H
#define AGENT_SCHEMA_REFERENCES_H

#include "agent/schema/constraint.h"

/* Refuses, with its place, a $ref that leads nowhere or back to itself on the same value. */
int references_resolve(json_object *schema, const struct constraints *constraints);

#endif
