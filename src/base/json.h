/*
 * Helpers over json-c. Output is always valid UTF-8, and an absent value is printed as null. json-c
 * represents null as a NULL pointer.
 */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/list.h"

enum {
	JSON_DEPTH_LIMIT = 256
};

/* Parses exactly one value, strictly, with nothing but blanks around it. */
int json_parse(const char *text, size_t length, json_object **value);

/* Appends the value as one line, with no newline. */
void json_print(struct buffer *out, json_object *value);

/* Appends the value and a newline, and releases the value. */
void json_print_line(struct buffer *out, json_object *value);

json_object *json_new_object(void);
json_object *json_new_array(void);
json_object *json_new_bytes(const char *bytes, size_t length);
json_object *json_new_text(const char *text);

/* Sets a member. The object takes ownership of `value`, which is returned. */
json_object *json_set(json_object *object, const char *key, json_object *value);

/* Like json_set(), but does not copy `key`, which must outlive the object. */
void json_set_borrowing(json_object *object, const char *key, json_object *value);

/* The array takes ownership of `value`. */
void json_append(json_object *array, json_object *value);

void json_set_text(json_object *object, const char *key, const char *text);
void json_set_bool(json_object *object, const char *key, bool value);
void json_set_count(json_object *object, const char *key, int64_t value); /* null if negative */
void json_set_id(json_object *object, const char *key, int64_t id);	  /* a string; null if 0 */
void json_set_time(json_object *object, const char *key, msec wall);	  /* null if 0 */
void json_set_list(json_object *object, const char *key, struct list_view list);

/*
 * Both return NULL if `object` is not an object or has no such member. json_get_text() also does if
 * the member is not a string.
 */
json_object *json_get(json_object *object, const char *key);
const char *json_get_text(json_object *object, const char *key);

/* The length of an array, and 0 for any other value. */
size_t json_length(json_object *array);

#endif
