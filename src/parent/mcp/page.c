#include "parent/mcp/page.h"

#include <sys/param.h>

#include "view/markdown_text.h"

enum {
	CLOSING_BYTES = 200,
	CLOSING_LINES = 3
};

int page_open(struct page *page, const struct invocation *invocation, enum page_default part)
{
	*page = (struct page){ .limit = room_budget(invocation->limits.room),
			       .keep_end = part == PAGE_END &&
					   !tool_text(invocation->arguments, "offset") };
	return tool_size(invocation->arguments, "offset", &page->start);
}

void page_add(struct page *page, const char *bytes, size_t length)
{
	struct buffer *text = &page->text;
	size_t skipped = (size_t)MIN(MAX(page->start - page->size, 0), (int64_t)length);

	page->size += (int64_t)length;
	if (skipped < length && (page->keep_end || text->length <= page->limit))
		buffer_add(text, bytes + skipped, length - skipped);
	if (page->keep_end && text->length > 2 * page->limit) {
		page->start += (int64_t)(text->length - page->limit);
		buffer_consume(text, text->length - page->limit);
	}
}

int page_show(const struct page *page, struct invocation *invocation, const char *language)
{
	struct buffer *out = &invocation->text;
	struct room room = room_after(invocation->limits.room, out);
	struct fence fence = { .language = language,
			       .bytes = page->text.data,
			       .length = page->text.length,
			       .keep_end = page->keep_end,
			       .room = room,
			       .budget = room_budget(room) - CLOSING_BYTES -
					 CLOSING_LINES * room_blank_cost(room) };

	if (page->start > page->size) {
		buffer_truncate(out, 0);
		return error_set("there are only %" PRId64 " bytes; give an offset within them",
				 page->size);
	}
	if (page->size == 0)
		return 0;
	buffer_add_char(out, '\n');

	int64_t shown = (int64_t)markdown_fence(out, &fence);
	int64_t first = page->keep_end ? page->size - shown : page->start, end = first + shown;

	if (shown == page->size)
		return 0;
	buffer_printf(out, "\nThat is bytes %" PRId64 " to %" PRId64 " of %" PRId64 ".", first, end,
		      page->size);
	if (end < page->size)
		buffer_printf(out, " To read on, call this again with offset %" PRId64 ".", end);
	else if (page->keep_end)
		buffer_add_text(out, " To read from the start, call this again with offset 0.");
	buffer_add_char(out, '\n');
	return 0;
}

void page_free(struct page *page)
{
	buffer_free(&page->text);
}
