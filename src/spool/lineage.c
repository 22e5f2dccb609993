#include "spool/lineage.h"

#include <stdlib.h>

#include "job/policy.h"
#include "spool/owner.h"

static bool is_live(struct spool *spool, job_id id)
{
	struct job job;
	bool live = record_load(&job, spool, id, RECORD_PEEK) == 0 && !job_settled(&job);

	job_free(&job);
	return live;
}

static bool belongs_to_parent(const struct job *job)
{
	return job_parent(job) && owner_job(job->spec.owner) == job_parent(job);
}

/* The number of its ancestors, from the outermost down to the one that now gets its notices. */
static size_t live_depth(struct spool *spool, const struct job *job)
{
	size_t depth = job->spec.lineage.count;

	while (belongs_to_parent(job) && depth > 0 &&
	       !is_live(spool, job->spec.lineage.items[depth - 1]))
		depth--;
	return depth;
}

static const char *recipient_at(struct job *job, size_t depth)
{
	if (depth == job->spec.lineage.count)
		return job->spec.owner;
	if (depth == 0)
		return job->spec.first_owner;
	return arena_strdup(&job->arena, owner_of_job(job->spec.lineage.items[depth - 1]).text);
}

const char *lineage_recipient(struct spool *spool, struct job *job)
{
	return recipient_at(job, live_depth(spool, job));
}

bool lineage_must_cancel(struct spool *spool, struct job *job, struct stop *stop)
{
	bool must_cancel = false;
	struct owner owner;

	/*
	 * Only a first turn follows its ancestors. Someone asked for a later one, perhaps after the
	 * cancel.
	 */
	for (size_t i = 0; i < job->spec.lineage.count && job->turn_count == 1 && !must_cancel;
	     i++) {
		struct job ancestor;

		if (record_load(&ancestor, spool, job->spec.lineage.items[i], RECORD_READ) < 0)
			continue;
		must_cancel = job_cancelled(&ancestor);
		*stop = (struct stop){
			.reason = ancestor.stop.reason == REASON_SHUTDOWN ? REASON_SHUTDOWN
									  : REASON_OWNER,
			.suppress_notice = ancestor.stop.suppress_notice,
			.by = arena_strdup(&job->arena, ancestor.stop.by),
		};
		job_free(&ancestor);
	}
	if (must_cancel)
		return true;
	must_cancel = owner_load(&owner, spool, lineage_recipient(spool, job)) == 0 &&
		      owner.closed && !owner.keep_jobs;
	*stop = (struct stop){ .reason = REASON_OWNER,
			       .suppress_notice = owner.knows,
			       .by = lineage_recipient(spool, job) };
	owner_free(&owner);
	return must_cancel;
}

enum spool_status lineage_stop(struct spool *spool, job_id id, struct stop stop, bool *acted)
{
	struct record record;
	struct event event;
	enum spool_status opened = record_open(&record, spool, id, RECORD_WRITE);

	if (opened < 0)
		return opened;

	bool needed = policy_stop(&record.job, stop, &event);
	int status = needed ? record_append(&record, event) : 0;

	if (acted)
		*acted = needed;
	record_close(&record, NULL);
	return status;
}

bool lineage_has_children(const struct spool *spool, job_id id)
{
	return spool_age(spool, owner_path(owner_of_job(id).text, "").text) != NEVER;
}

static int own_channel(struct record *record, struct channel *channel)
{
	const struct job_spec *spec = &record->job.spec;

	if (!spec->notify)
		return 0;
	channel->command = xstrdup(spec->notify);
	channel->umask = (mode_t)spec->umask;
	channel->directory = xstrdup(spec->submitted_in ? spec->submitted_in : spec->directory);

	/* If the saved environment is damaged, try the push without it; a failure will say why. */
	record_environment(record, &channel->environment);
	return 1;
}

static int ancestor_channel(struct spool *spool, job_id id, struct channel *channel)
{
	struct record ancestor;

	if (record_open(&ancestor, spool, id, RECORD_PEEK) < 0)
		return 0;

	int found = own_channel(&ancestor, channel);

	record_close(&ancestor, NULL);
	return found;
}

int lineage_channel(struct record *record, struct channel *channel)
{
	struct job *job = &record->job;
	size_t depth = live_depth(record->spool, job);
	struct owner owner;
	enum spool_status loaded = owner_load(&owner, record->spool, recipient_at(job, depth));
	int found = 0;

	*channel = (struct channel){ 0 };
	if (loaded < 0 && loaded != SPOOL_DAMAGED) {
		found = loaded;
	} else if (!owner.closed) {
		found = own_channel(record, channel);
		if (!found && owner.notify) {
			*channel = (struct channel){ xstrdup(owner.notify),
						     xstrdup(owner.directory),
						     { 0 },
						     (mode_t)owner.umask };
			list_add_view(&channel->environment, owner.environment);
			found = 1;
		}
		if (!found && depth < job->spec.lineage.count)
			found = ancestor_channel(record->spool, job->spec.lineage.items[depth],
						 channel);
	}
	owner_free(&owner);
	return found;
}

void channel_free(struct channel *channel)
{
	free(channel->command);
	free(channel->directory);
	list_free(&channel->environment);
	*channel = (struct channel){ 0 };
}
