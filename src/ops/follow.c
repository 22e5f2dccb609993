#include "ops/follow.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "job/dependency.h"
#include "ops/askers.h"
#include "ops/spool_watch.h"
#include "spool/record.h"

enum {
	CHUNK = 128 * 1024
};

struct following {
	const struct follow *follow;
	struct spool *spool;
	struct job job;
	size_t attempt; /* the index of the first attempt that has not been read to its end */
	int fds[FILE_STDERR + 1];
};

static bool is_wanted(const struct follow *follow, const struct attempt *attempt,
		      enum attempt_file file)
{
	if (attempt->kind == ATTEMPT_WORK)
		return follow->files[file];
	return follow->files[FILE_STDERR] || follow->checks;
}

/* All that a check or a setup prints counts as stderr, since none of it is the job's result. */
static enum attempt_file shown_as(const struct attempt *attempt, enum attempt_file file)
{
	return attempt->kind == ATTEMPT_WORK ? file : FILE_STDERR;
}

/* Reads one piece, and returns its length. */
static ssize_t read_piece(struct following *following, const struct attempt *attempt,
			  enum attempt_file file)
{
	static char chunk[CHUNK];
	const struct follow *follow = following->follow;
	struct spool_path path = files_of_attempt(follow->id, attempt, file);
	int *fd = &following->fds[file];

	if (!is_wanted(follow, attempt, file))
		return 0;
	if (*fd < 0 && (*fd = files_open(following->spool, path)) < 0)
		return *fd == SPOOL_MISSING ? 0 : -1;

	ssize_t got = read(*fd, chunk, sizeof(chunk));

	if (got < 0)
		return spool_fail(following->spool, "read", path.text);
	if (got > 0 && follow->take(follow->context, &following->job, attempt,
				    shown_as(attempt, file), chunk, (size_t)got) < 0)
		return -1;
	return got;
}

static int read_attempt(struct following *following, const struct attempt *attempt, bool final_read)
{
	const struct follow *follow = following->follow;

	for (ssize_t out = 1, err = 1; out || err;)
		if ((out = read_piece(following, attempt, FILE_STDOUT)) < 0 ||
		    (err = read_piece(following, attempt, FILE_STDERR)) < 0)
			return -1;
	for (enum attempt_file file = FILE_STDOUT; file <= FILE_STDERR && final_read; file++) {
		file_close(&following->fds[file]);
		if (is_wanted(follow, attempt, file) && shown_as(attempt, file) == file &&
		    follow->take(follow->context, &following->job, attempt, file, "", 0) < 0)
			return -1;
	}
	return 0;
}

/*
 * Reads all new output, and returns 1 if no more is to come. The record is loaded before the files
 * are read, so an attempt that it shows as ended has no output still to be written.
 */
static int catch_up(struct following *following, bool changed)
{
	const struct follow *follow = following->follow;
	struct job *job = &following->job;

	if (changed) {
		job_free(job);
		if (record_load(job, following->spool, follow->id, RECORD_READ) < 0)
			return -1;
	}
	for (; following->attempt < job->attempt_count; following->attempt++) {
		const struct attempt *attempt = &job->attempts[following->attempt];
		bool final_read = attempt->ended_at || !follow->to_the_end;

		if ((size_t)attempt->turn < follow->first_turn ||
		    (size_t)attempt->turn > follow->last_turn)
			continue;

		/* A bare checkout is shown only if it fails, and that is known only at its end. */
		if (job_shown_number(job, attempt) &&
		    read_attempt(following, attempt, final_read) < 0)
			return -1;
		if (!final_read)
			return 0;
	}
	return !follow->to_the_end || turn_settled(job_turn(job, follow->last_turn));
}

static bool has_changed(struct spool_watch *watch, job_id id)
{
	struct journal_entry entry;
	bool changed = false;

	while (spool_watch_next(watch, &entry))
		changed = changed || entry.id == id || entry.kind == JOURNAL_GAP;
	return changed;
}

/* The job whose open question holds this one up: itself, or one that it comes after; or 0. */
static job_id find_asker(struct job *job, struct caller *caller)
{
	struct ids askers = { 0 };

	if (job_open_question(job))
		return job->id;
	if (job->spec.after.count && dependency_applies(job))
		askers_find(&askers, caller, &(struct ids){ &job->id, 1 });

	job_id asker = askers.count ? askers.items[0] : 0;

	ids_free(&askers);
	return asker;
}

/* Returns 1 when no more output is to come, or 0 when *asker has a question for follow->asked(). */
static int follow_until_asked(struct following *following, struct caller *caller, job_id *asker)
{
	const struct follow *follow = following->follow;
	struct spool_watch watch;
	int status = spool_watch_open(&watch, caller, JOURNAL_END);

	watch.followed = follow->id;
	watch.endings_only = true;
	watch.lends = follow->id != caller->inside.id;
	watch.interrupt = follow->interrupt;
	for (bool changed = true; status == 0 && (status = catch_up(following, changed)) == 0;) {
		if (follow->asked && (*asker = find_asker(&following->job, caller)))
			break;
		status = spool_watch_sleep(&watch, NEVER);
		changed = has_changed(&watch, follow->id);
	}
	spool_watch_close(&watch);
	return status;
}

int follow_run(const struct follow *follow, struct caller *caller)
{
	struct following following = { .follow = follow,
				       .spool = &caller->spool,
				       .fds = { -1, -1 } };
	int followed = 0, status = 0;
	job_id asker = 0;

	while (status == 0 && (followed = follow_until_asked(&following, caller, &asker)) == 0)
		status = follow->asked(follow->asked_context, asker);
	file_close(&following.fds[FILE_STDOUT]);
	file_close(&following.fds[FILE_STDERR]);
	job_free(&following.job);
	return followed < 0 ? -1 : status;
}
