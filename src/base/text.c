#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define REPLACEMENT "\xef\xbf\xbd"

enum {
	ESCAPE = 0x1b,
	LONGEST_NAME = 64,
	SUGGESTIONS = 3
};

/*
 * The length of the character at `bytes`, or 0 if none starts there. mbrtowc() would depend on the
 * locale, and lets through code points that JSON readers refuse.
 */
static size_t decode(const char *bytes, size_t length, uint32_t *point)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	unsigned char lead = (unsigned char)bytes[0];

	*point = lead;
	if (lead < 0x80)
		return 1;

	size_t size = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);

	if (lead < 0xc0 || lead > 0xf4 || size > length)
		return 0;
	*point &= 0xffU >> (size + 1);
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*point = *point << 6 | (bytes[i] & 0x3f);
	}
	if (*point < least[size] || *point > 0x10ffff || (*point >= 0xd800 && *point <= 0xdfff))
		return 0;
	return size;
}

void text_add_utf8(struct buffer *out, const char *bytes, size_t length)
{
	size_t copied = 0;
	uint32_t point;

	for (size_t at = 0, size; at < length; at += size) {
		size = decode(bytes + at, length - at, &point);
		if (size == 0) {
			buffer_add(out, bytes + copied, at - copied);
			buffer_add_text(out, REPLACEMENT);
			size = 1;
			copied = at + 1;
		}
	}
	if (copied < length)
		buffer_add(out, bytes + copied, length - copied);
}

/*
 * How many bytes to drop at an ESC. A CSI sequence, such as a colour, goes whole so that the text
 * stays readable. Any other sequence is harmless once its ESC is gone.
 */
static size_t escape_length(const char *bytes, size_t length)
{
	size_t at = 2;

	if (length < 2 || bytes[1] != '[')
		return 1;
	while (at < length && bytes[at] >= 0x20 && bytes[at] < 0x40)
		at++;
	return at < length && bytes[at] >= 0x40 && bytes[at] < 0x7f ? at + 1 : 1;
}

static bool is_control(uint32_t point)
{
	return point < 0x20 || (point >= 0x7f && point < 0xa0) ||
	       (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

void text_add_clean(struct buffer *out, const char *bytes, size_t length, bool lines)
{
	uint32_t point;

	for (size_t at = 0, size; at < length; at += size ? size : 1) {
		size = 0;
		while (at + size < length && bytes[at + size] >= ' ' && bytes[at + size] <= '~')
			size++;
		if (size > 0) {
			buffer_add(out, bytes + at, size);
			continue;
		}
		size = decode(bytes + at, length - at, &point);
		if (size == 0)
			buffer_add_text(out, REPLACEMENT);
		else if (point == ESCAPE)
			size = escape_length(bytes + at, length - at);
		else if (point == '\n' || point == '\t')
			buffer_add(out, lines ? bytes + at : " ", 1);
		else if (!is_control(point))
			buffer_add(out, bytes + at, size);
	}
}

char *text_clean(const char *text)
{
	struct buffer out = { 0 };

	text_add_clean(&out, text, strlen(text), false);
	return buffer_take(&out);
}

size_t text_cut(const char *bytes, size_t length, size_t limit)
{
	if (length <= limit)
		return length;
	for (size_t back = 0; back < 4 && back <= limit; back++)
		if ((bytes[limit - back] & 0xc0) != 0x80)
			return limit - back;
	return limit;
}

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The edit distance between two names. Swapping two neighbours is one edit; case is ignored. */
static size_t distance(const char *a, const char *b)
{
	size_t rows = strlen(a), columns = strlen(b), cost[LONGEST_NAME + 1][LONGEST_NAME + 1];

	if (rows > LONGEST_NAME || columns > LONGEST_NAME)
		return SIZE_MAX;
	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (i == 0 || j == 0) {
				cost[i][j] = i + j;
				continue;
			}
			cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
					   cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[rows][columns];
}

/* The edit distance, except that a name which contains the typed text is at most two edits away. */
static size_t nearness(const char *typed, const char *known)
{
	size_t edits = distance(typed, known);

	return strlen(typed) >= 3 && strcasestr(known, typed) ? least(edits, 2) : edits;
}

char *text_suggest(const char *typed, const struct list *known)
{
	struct buffer out = { 0 };
	size_t best = strlen(typed) < 3 ? 1 : 2, named = 0;

	for (size_t i = 0; i < known->count; i++)
		best = least(best, nearness(typed, known->items[i]));
	for (size_t i = 0; i < known->count && named < SUGGESTIONS; i++)
		if (nearness(typed, known->items[i]) == best)
			buffer_printf(&out, "%s '%s'", named++ ? " or" : "; did you mean",
				      known->items[i]);
	if (named)
		buffer_add_char(&out, '?');
	return buffer_take(&out);
}

struct short_text text_printf(const char *format, ...)
{
	struct short_text result;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(result.text, sizeof(result.text), format, arguments);
	va_end(arguments);
	return result;
}

bool text_equal(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

int text_find(const char *const *names, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (names[i] && names[i][0] == name[0] && strcmp(names[i], name) == 0)
			return (int)i;
	return -1;
}

bool text_switch(const char *text, bool *on)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (strcasecmp(text, words[i]) == 0) {
			*on = i % 2;
			return true;
		}
	}
	return false;
}

uint64_t text_hash(uint64_t hash, const char *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
	return hash;
}
