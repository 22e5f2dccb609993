#include "view/table_abridge.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "view/width.h"

enum {
	DOTS = sizeof(WIDTH_ELLIPSIS) - 1,
	LEAST_CONTEXT = 2 /* bytes kept before a difference that is deep inside a long word */
};

static bool ends_word(char byte)
{
	return byte == ' ' || byte == '/' || byte == '=';
}

static size_t width_between(const struct abridged *title, size_t from, size_t to)
{
	return to > from ? width_of(title->text + from, to - from) : 0;
}

static int by_text(const void *a, const void *b)
{
	const struct abridged *first = *(struct abridged *const *)a;
	const struct abridged *second = *(struct abridged *const *)b;
	int order = memcmp(first->text, second->text, MIN(first->length, second->length));

	return order ? order : (first->length > second->length) - (first->length < second->length);
}

static size_t shared_start(const struct abridged *a, const struct abridged *b)
{
	size_t length = 0;

	while (length < MIN(a->length, b->length) && a->text[length] == b->text[length])
		length++;
	return length;
}

static size_t word_end(const struct abridged *title, size_t at)
{
	while (at < title->length && !ends_word(title->text[at]))
		at++;
	return at;
}

/* Where the text resumes after the ellipsis: the start of the word at `at`, unless that is far. */
static size_t word_start(const struct abridged *title, size_t at, size_t columns)
{
	size_t start = at;

	while (start > 0 && !ends_word(title->text[start - 1]))
		start--;
	if (width_between(title, start, at) + (size_t)2 * DOTS < columns)
		return start;
	return text_cut(title->text, title->length, at - MIN(at, LEAST_CONTEXT));
}

/* Whether cutting the title's end would spoil the word that holds the byte `at`. */
static bool hides(const struct abridged *title, size_t at, size_t columns)
{
	size_t room = columns - (title->rest ? DOTS : 0);

	return width_between(title, title->rest, title->length) > room &&
	       width_between(title, title->rest, word_end(title, at)) + DOTS > room;
}

/* Whether two neighbours are equal, or start with so many equal words that a cut confuses them. */
static bool look_alike(const struct abridged *a, const struct abridged *b, size_t columns)
{
	size_t shared = shared_start(a, b);

	if (shared == a->length && shared == b->length)
		return true;
	return word_start(a, shared, columns) > a->rest + DOTS &&
	       (hides(a, shared, columns) || hides(b, shared, columns));
}

/* The offset in `title` after the last word in which it differs from `other`. */
static size_t difference_end(const struct abridged *title, const struct abridged *other)
{
	size_t end = title->length;

	for (size_t at = other->length; end > title->rest && at > 0; end--)
		if (title->text[end - 1] != other->text[--at])
			break;
	return word_end(title, end);
}

/* The first words, which say what kind of job this is, get the room that the differences leave. */
static size_t head_length(struct abridged *const *titles, size_t count, size_t columns)
{
	const struct abridged *first = titles[0];
	size_t needed = 0;

	for (size_t i = 0; i < count; i++) {
		const struct abridged *title = titles[i];
		size_t end = difference_end(title, titles[i ? 0 : count - 1]);
		size_t after = width_between(title, end, title->length);
		size_t width = DOTS + width_between(title, title->rest, end) + MIN(after, DOTS);

		needed = MAX(needed, width);
	}

	size_t head = width_fit(first->text, first->rest - DOTS, columns - MIN(needed, columns));

	while (head > 0 && !ends_word(first->text[head]))
		head--;
	return head;
}

/* Abridges each run of titles that look alike. The titles are sorted, and have the same `rest`. */
static void separate(struct abridged **titles, size_t count, size_t columns)
{
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count; end++)
			if (!look_alike(titles[end - 1], titles[end], columns))
				break;
		if (by_text(&titles[first], &titles[end - 1]) == 0)
			continue;

		size_t rest = word_start(titles[first],
					 shared_start(titles[first], titles[end - 1]), columns);

		for (size_t i = first; i < end; i++)
			titles[i]->rest = rest;

		size_t head = head_length(titles + first, end - first, columns);

		for (size_t i = first; i < end; i++)
			titles[i]->head = head;

		/* Some of them may share a longer start, and still look alike. */
		separate(titles + first, end - first, columns);
	}
}

void abridge_titles(struct abridged *titles, size_t count, size_t columns)
{
	struct abridged **sorted = xcalloc(count, sizeof(struct abridged *));

	for (size_t i = 0; i < count; i++)
		sorted[i] = &titles[i];
	qsort(sorted, count, sizeof(struct abridged *), by_text);
	if (columns > (size_t)3 * DOTS)
		separate(sorted, count, columns);
	free(sorted);
}

void abridge_add(struct buffer *out, const struct abridged *title)
{
	buffer_add(out, title->text, title->head);
	buffer_add(out, WIDTH_ELLIPSIS, title->rest ? DOTS : 0);
	buffer_add(out, title->text + title->rest, title->length - title->rest);
}
