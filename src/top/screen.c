#include "top/screen.h"

#include <curses.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "base/error.h"
#include "view/width.h"

enum {
	ESCAPE_DELAY = 50, /* how long to wait for the rest of a key's escape sequence */
	REDRAW = 'L' & 0x1f
};

static SCREEN *screen;
static attr_t attributes[COLOUR_COUNT] = { [COLOUR_DIM] = A_DIM, [COLOUR_BOLD] = A_BOLD };

static void choose_colours(void)
{
	static const short inks[] = {
		[COLOUR_GOOD] = COLOR_GREEN, [COLOUR_WARN] = COLOR_YELLOW, [COLOUR_BAD] = COLOR_RED
	};

	if (!style_of(STDOUT_FILENO).colour || start_color() == ERR || use_default_colors() == ERR)
		return;
	for (int colour = COLOUR_GOOD; colour <= COLOUR_BAD; colour++) {
		init_pair((short)colour, inks[colour], -1);
		attributes[colour] = COLOR_PAIR(colour);
	}
}

int screen_open(void)
{
	const char *name = getenv("TERM");

	setlocale(LC_CTYPE, "C.UTF-8");
	screen = newterm(NULL, stdout, stdin);
	if (!screen || !tigetstr("cup")) {
		screen_close();
		return error_set(
			"cannot draw on a terminal of type '%s'; set TERM, or use errand jobs -A",
			name ? name : "");
	}
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY);
	choose_colours();
	return 0;
}

void screen_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
}

void screen_resize(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
		resize_term(size.ws_row, size.ws_col);
	clearok(curscr, true);
}

int screen_rows(void)
{
	return LINES;
}

struct style screen_style(void)
{
	return (struct style){ .columns = COLS, .colour = true, .now = clock_wall() };
}

static int function_key(wint_t code)
{
	switch (code) {
	case KEY_ENTER:
		return PRESS_ENTER;
	case KEY_BACKSPACE:
		return PRESS_ERASE;
	case KEY_UP:
		return PRESS_UP;
	case KEY_DOWN:
		return PRESS_DOWN;
	case KEY_PPAGE:
		return PRESS_PAGE_UP;
	case KEY_NPAGE:
		return PRESS_PAGE_DOWN;
	case KEY_HOME:
		return PRESS_HOME;
	case KEY_END:
		return PRESS_END;
	default:
		return PRESS_OTHER;
	}
}

int screen_key(void)
{
	wint_t code;
	int kind = get_wch(&code);

	if (kind == ERR)
		return PRESS_NONE;
	if (kind == KEY_CODE_YES)
		return function_key(code);
	if (code == REDRAW)
		clearok(curscr, true);
	return code == '\b' || code == 0x7f ? PRESS_ERASE : (int)code;
}

void screen_drop_keys(void)
{
	flushinp();
}

void screen_add_key(struct buffer *text, int key)
{
	char bytes[MB_LEN_MAX];
	int length = key < PRESS_NONE && iswprint((wint_t)key) ? wctomb(bytes, (wchar_t)key) : 0;

	if (length > 0)
		buffer_add(text, bytes, (size_t)length);
}

/* Returns the columns that are left. */
static size_t put(int row, const char *text, size_t length, bool coloured)
{
	size_t room = (size_t)COLS;
	enum colour colour = COLOUR_NONE;

	if (move(row, 0) == ERR)
		return 0;
	for (const char *end = text + length; text < end;) {
		size_t run = style_next(&text, end, &colour), fits = width_fit(text, run, room);

		if (coloured)
			attrset(attributes[colour]);
		addnstr(text, (int)fits);
		room -= width_of(text, fits);
		text = fits < run ? end : text + run;
	}
	return room;
}

void screen_erase(void)
{
	erase();
}

void screen_line(int row, const char *text, size_t length)
{
	put(row, text, length, true);
}

void screen_bar(int row, const char *text, size_t length)
{
	attrset(A_REVERSE);
	for (size_t room = put(row, text, length, false); room > 0; room--)
		addch(' ');
}

void screen_show(bool cursor)
{
	curs_set(cursor);
	refresh();
}
