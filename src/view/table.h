/* A table whose columns line up and fit the terminal. Control characters are removed from cells. */
#ifndef VIEW_TABLE_H
#define VIEW_TABLE_H

#include "base/buffer.h"
#include "view/style.h"

struct column {
	const char *heading;
	bool right;    /* aligned to the right */
	bool elastic;  /* may be cut to fit */
	bool optional; /* left out if all its cells are empty */
	bool spare;    /* left out unless there is room to spare */
	bool minor;    /* left out if cutting is not enough */
	bool folding;  /* if it would be cut to a stub, its cells go under their rows instead */

	/*
	 * The elastic column that gets the most room. In a table that has one, cells that would
	 * look alike when cut lose their shared words instead: see view/table_abridge.h.
	 */
	bool title;
};

struct table;

/* `columns` must outlive the table. */
struct table *table_new(const struct column *columns, size_t count);

/* Fills the next cell, left to right and row by row. NULL is an empty one. */
void table_add(struct table *table, enum colour colour, const char *text);

/* Like table_add() with the buffer's text, and then empties the buffer. */
void table_move(struct table *table, enum colour colour, struct buffer *cell);

/* Puts a line of its own under the row of the last cell. */
void table_note(struct table *table, enum colour colour, const char *text);

/* Appends the table, or nothing if it has no rows, and frees it. */
void table_finish(struct table *table, struct buffer *out, const struct style *style);

#endif
