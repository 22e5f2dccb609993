#include "view/style.h"

#include <bsd/stdlib.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

enum {
	DEFAULT_COLUMNS = 80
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
	static const char *const sequences[] = {
		[COLOUR_DIM] = "\033[2m",   [COLOUR_BOLD] = "\033[1m", [COLOUR_GOOD] = "\033[32m",
		[COLOUR_WARN] = "\033[33m", [COLOUR_BAD] = "\033[31m",
	};
	bool painted = style->colour && colour != COLOUR_NONE && length > 0;

	if (painted)
		buffer_add_text(out, sequences[colour]);
	buffer_add(out, text, length);
	if (painted)
		buffer_add_text(out, "\033[m");
}
