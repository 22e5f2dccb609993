#include "base/json_filter.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
	COUNT_DIGITS = 18 /* fit in 63 bits */
};

struct sifting {
	const char *at, *end;
	int depth;
	bool escaped; /* the last string had a backslash in it */
};

static struct json_filter *find_member(const struct json_filter *filter, const char *name,
				       size_t length)
{
	struct json_filter *member = filter->members;

	while (member && (member->length != length || memcmp(member->name, name, length) != 0))
		member = member->next;
	return member;
}

struct json_filter *json_filter_below(struct json_filter *filter, struct arena *arena,
				      const char *name)
{
	struct json_filter *below = name ? find_member(filter, name, strlen(name)) : filter->every;

	if (below)
		return below;
	below = arena_alloc(arena, sizeof(*below));
	if (name) {
		*below = (struct json_filter){ .name = name,
					       .length = strlen(name),
					       .next = filter->members };
		filter->members = below;
	} else {
		filter->every = below;
	}

	/* One member could now be wanted in two ways. */
	filter->whole = filter->whole || (filter->members && filter->every);
	return below;
}

static bool pass(struct sifting *sifting, char byte)
{
	if (sifting->at == sifting->end || *sifting->at != byte)
		return false;
	sifting->at++;
	return true;
}

static void pass_blanks(struct sifting *sifting)
{
	while (pass(sifting, ' ') || pass(sifting, '\t') || pass(sifting, '\r'))
		;
}

static bool pass_mark(struct sifting *sifting, char mark)
{
	if (pass(sifting, mark))
		return true;
	pass_blanks(sifting);
	return pass(sifting, mark);
}

static bool pass_word(struct sifting *sifting, const char *word)
{
	while (*word && pass(sifting, *word))
		word++;
	return !*word;
}

static bool pass_digits(struct sifting *sifting)
{
	const char *start = sifting->at;

	while (sifting->at < sifting->end && isdigit((unsigned char)*sifting->at))
		sifting->at++;
	return sifting->at > start;
}

static bool pass_number(struct sifting *sifting)
{
	pass(sifting, '-');
	if (!pass(sifting, '0') && !pass_digits(sifting))
		return false;
	if (pass(sifting, '.') && !pass_digits(sifting))
		return false;
	if (!pass(sifting, 'e') && !pass(sifting, 'E'))
		return true;
	if (!pass(sifting, '+'))
		pass(sifting, '-');
	return pass_digits(sifting);
}

/* From after the backslash; returns its end, or NULL. */
static const char *escape_end(const char *at, const char *end)
{
	if (at == end || !*at)
		return NULL;
	if (*at != 'u')
		return strchr("\"\\/bfnrt", *at) ? at + 1 : NULL;
	for (int i = 1; i <= 4; i++)
		if (at + i == end || !isxdigit((unsigned char)at[i]))
			return NULL;
	return at + 5;
}

/* From after its opening quote. */
static bool pass_string(struct sifting *sifting)
{
	static const bool special[UCHAR_MAX + 1] = { ['\0'] = true, ['"'] = true, ['\\'] = true };
	const char *at = sifting->at, *end = sifting->end;

	for (sifting->escaped = false; at; at = escape_end(at + 1, end)) {
		while (at < end && !special[(unsigned char)*at])
			at++;
		if (at == end || *at != '\\')
			break;
		sifting->escaped = true;
	}
	sifting->at = at ? at : end;
	return pass(sifting, '"');
}

static bool pass_scalar(struct sifting *sifting)
{
	switch (*sifting->at) {
	case '"':
		sifting->at++;
		return pass_string(sifting);
	case 't':
		return pass_word(sifting, "true");
	case 'f':
		return pass_word(sifting, "false");
	case 'n':
		return pass_word(sifting, "null");
	default:
		return pass_number(sifting);
	}
}

