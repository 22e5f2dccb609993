/*
 * Long records that `events` keeps in memory while it reads their journal entries. Reading a record
 * again for each of its entries would take time in proportion to the square of its length.
 */
#ifndef OPS_RECORD_CACHE_H
#define OPS_RECORD_CACHE_H

#include "base/index.h"
#include "spool/replay.h"

struct cached_record {
	struct record record; /* unlocked, and with its live state loaded */
	struct replay replay;
	bool kept;
};

/* With only `spool` set, it is empty. */
struct record_cache {
	struct spool *spool;
	struct index records;
};

/*
 * Gives the job's record, recent enough to show what was written at `offset`. A record only grows,
 * so a kept copy that goes past the offset will do. On success, call record_cache_release().
 */
enum spool_status record_cache_open(struct record_cache *cache, job_id id, int64_t offset,
				    struct cached_record **cached);

/* Frees the record, unless it is long and has lines after the one at `offset`. */
void record_cache_release(struct record_cache *cache, struct cached_record *cached, int64_t offset);

void record_cache_drop(struct record_cache *cache, job_id id);
void record_cache_clear(struct record_cache *cache);

#endif
