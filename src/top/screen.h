/* The whole terminal, through curses. Text is clean, but for the colours of style_add(). */
#ifndef TOP_SCREEN_H
#define TOP_SCREEN_H

#include "view/style.h"

/* A key is a character's code point, or one of these. */
enum key {
	PRESS_ENTER = '\n',
	PRESS_ESCAPE = 0x1b,
	PRESS_NONE = 0x110000,
	PRESS_OTHER,
	PRESS_ERASE,
	PRESS_UP,
	PRESS_DOWN,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END
};

/* Catch SIGWINCH first, and call screen_resize() when it comes. */
int screen_open(void);
void screen_close(void);
void screen_resize(void);

int screen_rows(void);
struct style screen_style(void);

/* Does not wait. */
int screen_key(void);

/* Drops the keys that have been typed and not yet read. */
void screen_drop_keys(void);

/* Appends the character as UTF-8, unless the key is not a printable one. */
void screen_add_key(struct buffer *text, int key);

void screen_erase(void);

/* Fills a row with as much of the line as fits. A bar stands out, and has no colours. */
void screen_line(int row, const char *text, size_t length);
void screen_bar(int row, const char *text, size_t length);

/* Shows what has been drawn. A cursor goes after the line that was drawn last. */
void screen_show(bool cursor);

#endif
