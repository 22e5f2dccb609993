/* JSON Schema, from draft 4 to 2020-12, as far as one file can hold it: errand-agent(5). */
#ifndef AGENT_SCHEMA_SCHEMA_H
#define AGENT_SCHEMA_SCHEMA_H

#include <stddef.h>

#include "base/buffer.h"
#include "job/enums.h"

enum {
	SCHEMA_SIZE_LIMIT = 96 * 1024, /* it must fit in one argument of a CLI */
	SCHEMA_ANSWER_LIMIT = 16 * 1024 * 1024
};

struct schema;

/* Refuses, by name and place, any assertion that schema_check() would not enforce. */
struct schema *schema_parse(const char *text, size_t length);
void schema_free(struct schema *schema);

/* The schema as one line of JSON, owned by it. */
const char *schema_text(const struct schema *schema);

/*
 * Finds the JSON in an answer, which a model may have fenced or wrapped in prose, and checks it.
 * Unless it is missing, appends it to `data` as one line of valid UTF-8. Unless it is valid,
 * appends to `error` what is wrong and where, in one line that a model can act on.
 */
enum structured schema_check(const struct schema *schema, const char *answer, size_t length,
			     struct buffer *data, struct buffer *error);

#endif
