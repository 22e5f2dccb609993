/* A schema in the form in which it is checked: one constraint for each object of it. */
#ifndef AGENT_SCHEMA_CONSTRAINT_H
#define AGENT_SCHEMA_CONSTRAINT_H

#include "agent/schema/pattern.h"
#include "base/json.h"

enum constraint_type {
	CONSTRAINT_NULL,
	CONSTRAINT_BOOLEAN,
	CONSTRAINT_INTEGER,
	CONSTRAINT_NUMBER,
	CONSTRAINT_STRING,
	CONSTRAINT_ARRAY,
	CONSTRAINT_OBJECT,
	CONSTRAINT_TYPE_COUNT
};

extern const char *const constraint_type_names[CONSTRAINT_TYPE_COUNT];

/* A bound on a number, or on the size of a string, array or object. */
struct bound {
	enum constraint_type type;
	bool upper, exclusive;
	json_object *limit;
};

/* The JSON that a constraint points to belongs to the schema. */
struct constraint {
	bool never;	/* the schema `false` */
	unsigned types; /* a bit for each constraint_type; 0 allows all */
	bool has_constant;
	json_object *constant, *choices, *required, *pattern_text;
	json_object *properties; /* its members have constraints: see constraint_of() */
	struct pattern *pattern;
	struct bound *bounds;
	size_t bound_count;
	struct constraint *items, *additional, *target;
	struct constraint **alternatives;
	size_t alternative_count;

	/* Used only while the schema is read. */
	char *place;
	const char *reference;
	enum {
		CONSTRAINT_UNVISITED,
		CONSTRAINT_VISITING,
		CONSTRAINT_VISITED
	} visit;
};

static inline struct constraint *constraint_of(json_object *schema)
{
	return schema ? json_object_get_userdata(schema) : NULL;
}

/* Appends "/KEY", escaped as in a JSON pointer. */
void constraint_add_step(struct buffer *place, const char *key);

/*
 * Whether `value` keeps the constraint; if not, appends its first few faults to `error`. The work
 * is taken off `budget`, and a value that cannot be judged within it is not valid.
 */
bool constraint_check(const struct constraint *constraint, json_object *value, int64_t *budget,
		      struct buffer *error);

#endif
