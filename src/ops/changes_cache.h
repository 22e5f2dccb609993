/*
 * Long records that `events` keeps in memory while it reads their journal entries. Reading a record
 * again for each of its entries would take time in proportion to the square of its length.
 */
#ifndef OPS_CHANGES_CACHE_H
#define OPS_CHANGES_CACHE_H

#include "base/index.h"
#include "spool/replay.h"

struct cached_record {
	struct record record; /* unlocked, and with its live state loaded */
	struct replay replay;
	bool kept;
};

/* With only `spool` set, it is empty. */
struct changes_cache {
	struct spool *spool;
	struct index records;
};

/*
 * Gives the job's record, recent enough to show what was written at `offset`. A record only grows,
 * so a kept copy that goes past the offset will do. On success, call changes_cache_release().
 */
enum spool_status changes_cache_open(struct changes_cache *cache, job_id id, int64_t offset,
				     struct cached_record **cached);

/* Frees the record, unless it is long and has lines after the one at `offset`. */
void changes_cache_release(struct changes_cache *cache, struct cached_record *cached,
			   int64_t offset);

void changes_cache_drop(struct changes_cache *cache, job_id id);
void changes_cache_clear(struct changes_cache *cache);

#endif
