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
RB_GENERATE_INTERNAL(index, index_item, links, compare, __attribute__((unused)) static)

static struct index_item *find(struct index *index, int64_t major, int64_t minor)
{
	struct index_item key = { .major = major, .minor = minor };

	return RB_FIND(index, index, &key);
}

void index_put(struct index *index, int64_t major, int64_t minor, void *value)
{
	struct index_item *item = xcalloc(1, sizeof(*item));

	*item = (struct index_item){ .major = major, .minor = minor, .value = value };
	if (RB_INSERT(index, index, item))
		free(item);
}

void index_remove(struct index *index, int64_t major, int64_t minor)
{
	struct index_item *item = find(index, major, minor);

	if (item)
		free(RB_REMOVE(index, index, item));
}

static void free_items(struct index_item *item)
{
	if (!item)
		return;
	free_items(RB_LEFT(item, links));
	free_items(RB_RIGHT(item, links));
	free(item);
}

void index_clear(struct index *index)
{
	free_items(RB_ROOT(index));
	RB_INIT(index);
}

void *index_get(struct index *index, int64_t major, int64_t minor)
{
	struct index_item *item = find(index, major, minor);

	return item ? item->value : NULL;
}

struct index_item *index_from(struct index *index, int64_t major)
{
	struct index_item key = { .major = major, .minor = INT64_MIN };

	return RB_NFIND(index, index, &key);
}

struct index_item *index_next(struct index_item *item)
{
	return RB_NEXT(index, NULL, item);
}
