/* Allocation that cannot fail: running out of memory ends the process, here and nowhere else. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
	MEMORY_EXIT_STATUS = 125
};

/* Returns `pointer`, the result of an allocation. If it is NULL, exits with that status. */
void *memory_check(void *pointer);

void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *pointer, size_t count, size_t size);
char *xstrdup(const char *text); /* NULL gives NULL */
char *xstrndup(const char *text, size_t length);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

/*
 * Makes room for one more element after the first `count`, and zeroes it. The capacity is implied
 * by the count, so an array needs no field for it; it must have been grown only by this call.
 */
void *memory_grow(void *items, size_t count, size_t size);

/* Yields a pointer to a new, zeroed last element. */
#define APPEND(items, count)                                                                       \
	((items) = memory_grow((items), (size_t)(count), sizeof(*(items))), &(items)[(count)++])

/* Many small allocations with one lifetime. A zeroed arena is empty. */
struct arena {
	struct arena_block *blocks;
};

void *arena_alloc(struct arena *arena, size_t size);	   /* zeroed */
char *arena_strdup(struct arena *arena, const char *text); /* NULL gives NULL */
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(struct arena *arena);

#endif
