#include "base/toml.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "base/textfile.h"

#define DIGITS "0123456789"
#define KEY_BYTES DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_-"
#define BARE_BYTES KEY_BYTES "+.:"

struct reader {
	const char *at;
	int line;
	json_object *top, *lines;
};

/* Where a dotted key leads: the last part's name, in the table that the other parts name. */
struct slot {
	json_object *table;
	struct buffer name;
};

/* Moves past `word` if it comes next. */
static bool take(struct reader *reader, const char *word)
{
	const char *after = text_after(reader->at, word);

	if (after) {
		reader->at = after;
		reader->line += *word == '\n';
	}
	return after != NULL;
}

static void skip_blanks(struct reader *reader)
{
	while (take(reader, " ") || take(reader, "\t") || take(reader, TEXTFILE_NO_BREAK_SPACE))
		continue;
}

static void skip_comment(struct reader *reader)
{
	skip_blanks(reader);
	if (*reader->at == '#')
		reader->at += strcspn(reader->at, "\n");
}

static void skip_lines(struct reader *reader)
{
	do
		skip_comment(reader);
	while (take(reader, "\n"));
}

static int read_code_point(struct reader *reader, size_t digits, struct buffer *out)
{
	char hex[9] = { 0 };

	if (strspn(reader->at, DIGITS "abcdefABCDEF") >= digits)
		memcpy(hex, reader->at, digits);

	unsigned long code = strtoul(hex, NULL, 16);

	if (!code || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return error_set("an escape names no character; write \\\\ for a backslash");
	reader->at += digits;

	static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	buffer_add_char(out, (char)(leads[more] | code >> 6 * more));
	while (more--)
		buffer_add_char(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
	return 0;
}

/* Reads what follows a backslash. */
static int read_escape(struct reader *reader, bool multiline, struct buffer *out)
{
	static const char letters[] = "btnfre\"\\", meanings[] = "\b\t\n\f\r\033\"\\";
	const char *letter = *reader->at ? strchr(letters, *reader->at) : NULL;

	if (letter) {
		buffer_add_char(out, meanings[letter - letters]);
		reader->at++;
		return 0;
	}
	if (take(reader, "x"))
		return read_code_point(reader, 2, out);
	if (take(reader, "u"))
		return read_code_point(reader, 4, out);
	if (take(reader, "U"))
		return read_code_point(reader, 8, out);

	/* A backslash at the end of a line joins it to the next text. */
	if (!multiline || reader->at[strspn(reader->at, " \t")] != '\n')
		return error_set(
			"a backslash starts no escape; write \\\\, or use ' for the quotes");
	while (take(reader, " ") || take(reader, "\t") || take(reader, "\n"))
		continue;
	return 0;
}

static bool starts_string(const struct reader *reader)
{
	return *reader->at == '"' || *reader->at == '\'';
}

static int read_string(struct reader *reader, struct buffer *out)
{
	const char quote[] = { *reader->at, '\0' };
	bool multiline = strspn(reader->at, quote) >= 3;
	size_t width = multiline ? 3 : 1;
	int first_line = reader->line;

	reader->at += width;
	if (multiline)
		take(reader, "\n");
	for (size_t quotes; (quotes = strspn(reader->at, quote)) < width || multiline;) {
		/* Up to two quotes may come just before the three that close the string. */
		if (quotes >= width) {
			buffer_add(out, reader->at, quotes > 5 ? 2 : quotes - 3);
			reader->at += quotes > 5 ? 2 : quotes - 3;
			break;
		}
		if (!*reader->at || (*reader->at == '\n' && !multiline)) {
			reader->line = first_line;
			return error_set("a string is not closed; close it with %s",
					 multiline ? "three quotes"
						   : "a quote, or use \"\"\" for several lines");
		}
		if (*quote == '"' && take(reader, "\\")) {
			if (read_escape(reader, multiline, out) < 0)
				return -1;
		} else {
			reader->line += *reader->at == '\n';
			buffer_add_char(out, *reader->at++);
		}
	}
	reader->at += width;
	return 0;
}

static int read_name(struct reader *reader, struct buffer *name)
{
	size_t length = strspn(reader->at, KEY_BYTES);

	buffer_free(name);
	if (starts_string(reader))
		return read_string(reader, name);
	if (!length)
		return error_set("there is no key here; write KEY = \"VALUE\"");
	buffer_add(name, reader->at, length);
	reader->at += length;
	return 0;
}

static json_object *slot_value(const struct slot *slot)
{
	return json_get(slot->table, buffer_text(&slot->name));
}

static int given_twice(const struct slot *slot)
{
	return error_set("'%s' is given twice; keep one", buffer_text(&slot->name));
}

/*
 * Returns the table in the slot, which is made if need be, or the last of an array of tables. Fails
 * if the slot holds any other value.
 */
static json_object *open_table(const struct slot *slot)
{
	json_object *value = slot_value(slot);

	if (!value)
		return json_set(slot->table, buffer_text(&slot->name), json_new_object());
	if (json_object_is_type(value, json_type_array) && json_object_array_length(value))
		value = json_object_array_get_idx(value, json_object_array_length(value) - 1);
	if (json_object_is_type(value, json_type_object))
		return value;
	given_twice(slot);
	return NULL;
}

/* Reads a dotted key, starting from the slot's table. The caller frees the slot's name. */
static int read_key(struct reader *reader, struct slot *slot)
{
	for (int parts = 0; parts < TOML_DEPTH_LIMIT; parts++) {
		skip_blanks(reader);
		if (read_name(reader, &slot->name) < 0)
			return -1;
		if (slot->table == reader->top && !slot_value(slot))
			json_set_count(reader->lines, buffer_text(&slot->name), reader->line);
		skip_blanks(reader);
		if (!take(reader, "."))
			return 0;
		if (!(slot->table = open_table(slot)))
			return -1;
	}
	return error_set("a key has over %d parts; flatten it", TOML_DEPTH_LIMIT);
}

static int read_value(struct reader *reader, int depth, json_object **value);

static int read_pair(struct reader *reader, json_object *table, int depth)
{
	struct slot slot = { .table = table };
	json_object *value = NULL;
	int status = read_key(reader, &slot);

	if (status == 0 && !take(reader, "="))
		status = error_set("no = follows '%s'; write KEY = \"VALUE\"",
				   buffer_text(&slot.name));
	if (status == 0 && slot_value(&slot))
		status = given_twice(&slot);
	if (status == 0)
		status = read_value(reader, depth, &value);
	if (value)
		json_set(slot.table, buffer_text(&slot.name), value);
	buffer_free(&slot.name);
	return status;
}

/* Reads the inside of an array or an inline table, up to its closing bracket. */
static int read_elements(struct reader *reader, json_object *parent, const char *closing, int depth)
{
	if (depth > TOML_DEPTH_LIMIT)
		return error_set("it is nested over %d deep; flatten it", TOML_DEPTH_LIMIT);
	for (skip_lines(reader); !take(reader, closing); skip_lines(reader)) {
		json_object *item = NULL;
		int status = *closing == '}' ? read_pair(reader, parent, depth)
					     : read_value(reader, depth, &item);

		if (item)
			json_append(parent, item);
		if (status < 0)
			return -1;
		skip_lines(reader);
		if (!take(reader, ",") && *reader->at != *closing)
			return error_set("a comma or a closing %s is missing; add it", closing);
	}
	return 0;
}

static int read_bare_value(struct reader *reader, struct buffer *text)
{
	static const char *const words[] = { "true", "false", "inf", "nan" };
	const char *at = reader->at;
	size_t length = strspn(at, BARE_BYTES);

	/* A space may stand between a date and its time. */
	if (length == strlen("YYYY-MM-DD") && at[4] == '-' && at[length] == ' ' &&
	    isdigit((unsigned char)at[length + 1]))
		length += 1 + strspn(at + length + 1, BARE_BYTES);
	buffer_add(text, at, length);
	reader->at += length;

	const char *magnitude = buffer_text(text) + strspn(buffer_text(text), "+-");

	if (isdigit((unsigned char)*magnitude) || text_find(words, COUNT_OF(words), magnitude) >= 0)
		return 0;
	return error_set("the value is missing or not quoted; put it between plain \" quotes");
}

/* The caller releases `value`, also after a failure. */
static int read_value(struct reader *reader, int depth, json_object **value)
{
	struct buffer text = { 0 };

	skip_blanks(reader);
	if (take(reader, "["))
		return read_elements(reader, *value = json_new_array(), "]", depth + 1);
	if (take(reader, "{"))
		return read_elements(reader, *value = json_new_object(), "}", depth + 1);

	int status =
		starts_string(reader) ? read_string(reader, &text) : read_bare_value(reader, &text);

	*value = json_new_text(buffer_text(&text));
	buffer_free(&text);
	return status;
}

static json_object *append_table(const struct slot *slot)
{
	json_object *array = slot_value(slot);

	if (!array)
		array = json_set(slot->table, buffer_text(&slot->name), json_new_array());
	if (!json_object_is_type(array, json_type_array)) {
		given_twice(slot);
		return NULL;
	}
	json_append(array, json_new_object());
	return open_table(slot);
}

/* Reads the rest of [NAME] or [[NAME]], and returns the table that the keys below it go in. */
static json_object *read_heading(struct reader *reader)
{
	struct slot slot = { .table = reader->top };
	bool repeats = take(reader, "[");
	json_object *table = NULL;

	if (read_key(reader, &slot) == 0) {
		if (take(reader, repeats ? "]]" : "]"))
			table = repeats ? append_table(&slot) : open_table(&slot);
		else
			error_set("the heading is not closed; write [NAME]");
	}
	buffer_free(&slot.name);
	return table;
}

static int read_document(struct reader *reader)
{
	json_object *table = reader->top;

	for (skip_lines(reader); *reader->at; skip_lines(reader)) {
		if (take(reader, "[") ? !(table = read_heading(reader))
				      : read_pair(reader, table, 0) < 0)
			return -1;
		skip_comment(reader);
		if (*reader->at && *reader->at != '\n')
			return error_set(
				"more follows the value; write one KEY = \"VALUE\" a line, "
				"with \\\" for a quote inside it");
	}
	return 0;
}

json_object *toml_parse(const char *text, json_object **lines)
{
	struct reader reader = { text, 1, json_new_object(), json_new_object() };

	*lines = NULL;
	if (read_document(&reader) < 0) {
		error_wrap("line %d", reader.line);
		json_object_put(reader.top);
		json_object_put(reader.lines);
		return NULL;
	}
	*lines = reader.lines;
	return reader.top;
}
