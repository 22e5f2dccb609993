/* A job's record: the file that holds its events, one a line. */
#ifndef SPOOL_RECORD_H
#define SPOOL_RECORD_H

#include "job/event.h"
#include "spool/spool.h"

/* A record moves through these directories in this order. */
enum record_dir {
	DIR_LIVE,
	DIR_UNREAD,
	DIR_DONE,
	DIR_COUNT
};

enum record_mode {
	RECORD_PEEK, /* takes no lock unless the record looks damaged; for display */
	RECORD_READ, /* waits for a change in progress; for acting on a journal entry */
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

/* Adds the ids in the directories from `first` to `last`, sorted. */
int record_list(const struct spool *spool, enum record_dir first, enum record_dir last,
		struct ids *ids);

/* On failure there is nothing to close. */
enum spool_status record_open(struct record *record, struct spool *spool, job_id id,
			      enum record_mode mode);

/* Opens and closes the record, and keeps only the job. */
enum spool_status record_load(struct job *job, struct spool *spool, job_id id,
			      enum record_mode mode);

/*
 * The one way to change a job: stamps the event, applies it to record->job, announces it and
 * commits it. After a failure the disk is as it was, and the record is good only for closing.
 */
int record_append(struct record *record, struct event event);

/* record_append(), with a new environment in the same write. */
int record_append_with(struct record *record, struct event event, const struct list *environment);

/* Adds the saved environment, if it has not been erased. */
int record_environment(struct record *record, struct list *environment);
int record_erase_environment(struct record *record);

/* Whether the event that a journal entry announced was in fact written. */
bool record_holds(const struct record *record, int64_t offset, msec at, enum event_type type);

/* Whether a crash has left the record in a directory that its state does not call for. */
bool record_misplaced(const struct record *record);

/*
 * Removes the record, even if it is damaged. The caller holds any lock, and has called
 * create_sync_counter(). `slug` names the owner for readers of the journal, and may be NULL.
 */
enum spool_status record_remove(struct spool *spool, job_id id, const char *slug);

/*
 * Moves the record to the directory that its state calls for, and unlocks it. The job moves to
 * `keep`, unless that is NULL.
 */
void record_close(struct record *record, struct job *keep);

#endif
