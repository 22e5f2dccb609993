/*
 * How much text an agent CLI passes to its model uncut. Some CLIs limit lines as well as bytes. To
 * keep to both limits with one budget, a short line is charged as if it were `bytes / lines` long.
 */
#ifndef VIEW_ROOM_H
#define VIEW_ROOM_H

#include <stdbool.h>

#include "base/buffer.h"

enum {
	ROOM_LEAST = 1024,	       /* enough for one notice's line, and how to read on */
	ROOM_DEFAULT = 4 * 1024 * 1024 /* more than a model's context holds */
};

struct room {
	size_t bytes; /* 0 means ROOM_DEFAULT */
	size_t lines; /* 0 means any number */
};

size_t room_budget(struct room room);

/* How much of the budget the text uses, and how much an empty line does. */
size_t room_cost(struct room room, const struct buffer *text);
size_t room_blank_cost(struct room room);

/* The room that is left after `text`. It is never less than ROOM_LEAST. */
struct room room_after(struct room room, const struct buffer *text);

/* Subtracts `cost` from *budget if there is that much, and returns whether there was. */
bool room_spend(size_t *budget, size_t cost);

/*
 * The largest share such that, if each need gets no more than that, they all fit in `budget`.
 * Returns SIZE_MAX if they fit whole. Sorts `needs`.
 */
size_t room_share(size_t *needs, size_t count, size_t budget);

#endif
