/* A job's record: the file that holds its events, one a line. */
#ifndef SPOOL_RECORD_H
#define SPOOL_RECORD_H

#include "job/event.h"
#include "spool/spool.h"

/* In the order in which a job passes through them. */
enum record_dir {
	DIR_LIVE,
	DIR_UNREAD,
	DIR_DONE,
	DIR_COUNT
};

enum record_mode {
	RECORD_PEEK, /* for showing: locks only if the record looks damaged */
	RECORD_READ, /* waits for a change in progress: for acting on news */
	RECORD_WRITE
};

struct record {
	struct job job;
	struct spool *spool;
	int fd;
	enum record_dir dir;
	struct buffer text; /* its whole lines */
	bool torn;
	bool writable;
};

extern const char *const record_dir_names[DIR_COUNT];

struct spool_path record_path(enum record_dir dir, job_id id);
bool record_exists(const struct spool *spool, job_id id);

/* Adds the ids on the shelves from `first` to `last`, sorted. */
int record_list(const struct spool *spool, enum record_dir first, enum record_dir last,
		struct ids *ids);

/* On failure there is nothing to close. */
enum spool_status record_open(struct record *record, struct spool *spool, job_id id,
			      enum record_mode mode);

/* Opens and closes it, and keeps only the job. */
enum spool_status record_load(struct job *job, struct spool *spool, job_id id,
			      enum record_mode mode);

/*
 * The transition function: stamps the event, applies it to record->job, announces it and commits
 * it. After a failure the disk is as it was, and the record is good only for closing.
 */
int record_append(struct record *record, struct event event);

/* The same, with a new environment in the same write. */
int record_append_with(struct record *record, struct event event, const struct list *environment);

/* Adds the saved environment, if it has not been erased. */
int record_environment(struct record *record, struct list *environment);
int record_erase_environment(struct record *record);

/* Whether the news of an event was followed by the event. */
bool record_holds(const struct record *record, int64_t offset, msec at, enum event_type type);

bool record_misplaced(const struct record *record);

/*
 * Removes it even if it is damaged. Call create_sync_counter() first. The lock is the caller's
 * concern. `slug` is its owner's, for readers of the journal, or NULL if that is not known.
 */
enum spool_status record_remove(struct spool *spool, job_id id, const char *slug);

/* Shelves it where it now belongs, and unlocks it. The job moves to `keep`, unless that is NULL. */
void record_close(struct record *record, struct job *keep);

#endif
