/* An ordered map from a pair of numbers to a pointer. A zeroed index is empty. */
#ifndef BASE_INDEX_H
#define BASE_INDEX_H

#include <bsd/sys/tree.h>
#include <stdint.h>

#include "base/pool.h"

struct index_item {
	int64_t major, minor;
	void *value;
	RB_ENTRY(index_item) links;
};

struct index {
	RB_HEAD(index_tree, index_item) tree;
	struct pool *pool; /* where its items are kept; NULL for the heap */
};

/* Adds an item. If the key is already present, its value stays as it was. */
void index_put(struct index *index, int64_t major, int64_t minor, void *value);
void index_remove(struct index *index, int64_t major, int64_t minor);
void index_clear(struct index *index);
void *index_get(struct index *index, int64_t major, int64_t minor);

/*
 * For walking in order: index_from() returns the first item whose major key is at least `major`,
 * and index_next() the item after `item`. Both return NULL at the end.
 */
struct index_item *index_from(struct index *index, int64_t major);
struct index_item *index_next(struct index_item *item);

#endif
