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

struct constraints {
	struct constraint **items;
	size_t count;
};

/* One member of patternProperties. */
struct pattern_property {
	struct pattern *pattern;
	struct constraint *constraint;
};

/* One member of dependencies, dependentRequired or dependentSchemas. */
struct dependency {
	const char *key;   /* an object that has this property... */
	json_object *need; /* ...must have this list of properties, or fit this schema */
};

/* The JSON that a constraint points to belongs to the schema. What is absent is NULL or empty. */
struct constraint {
	json_object *json; /* the schema that it was made from */

	/* For any value. */
	bool never;	/* the schema `false` */
	bool nullable;	/* null fits, whatever the other keywords say */
	unsigned types; /* a bit for each constraint_type; 0 allows all */
	bool has_constant;
	json_object *constant, *choices;
	struct bound *bounds;
	size_t bound_count;

	/* Further schemas for the same value. */
	struct constraint *target; /* of $ref */
	struct constraints all_of, any_of, one_of;
	struct constraint *negated, *condition, *then, *otherwise;

	/* For numbers and strings. */
	json_object *divisors[2]; /* multipleOf, and pydantic's multiple_of */
	json_object *pattern_text;
	struct pattern *pattern;

	/* For arrays. `items` applies to the items that come after `prefix`. */
	struct constraints prefix;
	struct constraint *items, *contains;
	json_object *min_contains, *max_contains;
	bool unique;

	/* For objects. The members of `properties` have constraints: see constraint_of(). */
	json_object *required, *properties;
	struct pattern_property *pattern_properties;
	size_t pattern_property_count;
	struct constraint *additional, *names;
	struct dependency *dependencies;
	size_t dependency_count;

	/* Used only while the schema is read. */
	char *place;
	const char *reference;
	enum {
		CONSTRAINT_UNVISITED,
		CONSTRAINT_VISITING,
		CONSTRAINT_VISITED
	} visit;
};

/* NULL if `schema` is not one that has been compiled. */
static inline struct constraint *constraint_of(json_object *schema)
{
	return json_object_is_type(schema, json_type_object) ||
			       json_object_is_type(schema, json_type_boolean)
		       ? json_object_get_userdata(schema)
		       : NULL;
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
