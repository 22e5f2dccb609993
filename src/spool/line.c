#include "spool/line.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/list.h"
#include "base/text.h"
#include "job/ids.h"
#include "job/usage.h"

/* Numbers from the disk are kept this small, so that adding a few cannot overflow. */
#define LARGEST (INT64_MAX / 16)

static bool needs_escape(char byte)
{
	return (unsigned char)byte < 0x20 || byte == 0x7f || byte == '\\';
}

static void write_key(struct buffer *out, const char *key)
{
	buffer_add_char(out, '\t');
	buffer_add_text(out, key);
	buffer_add_char(out, '=');
}

static void write_text(struct buffer *out, const char *key, const char *text)
{
	write_key(out, key);
	for (;; text++) {
		const char *start = text;

		while (!needs_escape(*text))
			text++;
		buffer_add(out, start, (size_t)(text - start));
		if (!*text)
			return;
		if (*text == '\\')
			buffer_add_text(out, "\\\\");
		else if (*text == '\t' || *text == '\n')
			buffer_add_text(out, *text == '\t' ? "\\t" : "\\n");
		else
			buffer_printf(out, "\\x%02x", *text);
	}
}

static void write_number(struct buffer *out, const char *key, int64_t number)
{
	write_key(out, key);
	buffer_printf(out, "%" PRId64, number < LARGEST ? number : LARGEST);
}

static void write_field(struct buffer *out, const struct field *field, const void *member)
{
	const char *const *text = member;
	const struct list_view *list = member;
	const struct ids *ids = member;
	const int64_t *number = member;
	const unsigned *word = member;

	switch (field->kind) {
	case FIELD_TEXT:
		if (*text)
			write_text(out, field->key, *text);
		break;
	case FIELD_LIST:
		for (size_t i = 0; i < list->count; i++)
			write_text(out, field->key, list->items[i]);
		break;
	case FIELD_IDS:
	case FIELD_NUMBERS:
		for (size_t i = 0; i < ids->count; i++)
			write_number(out, field->key, ids->items[i]);
		break;
	case FIELD_NUMBER:
	case FIELD_MAYBE:
		if (*number > 0 || (*number == 0 && field->kind == FIELD_MAYBE))
			write_number(out, field->key, *number);
		break;
	case FIELD_SIGNED:
		if (*number)
			write_number(out, field->key, *number);
		break;
	case FIELD_FLAG:
		if (*(const bool *)member)
			write_text(out, field->key, "yes");
		break;
	case FIELD_WORD:
		if (*word)
			write_text(out, field->key, field->words[*word]);
		break;
	}
}

void line_write(struct buffer *out, msec at, const char *type, const struct field *fields,
		const void *object)
{
	buffer_printf(out, "%" PRId64 "\t%s", at > 0 ? at : 1, type);
	for (; fields->key; fields++)
		write_field(out, fields, (const char *)object + fields->offset);
	buffer_add_char(out, '\n');
}

const char *line_next(const struct buffer *text, size_t *offset, size_t *length)
{
	const char *start = buffer_text(text) + *offset;
	const char *end = memchr(start, '\n', text->length - *offset);

	if (!end)
		return NULL;
	*length = (size_t)(end - start);
	*offset += *length + 1;
	return start;
}

bool line_is(const char *text, size_t length, const char *type)
{
	const char *tab = memchr(text, '\t', length), *end = text + length;
	size_t size = strlen(type);

	return tab && (size_t)(end - tab) > size && memcmp(tab + 1, type, size) == 0 &&
	       (tab + 1 + size == end || tab[1 + size] == '\t');
}

static bool read_number(const char *text, int64_t *number)
{
	const char *start = text;

	for (*number = 0; *text >= '0' && *text <= '9' && *number <= LARGEST; text++)
		*number = *number * 10 + (*text - '0');
	return text > start && !*text && *number <= LARGEST;
}

static bool read_signed(const char *text, int64_t *number)
{
	bool read = read_number(text + (*text == '-'), number);

	*number = *text == '-' ? -*number : *number;
	return read;
}

