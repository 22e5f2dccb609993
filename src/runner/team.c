#include "runner/team.h"

#include <errno.h>

#include "base/log.h"
#include "base/text.h"
#include "spool/create.h"
#include "spool/load.h"
#include "spool/owner.h"

enum {
	REVIEW_DELAY = 500
};

int team_note_work(struct board *board, struct party *party)
{
	struct owner owner;

	if (!party->team || party->worked)
		return 0;

	int status = owner_edit(&owner, board->spool, party->name);

	if (status == 0 && owner.team) {
		owner.worked = true;
		status = owner_save(&owner, board->spool, false);
	}

	/* An owner's damaged state must not hold up its jobs. */
	if (status == 0 || errno == EBADMSG) {
		party->team = party->worked = owner.team;
		status = 0;
	}
	owner_free(&owner);
	return status;
}

int team_reload(struct board *board, const char *slug)
{
	struct owner owner;
	int status = owner_load_slug(&owner, board->spool, slug);

	if (status == 0 && owner.opened) {
		struct party *party = board_party(board, owner.name);

		party->team = party->review_team = owner.team;
		party->worked = owner.worked;
	}
	owner_free(&owner);
	return status < 0 && errno != EBADMSG ? -1 : 0;
}

static int is_busy_member(void *context, struct job *job)
{
	const struct owner *lead = context;

	return !job->spec.quiescent && text_equal(job->owner, lead->name) &&
	       (!job_settled(job) || job_undelivered(job));
}

/* The notice is a record like a job's, and so is pushed, collected and announced like one. */
static int give_notice(struct spool *spool, struct owner *lead)
{
	struct place key = place_printf("quiescent:%" PRId64, lead->quiets + 1);
	struct draft draft = { .spec = {
				       .quiescent = true, .owner = lead->name, .key = key.text } };
	struct job job = { 0 };
	job_id id, leader = owner_job(lead->name);
	int status = 0;

	/* The key makes it one notice, even if the runner dies before the count is saved. */
	if (!leader || (record_load(&job, spool, leader, RECORD_GLANCE) == 0 && !job_settled(&job)))
		status = birth_one(spool, &draft, &id);
	job_free(&job);
	if (status < 0)
		return -1;

	struct owner owner;

	status = owner_edit(&owner, spool, lead->name);
	owner.worked = false;
	owner.quiets = lead->quiets + 1;
	if (status == 0)
		status = owner_save(&owner, spool, false);
	owner_free(&owner);
	return status;
}

static int review(struct board *board, struct party *party)
{
	struct spool *spool = board->spool;
	struct owner lead;

	if (!party->team || !party->worked || party->unsettled) {
		vigil_end(&party->lead);
		return 0;
	}
	if (vigil_keep(&party->lead, spool, LOCK_LEAD, lock_key(party->name)))
		return 0;

	int status = owner_load(&lead, spool, party->name);

	if (status == 0 && lead.team && lead.worked && !lead.closed && !lead.busy) {
		status = sight_each(spool, SHELF_LIVE, SHELF_UNREAD, is_busy_member, &lead);
		if (status == 0 && (status = give_notice(spool, &lead)) == 0)
			party->worked = false;
	}
	owner_free(&lead);
	return status < 0 && errno != EBADMSG ? -1 : 0;
}

msec team_review_all(struct board *board, msec now)
{
	msec again = NEVER;

	for (size_t i = 0; i < board->party_count; i++) {
		struct party *party = board->parties[i];

		if (!party->review_team && !party->lead.held)
			continue;
		party->review_team = review(board, party) < 0;
		if (party->review_team) {
			log_error();
			again = now + REVIEW_DELAY;
		}
	}
	return again;
}
