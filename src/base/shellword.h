/* Text as one word of sh(1). */
#ifndef BASE_SHELLWORD_H
#define BASE_SHELLWORD_H

#include "base/buffer.h"

/* The length of the start of `text` that needs no quotes. */
size_t shellword_span(const char *text);

/* Appends it, in single quotes if it needs them. */
void shellword_add(struct buffer *out, const char *text);

#endif
