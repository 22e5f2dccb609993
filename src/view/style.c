#include "view/style.h"

#include <bsd/stdlib.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

enum {
	DEFAULT_COLUMNS = 80
};

static const char *const sequences[COLOUR_COUNT] = {
	[COLOUR_NONE] = "\033[m",   [COLOUR_DIM] = "\033[2m",	[COLOUR_BOLD] = "\033[1m",
	[COLOUR_GOOD] = "\033[32m", [COLOUR_WARN] = "\033[33m", [COLOUR_BAD] = "\033[31m",
};

static int terminal_columns(int fd)
{
	const char *setting = getenv("COLUMNS");
	int columns = setting ? (int)strtonum(setting, 1, USHRT_MAX, NULL) : 0;
	struct winsize size;

	if (columns == 0 && ioctl(fd, TIOCGWINSZ, &size) == 0)
		columns = size.ws_col;
	return columns ? columns : DEFAULT_COLUMNS;
}

struct style style_of(int fd)
{
	struct style style = { .now = clock_wall() };
	const char *no_colour = getenv("NO_COLOR");

	if (isatty(fd)) {
		style.columns = terminal_columns(fd);
		style.colour = !(no_colour && *no_colour) && !text_equal(getenv("TERM"), "dumb");
	}
	return style;
}

void style_add(struct buffer *out, const struct style *style, enum colour colour, const char *text,
	       size_t length)
{
	bool painted = style->colour && colour != COLOUR_NONE && length > 0;

	if (painted)
		buffer_add_text(out, sequences[colour]);
	buffer_add(out, text, length);
	if (painted)
		buffer_add_text(out, sequences[COLOUR_NONE]);
}

size_t style_next(const char **text, const char *end, enum colour *colour)
{
	while (*text < end && **text == '\033') {
		size_t length = 1;

		for (enum colour known = 0; known < COLOUR_COUNT; known++) {
			if (text_after(*text, sequences[known])) {
				*colour = known;
				length = strlen(sequences[known]);
			}
		}
		*text += length;
	}

	const char *next = memchr(*text, '\033', (size_t)(end - *text));

	return (size_t)((next ? next : end) - *text);
}
