#include "caller/scope.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "spool/lineage.h"
#include "spool/load.h"
#include "spool/owner.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

enum {
	NAME_LIMIT = 64
};

bool scope_owns(const struct session *session, const struct job *job)
{
	return text_equal(job->owner, session->owner);
}

bool scope_lists(const struct session *session, const struct job *job)
{
	return !job->spec.quiescent && (session->all || scope_owns(session, job));
}

bool scope_reaches(struct session *session, const struct job *job)
{
	if (session->all)
		return true;
	return scope_owns(session, job) &&
	       (session->owner || session_shares_terminal(session, job));
}

int scope_check_name(const char *name)
{
	if (!*name || !strchr(LETTERS, *name) || name[strspn(name, LETTERS "0123456789_-")] ||
	    strlen(name) > NAME_LIMIT)
		return error_set(
			"'%s' is not a name; use a letter and then up to %d letters, digits, _ or -",
			name, NAME_LIMIT - 1);
	return 0;
}

static bool is_team_member(struct session *session)
{
	struct owner lead;

	if (!session->inside.id)
		return false;

	bool team = owner_load(&lead, &session->spool, session->inside.owner) == 0 && lead.team;

	owner_free(&lead);
	return team;
}

static bool may(struct session *session, struct job *job, enum purpose purpose)
{
	if (job->spec.quiescent)
		return false;
	if (session->all || scope_owns(session, job) ||
	    text_equal(family_heir(&session->spool, job), session->owner))
		return true;
	if (purpose == PURPOSE_LOOK && job->id == session->inside.id)
		return true;
	return purpose != PURPOSE_CONTROL && text_equal(job->owner, session->inside.owner) &&
	       is_team_member(session);
}

struct search {
	struct session *session;
	const char *name;
	job_id latest;
};

static int match_name(void *context, struct job *job)
{
	struct search *search = context;

	if (text_equal(job->spec.name, search->name) && scope_lists(search->session, job))
		search->latest = job->id;
	return 0;
}

static job_id find_name(struct session *session, const char *name, enum purpose purpose)
{
	struct spool *spool = &session->spool;
	struct search search = { session, name,
				 owner_find_link(spool, session->owner, LINK_NAME, name) };

	if (!search.latest && purpose != PURPOSE_CONTROL && is_team_member(session))
		search.latest = owner_find_link(spool, session->inside.owner, LINK_NAME, name);

	/* One that was passed up, or is another's, has its link elsewhere. */
	if (!search.latest)
		sight_each(spool, SHELF_LIVE, session->all ? SHELF_DONE : SHELF_UNREAD, match_name,
			   &search);
	return search.latest;
}

static int not_found(const struct session *session, const char *text)
{
	/* An agent is not invited to reach for what is not its own. */
	bool person = !session->owner && !session->all;

	errno = ENOENT;
	return error_set("job '%s' not found; see errand jobs --all%s", text,
			 person ? ", and add -A if it is another owner's" : "");
}

static int load(struct session *session, const char *text, enum purpose purpose,
		struct target *target, struct job *job)
{
	if (!target->id)
		return not_found(session, text);
	if (target->id == session->inside.id && purpose != PURPOSE_LOOK) {
		errno = EDEADLK;
		return error_set("job " JOB_ID " cannot do that to itself; exit instead",
				 target->id);
	}
	if (sight_load(job, &session->spool, target->id, RECORD_GLANCE) < 0)
		return errno == ENOENT ? not_found(session, text) : -1;
	if (!may(session, job, purpose))
		return not_found(session, text);
	if (target->turn > job->turn_count) {
		errno = ENOENT;
		return error_set("job " JOB_ID " has no turn %zu; its last is %zu", job->id,
				 target->turn, job->turn_count);
	}
	if (!target->pinned)
		target->turn = job->turn_count;
	return 0;
}

int scope_find(struct session *session, const char *text, enum purpose purpose,
	       struct target *target, struct job *job)
{
	const char *dot = strchr(text, '.');
	char *head = xstrndup(text, strcspn(text, "."));
	struct job found = { 0 };

	*target =
		(struct target){ id_parse(head), dot ? (size_t)id_parse(dot + 1) : 0, dot != NULL };
	if (!target->id && scope_check_name(head) == 0)
		target->id = find_name(session, head, purpose);
	if (dot && !target->turn)
		target->id = 0;
	free(head);

	int status = load(session, text, purpose, target, &found), cause = errno;

	if (status < 0 || !job)
		job_free(&found);
	if (job)
		*job = found;
	errno = cause;
	return status;
}
