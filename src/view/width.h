/* How many columns of a terminal a line takes. The text must be clean: see text_add_clean(). */
#ifndef VIEW_WIDTH_H
#define VIEW_WIDTH_H

#include "base/buffer.h"

#define WIDTH_ELLIPSIS "..."

size_t width_of(const char *text, size_t length);

/* The length of the longest start of the text that fits. */
size_t width_fit(const char *text, size_t length, size_t columns);

/* Appends the text, cut with an ellipsis if it is wider than `columns`. Returns the width added. */
size_t width_add(struct buffer *out, const char *text, size_t length, size_t columns);

#endif
