/* JSON that is read as written or not at all, for schemas and the answers that they judge. */
#ifndef BASE_JSON_STRICT_H
#define BASE_JSON_STRICT_H

#include "base/json.h"

/*
 * Like json_parse(), but refuses what json-c lets through (NaN, single quotes, "1.", a repeated
 * key, a NUL in a key), and keeps the digits of an integer too large for 64 bits.
 */
int json_strict_parse(const char *text, size_t length, json_object **value);

/* Just past the string whose opening quote is at `at`; `end` if it is not closed. */
const char *json_strict_skip_string(const char *at, const char *end);

bool json_strict_is_number(json_object *value);
long double json_strict_number(json_object *value);
bool json_strict_is_whole(json_object *value);

/* Equality of values, in which 1 equals 1.0. */
bool json_strict_equal(json_object *a, json_object *b);

/* Equal values have equal hashes. Takes the work, in values and words of text, off `budget`. */
uint64_t json_strict_hash(json_object *value, int64_t *budget);

#endif
