#include "ops/record_cache.h"

#include <stdlib.h>

#include "base/file.h"
#include "spool/line.h"
#include "spool/load.h"

enum {
	/* Shorter records are not kept: a batch may have a million, and each is quick to read. */
	LONG_RECORD_LINES = 32
};

static bool has_lines_from(const struct record *record, int64_t offset, size_t count)
{
	size_t next = (size_t)offset, length;

	while (count > 0 && next < record->text.length && line_next(&record->text, &next, &length))
		count--;
	return count == 0;
}

static void free_record(struct record_cache *cache, struct cached_record *cached)
{
	if (cached->kept)
		index_remove(&cache->records, cached->record.job.id, 0);
	replay_free(&cached->replay);
	record_close(&cached->record, NULL);
	free(cached);
}

enum spool_status record_cache_open(struct record_cache *cache, job_id id, int64_t offset,
				    struct cached_record **cached)
{
	struct record record;

	*cached = index_get(&cache->records, id, 0);
	if (*cached && has_lines_from(&(*cached)->record, offset, 1))
		return SPOOL_OK;
	record_cache_drop(cache, id);

	enum spool_status status = record_open(&record, cache->spool, id, RECORD_READ);

	if (status < 0)
		return status;

	/* Release the record's lock now: printing can block for as long as stdout is not read. */
	file_close(&record.fd);
	load_live_state(cache->spool, &record.job);
	*cached = xcalloc(1, sizeof(**cached));
	(*cached)->record = record;
	(*cached)->kept = has_lines_from(&record, 0, LONG_RECORD_LINES);
	if ((*cached)->kept)
		index_put(&cache->records, id, 0, *cached);
	return SPOOL_OK;
}

void record_cache_release(struct record_cache *cache, struct cached_record *cached, int64_t offset)
{
	if (!cached->kept || !has_lines_from(&cached->record, offset, 2))
		free_record(cache, cached);
}

void record_cache_drop(struct record_cache *cache, job_id id)
{
	struct cached_record *cached = index_get(&cache->records, id, 0);

	if (cached)
		free_record(cache, cached);
}

void record_cache_clear(struct record_cache *cache)
{
	for (struct index_item *item; (item = index_from(&cache->records, 0));)
		free_record(cache, item->value);
}
