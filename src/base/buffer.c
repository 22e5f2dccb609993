#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

char *buffer_reserve(struct buffer *buffer, size_t more)
{
	if (buffer->capacity - buffer->length <= more) {
		buffer->capacity = buffer->length + buffer->length / 2 + more + 64;
		buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
		buffer->data[buffer->length] = '\0';
	}
	return buffer->data + buffer->length;
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
	buffer->length = length;
	if (buffer->data)
		buffer->data[length] = '\0';
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
	if (length == 0)
		return;
	memcpy(buffer_reserve(buffer, length), bytes, length);
	buffer_truncate(buffer, buffer->length + length);
}

void buffer_add_char(struct buffer *buffer, char byte)
{
	buffer_add(buffer, &byte, 1);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	va_list again;
	char *end = buffer_reserve(buffer, 32);
	size_t room = buffer->capacity - buffer->length;

	va_copy(again, arguments);

	int printed = vsnprintf(end, room, format, arguments);
	size_t length = printed > 0 ? (size_t)printed : 0;

	if (length >= room)
		vsnprintf(buffer_reserve(buffer, length), length + 1, format, again);
	va_end(again);
	buffer_truncate(buffer, buffer->length + length);
}

void buffer_consume(struct buffer *buffer, size_t length)
{
	if (length == 0)
		return;
	memmove(buffer->data, buffer->data + length, buffer->length - length);
	buffer_truncate(buffer, buffer->length - length);
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ? buffer->data : "";
}

char *buffer_take(struct buffer *buffer)
{
	char *data = buffer->data ? buffer->data : xstrdup("");

	*buffer = (struct buffer){ 0 };
	return data;
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
