#include "base/pool.h"

#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"

enum {
	BLOCK_SIZE = 256 * 1024
};

static void add_block(struct pool *pool)
{
	void *block =
		mmap(NULL, BLOCK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	pool->unused = memory_check(block == MAP_FAILED ? NULL : block);
	pool->unused_size = BLOCK_SIZE;
	madvise(block, BLOCK_SIZE, MADV_WIPEONFORK);
}

void *pool_alloc(struct pool *pool, size_t size)
{
	void *object = pool->freed;

	if (object) {
		pool->freed = *(void **)object;
		return memset(object, 0, size);
	}
	if (pool->unused_size < size)
		add_block(pool);
	object = pool->unused;
	pool->unused += size;
	pool->unused_size -= size;
	return object;
}

void pool_free(struct pool *pool, void *object)
{
	*(void **)object = pool->freed;
	pool->freed = object;
}
