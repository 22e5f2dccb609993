#include "runner/team.h"

#include "base/log.h"
#include "base/text.h"
#include "spool/create.h"
#include "spool/load.h"
#include "spool/owner.h"
#include "spool/role.h"

enum {
	REVIEW_DELAY = 500
};

int team_note_work(struct job_table *table, struct owner_state *owner_state)
{
	struct owner owner;

	if (!owner_state->team || owner_state->worked)
		return 0;

	int status = owner_edit(&owner, table->spool, owner_state->name);

	if (status == 0 && owner.team) {
		owner.worked = true;
		status = owner_save(&owner, table->spool, false);
	}

	/* An owner's damaged state must not hold up its jobs. */
	if (status == SPOOL_OK || status == SPOOL_DAMAGED) {
		owner_state->team = owner_state->worked = owner.team;
		status = 0;
	}
	owner_free(&owner);
	return status;
}

int team_reload(struct job_table *table, const char *slug)
{
	struct owner owner;
	int status = owner_load_slug(&owner, table->spool, slug);

	if (status == 0 && owner.opened) {
		struct owner_state *owner_state = job_table_owner(table, owner.name);

		owner_state->team = owner_state->review_team = owner.team;
		owner_state->worked = owner.worked;
	}
	owner_free(&owner);
	return status < 0 && status != SPOOL_DAMAGED ? status : 0;
}

static int is_busy_member(void *context, struct job *job)
{
	const struct owner *lead = context;

	return !job->spec.quiescent && text_equal(job->owner, lead->name) &&
	       (!job_settled(job) || job_undelivered(job));
}

/* The notice is stored as a job record, so it is pushed and collected like a job's notice. */
static int give_notice(struct spool *spool, struct owner *lead)
{
	struct short_text key = text_printf("quiescent:%" PRId64, lead->quiescent_count + 1);
	struct draft draft = { .spec = {
				       .quiescent = true, .owner = lead->name, .key = key.text } };
	struct job job = { 0 };
	job_id id, leader = owner_job(lead->name);
	int status = 0;

	/* The key prevents a second notice if the runner dies before the count is saved. */
	if (!leader || (record_load(&job, spool, leader, RECORD_PEEK) == 0 && !job_settled(&job)))
		status = create_job(spool, &draft, &id);
	job_free(&job);
	if (status < 0)
		return -1;

	struct owner owner;

	status = owner_edit(&owner, spool, lead->name);
	owner.worked = false;
	owner.quiescent_count = lead->quiescent_count + 1;
	if (status == 0)
		status = owner_save(&owner, spool, false);
	owner_free(&owner);
	return status;
}

static int review(struct job_table *table, struct owner_state *owner_state)
{
	struct spool *spool = table->spool;
	struct owner lead;

	if (!owner_state->team || !owner_state->worked || owner_state->unsettled) {
		lock_watch_end(&owner_state->lead);
		return 0;
	}
	if (role_watch_owner_wait(&owner_state->lead, spool, owner_state->name))
		return 0;

	int status = owner_load(&lead, spool, owner_state->name);

	if (status == 0 && lead.team && lead.worked && !lead.closed && !lead.busy) {
		status = load_each(spool, DIR_LIVE, DIR_UNREAD, is_busy_member, &lead);
		if (status == 0 && (status = give_notice(spool, &lead)) == 0)
			owner_state->worked = false;
	}
	owner_free(&lead);
	return status < 0 && status != SPOOL_DAMAGED ? status : 0;
}

msec team_review_all(struct job_table *table, msec now)
{
	msec again = NEVER;

	for (size_t i = 0; i < table->owner_count; i++) {
		struct owner_state *owner_state = table->owners[i];

		if (!owner_state->review_team && !owner_state->lead.held)
			continue;
		owner_state->review_team = review(table, owner_state) < 0;
		if (owner_state->review_team) {
			log_error();
			again = now + REVIEW_DELAY;
		}
	}
	return again;
}
