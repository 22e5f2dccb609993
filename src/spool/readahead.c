#include "spool/readahead.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
	BATCH = 256
};

struct readahead {
	struct spool *spool;
	struct spool helpers_spool; /* a copy, since loading leaves a hint in it */
	const struct ids *ids;
	size_t taken;	    /* how many have been handed out, */
	size_t loaded;	    /* tried, */
	size_t wanted;	    /* and asked for */
	atomic_size_t next; /* the first that neither thread has begun on */
	bool helped;
	pthread_t helper;
	struct job jobs[2 * BATCH]; /* a ring */
};

static struct job *slot(struct readahead *readahead, size_t position)
{
	return &readahead->jobs[position % COUNT_OF(readahead->jobs)];
}

static void load(struct readahead *readahead, struct spool *spool)
{
	for (size_t i; (i = readahead->next++) < readahead->wanted;)
		record_load(slot(readahead, i), spool, readahead->ids->items[i], RECORD_GLIMPSE);
}

static void *help(void *context)
{
	struct readahead *readahead = context;

	load(readahead, &readahead->helpers_spool);
	error_clear();
	return NULL;
}

static void begin_batch(struct readahead *readahead)
{
	size_t left = readahead->ids->count - readahead->loaded;

	readahead->next = readahead->loaded;
	readahead->wanted = readahead->loaded + (left < BATCH ? left : BATCH);
	readahead->helped =
		left >= BATCH && pthread_create(&readahead->helper, NULL, help, readahead) == 0;
}

static void finish_batch(struct readahead *readahead)
{
	load(readahead, readahead->spool);
	if (readahead->helped)
		pthread_join(readahead->helper, NULL);
	readahead->loaded = readahead->wanted;
}

struct readahead *readahead_new(struct spool *spool, const struct ids *ids)
{
	struct readahead *readahead = xcalloc(1, sizeof(*readahead));

	readahead->spool = spool;
	readahead->helpers_spool = *spool;
	readahead->ids = ids;
	begin_batch(readahead);
	return readahead;
}

int readahead_next(struct readahead *readahead, struct job *job)
{
	size_t position = readahead->taken++;

	if (position == readahead->loaded) {
		finish_batch(readahead);
		begin_batch(readahead);
	}
	*job = *slot(readahead, position);
	*slot(readahead, position) = (struct job){ 0 };

	/* One that failed is tried again, by the thread that may wait and can say why. */
	return job->id ? 0
		       : record_load(job, readahead->spool, readahead->ids->items[position],
				     RECORD_PEEK);
}

void readahead_free(struct readahead *readahead)
{
	if (readahead->helped)
		pthread_join(readahead->helper, NULL);
	for (size_t i = readahead->taken; i < readahead->wanted; i++)
		job_free(slot(readahead, i));
	free(readahead);
}
