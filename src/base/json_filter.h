/*
 * Parses JSON, building only the members that the caller will read. json-c spends most of its time
 * building values, and a driver's rules read few of those in an agent's event.
 */
#ifndef BASE_JSON_FILTER_H
#define BASE_JSON_FILTER_H

#include <stdbool.h>

#include "base/json.h"
#include "base/memory.h"

enum {
	JSON_FILTER_BUCKETS = 16
};

/* Which parts of one JSON value to build. A zeroed filter builds the value without its members. */
struct json_filter {
	const char *name;
	size_t length;
	bool whole, has_members;
	struct json_filter *members[JSON_FILTER_BUCKETS], *next; /* a hash table, with chains */
	struct json_filter *every; /* the filter for every member or element */
};

/*
 * Returns the filter for the member `name`, or for every member and element if `name` is NULL. It
 * is created if it does not exist.
 */
struct json_filter *json_filter_below(struct json_filter *filter, struct arena *arena,
				      const char *name);

/*
 * Returns the value that json_parse() would, except that parts outside the filter may be missing;
 * NULL if the text is not JSON. The filter must outlive the value.
 */
json_object *json_filter_parse(const struct json_filter *filter, const char *text, size_t length);

#endif
