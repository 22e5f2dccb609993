/* A growable array of bytes. A zeroed buffer is empty. Its data, if any, is NUL-terminated. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

#include "base/memory.h"

struct buffer {
	char *data;
	size_t length, capacity;
};

/*
 * Returns room for `more` bytes at the end. After filling some, set the new length with
 * buffer_truncate().
 */
char *buffer_reserve(struct buffer *buffer, size_t more);
void buffer_truncate(struct buffer *buffer, size_t length);

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_char(struct buffer *buffer, char byte);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Removes the first `length` bytes. */
void buffer_consume(struct buffer *buffer, size_t length);

/* The contents as a string: "" for a buffer that has no storage yet. */
const char *buffer_text(const struct buffer *buffer);

/* Hands the storage, never NULL, to the caller and leaves the buffer empty. */
char *buffer_take(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif
