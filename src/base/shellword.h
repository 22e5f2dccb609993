/* Quoting text so that sh(1) reads it as one word. */
#ifndef BASE_SHELLWORD_H
#define BASE_SHELLWORD_H

#include "base/buffer.h"

/* The length of the start of `text` that needs no quotes. */
size_t shellword_span(const char *text);

/* Appends `text`, in single quotes if it needs them. */
void shellword_add(struct buffer *out, const char *text);

#endif
