#include "base/pool.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/index.h"
#include "check.h"

TEST(pool_keeps_an_index_of_many_blocks_and_uses_freed_items_again)
{
	static char values[20000];
	struct pool pool = { 0 };
	struct index index = { .pool = &pool };

	for (int i = 0; i < 20000; i++)
		index_put(&index, i, 0, &values[i]);

	const char *unused = pool.unused;

	for (int i = 0; i < 20000; i += 2)
		index_remove(&index, i, 0);
	for (int i = 0; i < 20000; i += 2)
		index_put(&index, i, 1, &values[i]);
	CHECK(pool.unused == unused);
	for (int i = 0; i < 20000; i++)
		CHECK(index_get(&index, i, i % 2 == 0) == &values[i]);
}

TEST(pool_is_not_inherited_by_a_child)
{
	struct pool pool = { 0 };
	struct index_item *item = pool_alloc(&pool, sizeof(*item));
	int status;

	item->major = 7;

	pid_t child = fork();

	if (child == 0)
		_exit((int)item->major);
	CHECK_NUMBER(waitpid(child, &status, 0), child);
	CHECK_NUMBER(status, 0);
	CHECK_NUMBER(item->major, 7);
}
