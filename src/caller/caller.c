#include "caller/caller.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "caller/ancestry.h"
#include "os/process.h"
#include "os/sweep.h"
#include "spool/load.h"
#include "spool/owner.h"
#include "spool/runner_start.h"

static bool has_token(const struct job *job, const char *token)
{
	for (size_t i = 0; i < job->attempt_count; i++)
		if (text_equal(job->attempts[i].token, token))
			return true;
	return false;
}

/* The variables may come from a job of another spool, whose id means something else here. */
static bool enter_job(struct session *session, job_id id, const char *token)
{
	if (!id || sight_load(&session->inside, &session->spool, id, RECORD_GLANCE) < 0)
		return false;
	if (token && !has_token(&session->inside, token))
		job_free(&session->inside);
	return session->inside.id != 0;
}

static int set_owner(struct session *session, const char *name)
{
	if (name && strlen(name) > OWNER_NAME_LIMIT)
		return error_set("an owner's name is limited to %d bytes; use a shorter one",
				 OWNER_NAME_LIMIT);
	session->owner = name && *name && strcmp(name, OWNER_NOBODY) != 0
				 ? arena_strdup(&session->arena, name)
				 : NULL;
	return 0;
}

static int identify(struct session *session)
{
	const char *named = getenv("ERRAND_OWNER"), *job = getenv("ERRAND_JOB");
	job_id claimed = job ? id_parse(job) : 0;
	struct ancestry ancestry = { 0 };

	if (!enter_job(session, claimed, getenv(SWEEP_JOB_TOKEN))) {
		if (claimed && owner_job(named) == claimed)
			named = NULL;
		ancestry_trace(&ancestry, &session->spool, named == NULL, &session->arena);
		enter_job(session, ancestry.job, NULL);
	}
	if (session->inside.id && (!named || !*named))
		named = arena_strdup(&session->arena, owner_of_job(session->inside.id).text);
	return set_owner(session, named ? named : ancestry.owner);
}

int session_become(struct session *session, const char *owner)
{
	if (session->inside.id)
		return error_set("job " JOB_ID " cannot act as another owner; leave out --owner",
				 session->inside.id);
	return set_owner(session, owner);
}

int session_open(struct session *session, const char *owner)
{
	*session = (struct session){ .spool = { .directory = -1, .locks = -1, .journal = -1 },
				     .umask = umask(077) };
	if (settings_load(&session->settings) < 0)
		return -1;
	if (spool_open(&session->spool, &session->settings) < 0) {
		summon_check_sandbox(); /* which is then the cause to give */
		return -1;
	}
	if (identify(session) < 0)
		return -1;
	return owner ? session_become(session, owner) : 0;
}

void session_close(struct session *session)
{
	job_free(&session->inside);
	spool_close(&session->spool);
	settings_free(&session->settings);
	arena_free(&session->arena);
	umask(session->umask);
}

const char *session_terminal(struct session *session)
{
	if (!session->terminal) {
		pid_t leader = getsid(0);

		session->terminal = arena_printf(&session->arena, "%ld/%s", (long)leader,
						 process_stamp(leader).text);
	}
	return session->terminal;
}

/* A session outlives its leader, and then its number is all that is left to go by. */
bool session_shares_terminal(struct session *session, const struct job *job)
{
	const char *ours = session_terminal(session), *theirs = job->spec.terminal;

	if (!theirs || text_equal(ours, theirs))
		return true;
	return ours[strlen(ours) - 1] == '/' && text_after(theirs, ours);
}

int session_check_may_execute(const struct session *session, const char *what)
{
	const struct job_spec *spec = &session->inside.spec;

	if (!spec->agent || spec->access == ACCESS_FULL)
		return 0;
	return error_set("job " JOB_ID " has %s access, and %s needs full; start an agent instead",
			 session->inside.id, access_names[spec->access], what);
}

int session_check_not_cancelled(const struct job *inside)
{
	if (!job_cancelled(inside))
		return 0;
	return error_set("job " JOB_ID " is being cancelled, and can start no more", inside->id);
}

void session_environment(struct list *environment)
{
	for (char **entry = environ; entry && *entry; entry++)
		list_add(environment, *entry);
}
