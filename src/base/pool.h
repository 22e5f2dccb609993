/*
 * Memory for many objects of one size, which a forked child does not get: there it reads as zeros.
 * So however much a pool holds, it slows no fork. A zeroed pool is empty, and a pool never shrinks.
 */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <stddef.h>

struct pool {
	char *unused; /* the rest of its latest block */
	size_t unused_size;
	void *freed; /* each freed object begins with a pointer to the next */
};

/* Returns a zeroed object. `size` is that of a struct which holds a pointer, and never varies. */
void *pool_alloc(struct pool *pool, size_t size);
void pool_free(struct pool *pool, void *object);

#endif
