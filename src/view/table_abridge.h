/*
 * Fitting a column of titles so that they can still be told apart. The titles of a batch often
 * differ in one word, and cutting off their ends would make them all read alike.
 */
#ifndef VIEW_TABLE_ABRIDGE_H
#define VIEW_TABLE_ABRIDGE_H

#include "base/buffer.h"

/* A title is shown as its first `head` bytes, an ellipsis, and what follows the offset `rest`. */
struct abridged {
	const char *text; /* clean; see text_add_clean() */
	size_t length;
	size_t head, rest; /* both 0 if nothing is left out before the end */
};

/* Sets `head` and `rest` for each title, so that what sets it apart fits in `columns`. */
void abridge_titles(struct abridged *titles, size_t count, size_t columns);

/* Appends the title. It may still be too wide, and is then to be cut at its end. */
void abridge_add(struct buffer *out, const struct abridged *title);

#endif