/* Like strsep() with one separator, and several times faster. */
static char *cut_at(char **rest, char separator)
{
	char *start = *rest, *end = start ? strchr(start, separator) : NULL;

	if (end)
		*end++ = '\0';
	*rest = end;
	return start;
}

int line_split(const char *text, size_t length, struct arena *arena, struct line *line)
{
	line->fields = arena_strndup(arena, text, length);

	const char *time = cut_at(&line->fields, '\t');

	line->type = cut_at(&line->fields, '\t');
	if (memchr(text, '\0', length) || !line->type || !read_number(time, &line->at) || !line->at)
		return error_set("it is not a line of errand's");
	return 0;
}

static bool unescape(char *text)
{
	static const char digits[] = "0123456789abcdef";
	char *out = strchr(text, '\\');

	if (!out)
		return true;
	for (const char *in = out; *in; in++) {
		if (*in != '\\') {
			*out++ = *in;
		} else if (*++in == 'x' && strspn(in + 1, digits) >= 2) {
			*out++ = (char)strtol((char[]){ in[1], in[2], '\0' }, NULL, 16);
			in += 2;
		} else if (*in == 't' || *in == 'n') {
			*out++ = *in == 't' ? '\t' : '\n';
		} else if (*in == '\\') {
			*out++ = '\\';
		} else {
			return false;
		}
	}
	*out = '\0';
	return true;
}

/* Makes room in the arena for one more element, and a zeroed one after it. */
static void *grow(struct arena *arena, void *items, size_t count, size_t size)
{
	if (count & (count - 1))
		return items;

	void *larger = arena_alloc(arena, (2 * count + 2) * size);

	return count ? memcpy(larger, items, count * size) : larger;
}

static bool read_field(const struct field *field, char *value, void *member, struct arena *arena)
{
	struct list_view *list = member;
	char **items;
	struct ids *ids = member;
	int word;

	switch (field->kind) {
	case FIELD_TEXT:
		*(const char **)member = value;
		return unescape(value);
	case FIELD_LIST:
		items = grow(arena, (void *)list->items, list->count, sizeof(char *));
		items[list->count++] = value;
		list->items = items;
		return unescape(value);
	case FIELD_NUMBERS:
		ids->items = grow(arena, ids->items, ids->count, sizeof(job_id));
		return read_number(value, &ids->items[ids->count++]);
	case FIELD_IDS:
		ids->items = grow(arena, ids->items, ids->count, sizeof(job_id));
		return (ids->items[ids->count++] = id_parse(value)) != 0;
	case FIELD_NUMBER:
	case FIELD_MAYBE:
		return read_number(value, member);
	case FIELD_SIGNED:
		return read_signed(value, member);
	case FIELD_FLAG:
		return *(bool *)member = strcmp(value, "yes") == 0;
	case FIELD_WORD:
		word = text_find(field->words, field->word_count, value);
		*(unsigned *)member = word > 0 ? (unsigned)word : 0;
		return word >= 0;
	}
	return false;
}

static const struct field *find_field(const struct field *from, const char *key)
{
	for (; from->key; from++)
		if (from->key[0] == key[0] && strcmp(from->key, key) == 0)
			return from;
	return NULL;
}

int line_read(struct line *line, const struct field *fields, void *object, struct arena *arena)
{
	const struct field *last = fields;

	for (const struct field *field = fields; field->key; field++)
		if (field->kind == FIELD_MAYBE)
			*(int64_t *)((char *)object + field->offset) = UNKNOWN;

	for (char *value; (value = cut_at(&line->fields, '\t'));) {
		const char *key = cut_at(&value, '=');

		if (!value)
			return error_set("a field has no value");

		/* Fields are written in the table's order, so search from the last key first. */
		const struct field *field = find_field(last, key);

		if (!field && !(field = find_field(fields, key)))
			continue;
		if (!read_field(field, value, (char *)object + field->offset, arena))
			return error_set("its '%s' cannot be read", key);
		last = field;
	}
	return 0;
}

int line_parse(const char *text, size_t length, const struct field *fields, void *object,
	       struct arena *arena)
{
	struct line line;

	if (line_split(text, length, arena, &line) < 0)
		return -1;
	return line_read(&line, fields, object, arena);
}
