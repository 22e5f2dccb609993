/* The keywords of JSON Schema, and how each is read into a constraint. */
#ifndef AGENT_SCHEMA_KEYWORDS_H
#define AGENT_SCHEMA_KEYWORDS_H

#include "agent/schema/compile.h"

/* One keyword where it stands in a schema. */
struct use {
	const struct keyword *keyword;
	json_object *schema, *value;
	struct constraint *constraint;
};

struct keyword {
	const char *name;
	int (*read)(struct compiler *compiler, const struct use *use);

	/* For a reader that serves several keywords. */
	size_t field; /* an offset in struct constraint */
	struct bound bound;
};

/* NULL for an annotation, which asserts nothing, and for a name that is not supported. */
const struct keyword *keywords_find(const char *name);
bool keywords_is_annotation(const char *name);

/* Fails with the message for a keyword that is not supported. */
int keywords_refuse(const char *name);

#endif
