#include "base/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	BLOCK_SIZE = 960
};

struct arena_block {
	struct arena_block *next;
	size_t used, size;
	alignas(max_align_t) char bytes[];
};

void *memory_check(void *pointer)
{
	if (!pointer) {
		fputs("errand: out of memory\n", stderr);
		_exit(MEMORY_EXIT_STATUS);
	}
	return pointer;
}

void *xcalloc(size_t count, size_t size)
{
	return memory_check(calloc(count ? count : 1, size));
}

void *xreallocarray(void *pointer, size_t count, size_t size)
{
	return memory_check(reallocarray(pointer, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return text ? memory_check(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t length)
{
	return memory_check(strndup(text, length));
}

static char *PRINTF_LIKE(1, 0) xvasprintf(const char *format, va_list arguments)
{
	char *text;

	return memory_check(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *text = xvasprintf(format, arguments);

	va_end(arguments);
	return text;
}

void *memory_grow(void *items, size_t count, size_t size)
{
	if ((count & (count - 1)) == 0)
		items = xreallocarray(items, count ? 2 * count : 1, size);
	memset((char *)items + count * size, 0, size);
	return items;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	struct arena_block *block = arena->blocks;

	size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (!block || block->size - block->used < size) {
		size_t room = size > BLOCK_SIZE ? size : BLOCK_SIZE;

		block = xreallocarray(NULL, 1, sizeof(*block) + room);
		*block = (struct arena_block){ .next = arena->blocks, .size = room };
		arena->blocks = block;
	}
	block->used += size;
	return memset(block->bytes + block->used - size, 0, size);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *text = xvasprintf(format, arguments), *copy = arena_strdup(arena, text);

	va_end(arguments);
	free(text);
	return copy;
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *next = arena->blocks->next;

		free(arena->blocks);
		arena->blocks = next;
	}
}