/* Of the scalar just passed. json-c's tokener is slow to start, so it gets only what is encoded. */
static json_object *make_scalar(const struct sifting *sifting, const char *start)
{
	size_t length = (size_t)(sifting->at - start);
	json_object *value = NULL;

	if (*start == '"' && !sifting->escaped)
		return json_new_bytes(start + 1, length - 2);
	if (*start == 't' || *start == 'f')
		return memory_check(json_object_new_boolean(*start == 't'));
	if (length <= COUNT_DIGITS && isdigit((unsigned char)*start)) {
		char digits[COUNT_DIGITS + 1] = "", *rest;
		int64_t count = strtoll(memcpy(digits, start, length), &rest, 10);

		if (!*rest)
			return memory_check(json_object_new_int64(count));
	}
	if (*start != 'n')
		(void)json_parse(start, length, &value);
	return value;
}

static bool sift_value(struct sifting *sifting, const struct json_filter *filter,
		       json_object **value);

/* What is wanted of any member or element, whatever its name. */
static const struct json_filter *any_below(const struct json_filter *filter)
{
	return filter->whole ? filter : filter->every;
}

static bool sift_member(struct sifting *sifting, const struct json_filter *filter,
			json_object *object)
{
	if (!pass_mark(sifting, '"'))
		return false;

	const char *name = sifting->at;

	/* With an escape in it, it could be any name. */
	if (!pass_string(sifting) || (filter && sifting->escaped))
		return false;

	size_t length = (size_t)(sifting->at - 1 - name);
	const struct json_filter *any = filter ? any_below(filter) : NULL;
	const struct json_filter *wanted = filter && !any ? find_member(filter, name, length) : any;
	json_object *value = NULL;
	bool sound = pass_mark(sifting, ':') && sift_value(sifting, wanted, &value);

	if (any) {
		char *key = xstrndup(name, length);

		json_set(object, key, value);
		free(key);
	} else if (wanted) {
		json_set_borrowing(object, wanted->name, value);
	}
	return sound;
}

/* Elements all stay, since a rule can ask if there are any. */
static bool sift_element(struct sifting *sifting, const struct json_filter *filter,
			 json_object *array)
{
	static const struct json_filter presence;
	json_object *value = NULL;

	if (!filter)
		return sift_value(sifting, NULL, &value);

	bool sound = sift_value(sifting, any_below(filter) ? any_below(filter) : &presence, &value);

	json_append(array, value);
	return sound;
}

/* From after the opening bracket. */
static bool sift_items(struct sifting *sifting, const struct json_filter *filter,
		       json_object **value, char closer)
{
	if (filter)
		*value = closer == '}' ? json_new_object() : json_new_array();
	if (pass_mark(sifting, closer))
		return true;
	do {
		if (!(closer == '}' ? sift_member : sift_element)(sifting, filter, *value))
			return false;
	} while (pass_mark(sifting, ','));
	return pass(sifting, closer);
}

/* With a NULL sieve it is only passed. Otherwise *value is to be released, even after a failure. */
static bool sift_value(struct sifting *sifting, const struct json_filter *filter,
		       json_object **value)
{
	pass_blanks(sifting);
	if (sifting->at == sifting->end || ++sifting->depth >= JSON_DEPTH_LIMIT)
		return false;

	const char *start = sifting->at;
	char closer = (char)(pass(sifting, '{') ? '}' : pass(sifting, '[') ? ']' : '\0');

	if (!(closer ? sift_items(sifting, filter, value, closer) : pass_scalar(sifting)))
		return false;
	if (filter && !closer)
		*value = make_scalar(sifting, start);
	sifting->depth--;
	return true;
}

json_object *json_filter_parse(const struct json_filter *filter, const char *text, size_t length)
{
	struct sifting sifting = { .at = text, .end = text + length };
	json_object *value = NULL;
	bool sound = sift_value(&sifting, filter, &value);

	pass_blanks(&sifting);

	/* json-c reads more than JSON, and has the last word on whatever was not passed. */
	if (!sound || sifting.at != sifting.end) {
		json_object_put(value);
		(void)json_parse(text, length, &value);
	}
	return value;
}
