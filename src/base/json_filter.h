/*
 * Parses an event without the members that no rule can look at. json-c spends its time building
 * values, and most of those in an event are never read.
 */
#ifndef BASE_JSON_FILTER_H
#define BASE_JSON_FILTER_H

#include <stdbool.h>

#include "base/json.h"
#include "base/memory.h"

/* What is wanted of one JSON value. Zeroed, it asks only that the value be there. */
struct json_filter {
	const char *name;
	size_t length;
	bool whole;
	struct json_filter *members, *next;
	struct json_filter *every; /* member or element */
};

/* What is wanted of that member, or with a NULL name of each; made if need be. */
struct json_filter *json_filter_below(struct json_filter *filter, struct arena *arena,
				      const char *name);

/*
 * What json_parse() gives, or NULL, but perhaps without what is not wanted. The sieve must outlive
 * the value.
 */
json_object *json_filter_parse(const struct json_filter *filter, const char *text, size_t length);

#endif
