#include "base/json_filter.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
	COUNT_DIGITS = 18 /* any number of this many digits fits in an int64_t */
};

struct scanner {
	const char *at, *end;
	const char *last_quote; /* of the whole text */
	int depth;
	bool escaped; /* the last string had a backslash in it */
};

static size_t bucket_of(const char *name, size_t length)
{
	return length ? (length + (unsigned char)*name) % JSON_FILTER_BUCKETS : 0;
}

static struct json_filter *find_member(const struct json_filter *filter, const char *name,
				       size_t length)
{
	struct json_filter *member = filter->members[bucket_of(name, length)];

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
		struct json_filter **bucket = &filter->members[bucket_of(name, strlen(name))];

		*below = (struct json_filter){ .name = name,
					       .length = strlen(name),
					       .next = *bucket };
		*bucket = below;
		filter->has_members = true;
	} else {
		filter->every = below;
	}

	/* A member could match both a named filter and `every`. Build it whole, to satisfy both. */
	filter->whole = filter->whole || (filter->has_members && filter->every);
	return below;
}

static bool skip(struct scanner *scanner, char byte)
{
	if (scanner->at == scanner->end || *scanner->at != byte)
		return false;
	scanner->at++;
	return true;
}

static void skip_blanks(struct scanner *scanner)
{
	while (skip(scanner, ' ') || skip(scanner, '\t') || skip(scanner, '\r'))
		;
}

static bool skip_mark(struct scanner *scanner, char mark)
{
	if (skip(scanner, mark))
		return true;
	skip_blanks(scanner);
	return skip(scanner, mark);
}

static bool skip_word(struct scanner *scanner, const char *word)
{
	while (*word && skip(scanner, *word))
		word++;
	return !*word;
}

static bool skip_digits(struct scanner *scanner)
{
	const char *start = scanner->at;

	while (scanner->at < scanner->end && isdigit((unsigned char)*scanner->at))
		scanner->at++;
	return scanner->at > start;
}

static bool skip_number(struct scanner *scanner)
{
	skip(scanner, '-');
	if (!skip(scanner, '0') && !skip_digits(scanner))
		return false;
	if (skip(scanner, '.') && !skip_digits(scanner))
		return false;
	if (!skip(scanner, 'e') && !skip(scanner, 'E'))
		return true;
	if (!skip(scanner, '+'))
		skip(scanner, '-');
	return skip_digits(scanner);
}

/* `at` follows a backslash. Returns the end of the escape sequence, or NULL if it is invalid. */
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

/* Skips the rest of a string whose opening quote has been read. */
static bool skip_string(struct scanner *scanner)
{
	static const bool special[UCHAR_MAX + 1] = { ['\0'] = true, ['"'] = true, ['\\'] = true };
	const char *at = scanner->at;

	scanner->escaped = false;
	while (at && at <= scanner->last_quote) {
		/* A quote lies ahead, so this loop, the hottest, need not test for the end. */
		while (!special[(unsigned char)*at])
			at++;
		if (*at != '\\') {
			scanner->at = at + 1;
			return *at == '"';
		}
		scanner->escaped = true;
		at = escape_end(at + 1, scanner->end);
	}
	return false;
}

static bool skip_scalar(struct scanner *scanner)
{
	switch (*scanner->at) {
	case '"':
		scanner->at++;
		return skip_string(scanner);
	case 't':
		return skip_word(scanner, "true");
	case 'f':
		return skip_word(scanner, "false");
	case 'n':
		return skip_word(scanner, "null");
	default:
		return skip_number(scanner);
	}
}

/*
 * Builds the scalar that runs from `start` to the scanner's position. json-c's tokener is slow to
 * start, so it is used only for strings with escapes and for numbers that are not plain counts.
 */
static json_object *make_scalar(const struct scanner *scanner, const char *start)
{
	size_t length = (size_t)(scanner->at - start);
	json_object *value = NULL;

	if (*start == '"' && !scanner->escaped)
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

static bool read_value(struct scanner *scanner, const struct json_filter *filter,
		       json_object **value);

/* The filter that applies to every member or element, or NULL if there is none. */
static const struct json_filter *any_below(const struct json_filter *filter)
{
	return filter->whole ? filter : filter->every;
}

static bool read_member(struct scanner *scanner, const struct json_filter *filter,
			json_object *object)
{
	if (!skip_mark(scanner, '"'))
		return false;

	const char *name = scanner->at;

	/* A name with an escape could decode to a wanted one, so leave this text to json-c. */
	if (!skip_string(scanner) || (filter && scanner->escaped))
		return false;

	size_t length = (size_t)(scanner->at - 1 - name);
	const struct json_filter *any = filter ? any_below(filter) : NULL;
	const struct json_filter *wanted = filter && !any ? find_member(filter, name, length) : any;
	json_object *value = NULL;
	bool valid = skip_mark(scanner, ':') && read_value(scanner, wanted, &value);

	if (any) {
		char *key = xstrndup(name, length);

		json_set(object, key, value);
		free(key);
	} else if (wanted) {
		json_set_borrowing(object, wanted->name, value);
	}
	return valid;
}

/* Every element is kept, if only as an empty shell: a rule can test whether an array is empty. */
static bool read_element(struct scanner *scanner, const struct json_filter *filter,
			 json_object *array)
{
	static const struct json_filter presence;
	json_object *value = NULL;

	if (!filter)
		return read_value(scanner, NULL, &value);

	bool valid = read_value(scanner, any_below(filter) ? any_below(filter) : &presence, &value);

	json_append(array, value);
	return valid;
}

/* Reads the rest of an object or array whose opening bracket has been read. */
static bool read_items(struct scanner *scanner, const struct json_filter *filter,
		       json_object **value, char closer)
{
	if (filter)
		*value = closer == '}' ? json_new_object() : json_new_array();
	if (skip_mark(scanner, closer))
		return true;
	do {
		if (!(closer == '}' ? read_member : read_element)(scanner, filter, *value))
			return false;
	} while (skip_mark(scanner, ','));
	return skip(scanner, closer);
}

/* Reads one value, or skips it if `filter` is NULL. The caller releases *value, even on failure. */
static bool read_value(struct scanner *scanner, const struct json_filter *filter,
		       json_object **value)
{
	skip_blanks(scanner);
	if (scanner->at == scanner->end || ++scanner->depth >= JSON_DEPTH_LIMIT)
		return false;

	const char *start = scanner->at;
	char closer = (char)(skip(scanner, '{') ? '}' : skip(scanner, '[') ? ']' : '\0');

	if (!(closer ? read_items(scanner, filter, value, closer) : skip_scalar(scanner)))
		return false;
	if (filter && !closer)
		*value = make_scalar(scanner, start);
	scanner->depth--;
	return true;
}

json_object *json_filter_parse(const struct json_filter *filter, const char *text, size_t length)
{
	struct scanner scanner = { .at = text,
				   .end = text + length,
				   .last_quote = memrchr(text, '"', length) };
	json_object *value = NULL;
	bool valid = read_value(&scanner, filter, &value);

	skip_blanks(&scanner);

	/* json-c accepts some text that this scanner does not, so let it decide about that text. */
	if (!valid || scanner.at != scanner.end) {
		json_object_put(value);
		(void)json_parse(text, length, &value);
	}
	return value;
}
