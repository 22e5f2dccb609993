#include "top/wrap.h"

#include <string.h>

#include "base/text.h"
#include "view/width.h"

enum {
	TAB_STOP = 8
};

struct wrapping {
	struct list *rows;
	const struct style *style;
	enum colour colour;
	struct buffer row;
	size_t width;
};

static void end_row(struct wrapping *wrapping)
{
	list_add_owned(wrapping->rows, buffer_take(&wrapping->row));
	wrapping->width = 0;
}

static size_t room(const struct wrapping *wrapping)
{
	return (size_t)wrapping->style->columns - wrapping->width;
}

static void add_tab(struct wrapping *wrapping)
{
	size_t blanks = TAB_STOP - wrapping->width % TAB_STOP;

	blanks = blanks < room(wrapping) ? blanks : room(wrapping);
	buffer_printf(&wrapping->row, "%*s", (int)blanks, "");
	wrapping->width += blanks;
}

static void add_words(struct wrapping *wrapping, const char *text, size_t length)
{
	for (;;) {
		size_t fits = width_fit(text, length, room(wrapping));
		const char *blank = fits < length ? memrchr(text, ' ', fits) : NULL;

		/* A screen may be narrower than a character. */
		if (fits == 0 && wrapping->width == 0)
			return;
		if (blank && (size_t)(blank - text) > fits / 2)
			fits = (size_t)(blank + 1 - text);
		style_add(&wrapping->row, wrapping->style, wrapping->colour, text, fits);
		wrapping->width += width_of(text, fits);
		if (fits == length)
			return;
		end_row(wrapping);
		text += fits;
		length -= fits;
	}
}

void wrap_text(struct list *rows, const struct buffer *text, const struct style *style)
{
	struct wrapping wrapping = { .rows = rows, .style = style };

	for (const char *at = buffer_text(text); *at;) {
		const char *stop = at + strcspn(at, "\t\n");

		while (at < stop) {
			size_t length = style_next(&at, stop, &wrapping.colour);

			add_words(&wrapping, at, length);
			at += length;
		}
		if (*at == '\t')
			add_tab(&wrapping);
		if (*at == '\n')
			end_row(&wrapping);
		at += *at != '\0';
	}
	if (wrapping.row.length > 0)
		end_row(&wrapping);
	buffer_free(&wrapping.row);
}

void wrap_add_output(struct buffer *out, const struct buffer *output)
{
	size_t next = 0;

	while (next < output->length) {
		const char *line = output->data + next;
		const char *newline = memchr(line, '\n', output->length - next);
		size_t length = newline ? (size_t)(newline - line) : output->length - next;

		next += length + 1;
		while (length > 0 && line[length - 1] == '\r')
			length--;

		const char *back = memrchr(line, '\r', length), *shown = back ? back + 1 : line;

		text_add_clean(out, shown, length - (size_t)(shown - line), true);
		buffer_add_char(out, '\n');
	}
}
