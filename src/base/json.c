#include "base/json.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

int json_parse(const char *text, size_t length, json_object **value)
{
	*value = NULL;
	if (length >= INT_MAX)
		return error_set("too long to be read as JSON");

	/*
	 * The tokener zeroes memory for each level of depth, so ask for no more than the text can
	 * have.
	 */
	int depth = length < JSON_DEPTH_LIMIT ? (int)length + 1 : JSON_DEPTH_LIMIT;
	json_tokener *tokener = memory_check(json_tokener_new_ex(depth));

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	*value = json_tokener_parse_ex(tokener, text, (int)length);

	size_t end = json_tokener_get_parse_end(tokener);

	/* A bare number or word is complete only once the tokener is shown that nothing follows. */
	if (json_tokener_get_error(tokener) == json_tokener_continue)
		*value = json_tokener_parse_ex(tokener, "", 1);

	enum json_tokener_error error = json_tokener_get_error(tokener);

	json_tokener_free(tokener);
	if (error == json_tokener_success && end == length)
		return 0;
	json_object_put(*value);
	*value = NULL;
	return error_set("not JSON at byte %zu: %s", end + 1,
			 error ? json_tokener_error_desc(error) : "more follows the value");
}

void json_print(struct buffer *out, json_object *value)
{
	size_t length = 0;
	const char *text = json_object_to_json_string_length(
		value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE, &length);

	text_add_utf8(out, text, length);
}

void json_print_line(struct buffer *out, json_object *value)
{
	json_print(out, value);
	buffer_add_char(out, '\n');
	json_object_put(value);
}

json_object *json_new_object(void)
{
	return memory_check(json_object_new_object());
}

json_object *json_new_array(void)
{
	return memory_check(json_object_new_array());
}

json_object *json_new_bytes(const char *bytes, size_t length)
{
	return memory_check(json_object_new_string_len(length ? bytes : "", (int)length));
}

json_object *json_new_text(const char *text)
{
	return text ? json_new_bytes(text, strlen(text)) : NULL;
}

json_object *json_set(json_object *object, const char *key, json_object *value)
{
	if (json_object_object_add(object, key, value) < 0)
		memory_check(NULL);
	return value;
}

void json_set_borrowing(json_object *object, const char *key, json_object *value)
{
	if (json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT) < 0)
		memory_check(NULL);
}

void json_append(json_object *array, json_object *value)
{
	if (json_object_array_add(array, value) < 0)
		memory_check(NULL);
}

void json_set_text(json_object *object, const char *key, const char *text)
{
	json_set(object, key, json_new_text(text));
}

void json_set_bool(json_object *object, const char *key, bool value)
{
	json_set(object, key, memory_check(json_object_new_boolean(value)));
}

void json_set_count(json_object *object, const char *key, int64_t value)
{
	json_set(object, key, value < 0 ? NULL : memory_check(json_object_new_int64(value)));
}

void json_set_id(json_object *object, const char *key, int64_t id)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRId64, id);
	json_set_text(object, key, id ? text : NULL);
}

void json_set_time(json_object *object, const char *key, msec wall)
{
	struct units_text time = units_time(wall);

	json_set_text(object, key, wall ? time.text : NULL);
}

void json_set_list(json_object *object, const char *key, struct list_view list)
{
	json_object *array = json_set(object, key, json_new_array());

	for (size_t i = 0; i < list.count; i++)
		json_append(array, json_new_text(list.items[i]));
}

json_object *json_get(json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

const char *json_get_text(json_object *object, const char *key)
{
	json_object *member = json_get(object, key);

	return json_object_is_type(member, json_type_string) ? json_object_get_string(member)
							     : NULL;
}

size_t json_length(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}
