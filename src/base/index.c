#include "base/index.h"

#include <stdlib.h>

#include "base/memory.h"

static int compare(const struct index_item *a, const struct index_item *b)
{
	if (a->major != b->major)
		return a->major < b->major ? -1 : 1;
	return (a->minor > b->minor) - (a->minor < b->minor);
}

/* NOLINTNEXTLINE: the tree's code is libbsd's */
RB_GENERATE_INTERNAL(index_tree, index_item, links, compare, __attribute__((unused)) static)

static struct index_item *find(struct index *index, int64_t major, int64_t minor)
{
	struct index_item key = { .major = major, .minor = minor };

	return RB_FIND(index_tree, &index->tree, &key);
}

static void free_item(struct index *index, struct index_item *item)
{
	if (index->pool)
		pool_free(index->pool, item);
	else
		free(item);
}

void index_put(struct index *index, int64_t major, int64_t minor, void *value)
{
	struct index_item *item =
		index->pool ? pool_alloc(index->pool, sizeof(*item)) : xcalloc(1, sizeof(*item));

	*item = (struct index_item){ .major = major, .minor = minor, .value = value };
	if (RB_INSERT(index_tree, &index->tree, item))
		free_item(index, item);
}

void index_remove(struct index *index, int64_t major, int64_t minor)
{
	struct index_item *item = find(index, major, minor);

	if (item)
		free_item(index, RB_REMOVE(index_tree, &index->tree, item));
}

static void free_tree(struct index *index, struct index_item *item)
{
	if (!item)
		return;
	free_tree(index, RB_LEFT(item, links));
	free_tree(index, RB_RIGHT(item, links));
	free_item(index, item);
}

void index_clear(struct index *index)
{
	free_tree(index, RB_ROOT(&index->tree));
	RB_INIT(&index->tree);
}

void *index_get(struct index *index, int64_t major, int64_t minor)
{
	struct index_item *item = find(index, major, minor);

	return item ? item->value : NULL;
}

struct index_item *index_from(struct index *index, int64_t major)
{
	struct index_item key = { .major = major, .minor = INT64_MIN };

	return RB_NFIND(index_tree, &index->tree, &key);
}

struct index_item *index_next(struct index_item *item)
{
	return RB_NEXT(index_tree, NULL, item);
}
