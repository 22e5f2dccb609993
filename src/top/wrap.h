/* Text wrapped into the rows of a screen. */
#ifndef TOP_WRAP_H
#define TOP_WRAP_H

#include "base/list.h"
#include "view/style.h"

/*
 * Adds a row for each line of the text, and more for one that is too wide; each row has its own
 * colours and no tab. The text must be clean, but for the colours of style_add().
 */
void wrap_text(struct list *rows, const struct buffer *text, const struct style *style);

/* Appends a program's output, clean. Of a line that it wrote over, only the last form is kept. */
void wrap_add_output(struct buffer *out, const struct buffer *output);

#endif
