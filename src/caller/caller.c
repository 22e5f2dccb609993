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

/* Checks the job's token, since the variables may come from a job of another spool. */
static bool enter_job(struct caller *caller, job_id id, const char *token)
{
	if (!id || load_job(&caller->inside, &caller->spool, id, RECORD_PEEK) < 0)
		return false;
	if (token && !has_token(&caller->inside, token))
		job_free(&caller->inside);
	return caller->inside.id != 0;
}

static int set_owner(struct caller *caller, const char *name)
{
	if (name && strlen(name) > OWNER_NAME_LIMIT)
		return error_set("an owner's name is limited to %d bytes; use a shorter one",
				 OWNER_NAME_LIMIT);
	caller->owner = name && *name && strcmp(name, OWNER_NOBODY) != 0
				? arena_strdup(&caller->arena, name)
				: NULL;
	return 0;
}

static int identify(struct caller *caller)
{
	const char *named = getenv("ERRAND_OWNER"), *job = getenv("ERRAND_JOB");
	job_id claimed = job ? id_parse(job) : 0;
	struct ancestry ancestry = { 0 };

	if (!enter_job(caller, claimed, getenv(SWEEP_JOB_TOKEN))) {
		if (claimed && owner_job(named) == claimed)
			named = NULL;
		ancestry_trace(&ancestry, &caller->spool, named == NULL, &caller->arena);
		enter_job(caller, ancestry.job, NULL);
	}
	if (caller->inside.id && (!named || !*named))
		named = arena_strdup(&caller->arena, owner_of_job(caller->inside.id).text);
	return set_owner(caller, named ? named : ancestry.owner);
}

int caller_become(struct caller *caller, const char *owner)
{
	if (caller->inside.id)
		return error_set("job " JOB_ID " cannot act as another owner; leave out --owner",
				 caller->inside.id);
	return set_owner(caller, owner);
}

int caller_open(struct caller *caller, const char *owner)
{
	*caller = (struct caller){ .spool = { .directory = -1, .locks = -1, .journal = -1 },
				   .umask = umask(077) };
	if (settings_load(&caller->settings) < 0)
		return -1;
	if (spool_open(&caller->spool, &caller->settings) < 0) {
		runner_check_sandbox(); /* if a sandbox is the cause, this says so instead */
		return -1;
	}
	if (identify(caller) < 0)
		return -1;
	return owner ? caller_become(caller, owner) : 0;
}

void caller_close(struct caller *caller)
{
	job_free(&caller->inside);
	spool_close(&caller->spool);
	settings_free(&caller->settings);
	arena_free(&caller->arena);
	umask(caller->umask);
}

const char *caller_terminal(struct caller *caller)
{
	if (!caller->terminal) {
		pid_t leader = getsid(0);

		caller->terminal = arena_printf(&caller->arena, "%ld/%s", (long)leader,
						process_stamp(leader).text);
	}
	return caller->terminal;
}

/* A terminal's session can outlive its leader, and then only its number identifies it. */
bool caller_shares_terminal(struct caller *caller, const struct job *job)
{
	const char *ours = caller_terminal(caller), *theirs = job->spec.terminal;

	if (!theirs || text_equal(ours, theirs))
		return true;
	return ours[strlen(ours) - 1] == '/' && text_after(theirs, ours);
}

enum access caller_access(const struct caller *caller)
{
	struct owner owner;

	if (!caller->owner)
		return caller->inside.spec.access;

	bool read_only =
		owner_load(&owner, &caller->spool, caller->owner) == SPOOL_OK && owner.read_only;

	owner_free(&owner);
	return read_only ? ACCESS_READ : caller->inside.spec.access;
}

int caller_check_may_execute(const struct caller *caller, const char *what)
{
	const struct job_spec *spec = &caller->inside.spec;

	if (!caller->inside.id && caller_access(caller) == ACCESS_READ)
		return error_set(
			"this conversation can only read or plan now, and %s needs more; start an agent instead",
			what);
	if (caller->restricted && !caller->inside.id)
		return error_set("these tools have less than full access, which %s needs", what);
	if (!spec->agent || spec->access == ACCESS_FULL)
		return 0;
	return error_set("job " JOB_ID " has %s access, and %s needs full; start an agent instead",
			 caller->inside.id, access_names[spec->access], what);
}

int caller_check_not_cancelled(const struct job *inside)
{
	if (!job_cancelled(inside))
		return 0;
	return error_set("job " JOB_ID " is being cancelled, and can start no more", inside->id);
}

void caller_environment(struct list *environment)
{
	for (char **entry = environ; entry && *entry; entry++)
		list_add(environment, *entry);
}
