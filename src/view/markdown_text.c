#include "view/markdown_text.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "job/notice.h"
#include "view/phrase.h"

enum {
	SHORTEST_FENCE = 3
};

void markdown_excerpt(struct buffer *out, const char *lead, const char *text, size_t limit)
{
	if (!text)
		return;

	size_t length = text_cut(text, strlen(text), limit);
	char *excerpt = xasprintf("%.*s%s", (int)length, text, text[length] ? "..." : "");

	buffer_add_text(out, lead);
	phrase_quote(out, VOICE_MARKDOWN, excerpt);
	free(excerpt);
}

void markdown_title(struct buffer *out, const struct job *job, size_t limit)
{
	char *title = job_title(job);

	markdown_excerpt(out, ": ", title, limit);
	free(title);
}

/* Replaces `block` with a code block of `shown` bytes of the text. Returns whether that fits. */
static bool render(struct buffer *block, const struct fence *fence, size_t shown)
{
	struct buffer text = { 0 }, marks = { 0 };

	text_add_clean(&text, fence->bytes + (fence->keep_end ? fence->length - shown : 0), shown,
		       true);
	if (text.length == 0 || text.data[text.length - 1] != '\n')
		buffer_add_char(&text, '\n');

	size_t longest = phrase_backticks(text.data);

	while (marks.length < SHORTEST_FENCE || marks.length <= longest)
		buffer_add_char(&marks, '`');
	buffer_truncate(block, 0);
	buffer_printf(block, "%s%s\n%s%s\n", marks.data, fence->language ? fence->language : "",
		      text.data, marks.data);
	buffer_free(&text);
	buffer_free(&marks);
	return room_cost(fence->room, block) <= fence->budget;
}

/* The most bytes, up to `limit`, that can be shown without splitting a character. */
static size_t whole_characters(const struct fence *fence, size_t limit)
{
	if (!fence->keep_end)
		return text_cut(fence->bytes, fence->length, limit);

	const char *end = fence->bytes + fence->length;

	for (size_t shown = limit; shown > 0 && limit - shown < 4; shown--)
		if ((*(end - shown) & 0xc0) != 0x80)
			return shown;
	return limit < 4 ? 0 : limit;
}

/* Shortens `shown` to whole lines, unless that would lose over a quarter of it. */
static size_t whole_lines(const struct fence *fence, size_t shown)
{
	for (size_t kept = shown; kept > shown - shown / 4; kept--)
		if (fence->bytes[fence->keep_end ? fence->length - kept - 1 : kept - 1] == '\n')
			return kept;
	return shown;
}

/* Cleaning and the length of the fence change a block's size, so the cut is found by bisection. */
static size_t find_cut(struct buffer *block, const struct fence *fence)
{
	size_t fits = 0, too_many = fence->length;

	while (too_many - fits > 1) {
		size_t middle = fits + (too_many - fits) / 2;

		if (render(block, fence, whole_characters(fence, middle)))
			fits = middle;
		else
			too_many = middle;
	}
	fits = whole_characters(fence, fits);

	size_t lines = whole_lines(fence, fits);

	if (render(block, fence, lines))
		return lines;
	return render(block, fence, fits) ? fits : 0;
}

size_t markdown_fence(struct buffer *out, const struct fence *fence)
{
	struct buffer block = { 0 };
	size_t shown = fence->length;

	if (shown && !render(&block, fence, shown))
		shown = find_cut(&block, fence);
	if (shown)
		buffer_add(out, block.data, block.length);
	buffer_free(&block);
	return shown;
}
