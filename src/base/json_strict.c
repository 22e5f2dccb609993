#include "base/json_strict.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define DIGITS "0123456789"

const char *json_strict_skip_string(const char *at, const char *end)
{
	for (at++; at < end; at++) {
		if (*at == '"')
			return at + 1;
		if (*at == '\\' && at + 1 < end)
			at++;
	}
	return end;
}

/* Just past the number or word at `at`, or NULL if JSON has none like it. */
static const char *skip_literal(const char *at)
{
	if (text_after(at, "true") || text_after(at, "null") || text_after(at, "false"))
		return at + (*at == 'f' ? 5 : 4);
	at += *at == '-';
	if (!isdigit((unsigned char)*at) || (*at == '0' && isdigit((unsigned char)at[1])))
		return NULL;
	at += strspn(at, DIGITS);
	if (*at == '.' && isdigit((unsigned char)at[1]))
		at += 1 + strspn(at + 1, DIGITS);
	if (*at == 'e' || *at == 'E') {
		at += 1 + (at[1] == '+' || at[1] == '-');
		return isdigit((unsigned char)*at) ? at + strspn(at, DIGITS) : NULL;
	}
	return at;
}

static bool overflows(const char *start, const char *end)
{
	char *stop;

	errno = 0;
	if (*start == '-')
		(void)strtoll(start, &stop, 10);
	else
		(void)strtoull(start, &stop, 10);
	return stop == end && errno == ERANGE;
}

static bool is_key_with_nul(const char *start, const char *end)
{
	for (const char *at = start; at < end; at += 1 + (*at == '\\'))
		if (*at == '\\' && text_after(at, "\\u0000"))
			return end[strspn(end, " \t\r\n")] == ':';
	return false;
}

/* Copies the tokens and counts the keys. json-c keeps a number's text only if it has a fraction. */
static int copy_tokens(const struct buffer *text, struct buffer *out, size_t *keys)
{
	const char *at = buffer_text(text), *end = at + text->length;
	size_t line = 1;

	for (const char *next; at < end; at = next) {
		if (*at == '"')
			next = json_strict_skip_string(at, end);
		else
			next = *at && strchr("{}[],: \t\r\n", *at) ? at + 1 : skip_literal(at);
		if (!next || (*at == '"' && is_key_with_nul(at, next)))
			return error_set("not JSON on line %zu, at '%.*s'", line,
					 (int)text_cut(at, strcspn(at, "\r\n"), 20), at);
		if (*at == ',' && strspn(next + strspn(next, " \t\r\n"), "]}") > 0)
			return error_set(
				"not JSON on line %zu, where a comma follows the last item", line);
		buffer_add(out, at, (size_t)(next - at));
		if ((*at == '-' || isdigit((unsigned char)*at)) && overflows(at, next))
			buffer_add_text(out, ".0");
		*keys += *at == ':';
		line += *at == '\n';
	}
	return 0;
}

static size_t count_keys(json_object *value)
{
	struct json_object_iter member;
	size_t count = 0;

	if (json_object_is_type(value, json_type_array))
		for (size_t i = 0; i < json_object_array_length(value); i++)
			count += count_keys(json_object_array_get_idx(value, i));
	if (json_object_is_type(value, json_type_object)) {
		json_object_object_foreachC(value, member)
		{
			count += 1 + count_keys(member.val);
		}
	}
	return count;
}

int json_strict_parse(const char *text, size_t length, json_object **value)
{
	struct buffer valid = { 0 }, tokens = { 0 };
	size_t keys = 0;

	*value = NULL;
	text_add_utf8(&valid, text, length);

	int status = copy_tokens(&valid, &tokens, &keys);

	buffer_free(&valid);
	if (status == 0)
		status = json_parse(buffer_text(&tokens), tokens.length, value);
	buffer_free(&tokens);
	if (status == 0 && count_keys(*value) != keys) {
		json_object_put(*value);
		*value = NULL;
		return error_set("an object has the same key twice");
	}
	return status;
}

bool json_strict_is_number(json_object *value)
{
	return json_object_is_type(value, json_type_int) ||
	       json_object_is_type(value, json_type_double);
}

long double json_strict_number(json_object *value)
{
	if (!json_object_is_type(value, json_type_int))
		return json_object_get_double(value);
	if (json_object_get_int64(value) < 0)
		return (long double)json_object_get_int64(value);
	return (long double)json_object_get_uint64(value);
}

bool json_strict_is_whole(json_object *value)
{
	if (!json_strict_is_number(value))
		return false;

	long double number = json_strict_number(value);

	/* No double this large has a fraction. */
	return number >= 0x1p62L || number <= -0x1p62L || number == (long double)(int64_t)number;
}

static bool same_items(json_object *a, json_object *b)
{
	size_t count = json_object_array_length(a);

	if (count != json_object_array_length(b))
		return false;
	for (size_t i = 0; i < count; i++)
		if (!json_strict_equal(json_object_array_get_idx(a, i),
				       json_object_array_get_idx(b, i)))
			return false;
	return true;
}

static bool same_members(json_object *a, json_object *b)
{
	struct json_object_iter member;
	json_object *other;

	if (json_object_object_length(a) != json_object_object_length(b))
		return false;
	json_object_object_foreachC(a, member)
	{
		if (!json_object_object_get_ex(b, member.key, &other) ||
		    !json_strict_equal(member.val, other))
			return false;
	}
	return true;
}

bool json_strict_equal(json_object *a, json_object *b)
{
	if (json_strict_is_number(a) && json_strict_is_number(b))
		return json_strict_number(a) == json_strict_number(b);
	if (json_object_is_type(a, json_type_array) && json_object_is_type(b, json_type_array))
		return same_items(a, b);
	if (json_object_is_type(a, json_type_object) && json_object_is_type(b, json_type_object))
		return same_members(a, b);
	return json_object_equal(a, b);
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length, int64_t *budget)
{
	*budget -= 1 + (int64_t)length / 8;
	return text_hash(hash, bytes, length);
}

uint64_t json_strict_hash(json_object *value, int64_t *budget)
{
	uint64_t hash = TEXT_HASH_START;
	struct json_object_iter member;

	if (json_strict_is_number(value)) {
		/* Adding 0 turns -0 into 0. */
		double number = (double)json_strict_number(value) + 0.0;

		return hash_bytes(hash, &number, sizeof(number), budget);
	}
	if (json_object_is_type(value, json_type_string))
		return hash_bytes(hash, json_object_get_string(value),
				  (size_t)json_object_get_string_len(value), budget);
	if (json_object_is_type(value, json_type_array)) {
		for (size_t i = 0; i < json_object_array_length(value); i++) {
			uint64_t item =
				json_strict_hash(json_object_array_get_idx(value, i), budget);

			hash = hash_bytes(hash, &item, sizeof(item), budget);
		}
	} else if (json_object_is_type(value, json_type_object)) {
		/* A sum, since the order of the members does not matter. */
		json_object_object_foreachC(value, member)
		{
			uint64_t inner = json_strict_hash(member.val, budget);

			hash += hash_bytes(
				text_hash(TEXT_HASH_START, (char *)&inner, sizeof(inner)),
				member.key, strlen(member.key), budget);
		}
	} else {
		hash += json_object_get_boolean(value) ? 1 : 2;
	}
	--*budget;
	return hash;
}
