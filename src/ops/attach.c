#include "ops/attach.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "keeper/confine_find.h"
#include "keeper/launch.h"
#include "keeper/worktree.h"
#include "ops/worktree_setup.h"
#include "spool/files.h"
#include "spool/record.h"
#include "spool/role.h"

/*
 * The CLI gets the job's environment, which says where the session is stored and which login it
 * used. These variables describe the person's terminal instead, and so are taken from the caller.
 */
static const char *const terminal_variables[] = {
	/* What the terminal can show, and where it is. */
	"TERM*", "COLOR*", "NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES", "LANG", "LC_*", "TMUX*",
	"STY", "*DISPLAY", "XAUTHORITY", "SSH_*", "GPG_TTY",

	/* An agent that submitted the job may have set these to keep programs from prompting. */
	"CI", "*EDITOR", "VISUAL", "*PAGER",

	/* The job or the agent's conversation, if any, that it was submitted from. */
	"ERRAND_JOB*", "ERRAND_OWNER", "CLAUDECODE", "*_SESSION_ID", "CODEX_THREAD_ID"
};

static bool describes_terminal(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(terminal_variables); i++)
		if (fnmatch(terminal_variables[i], name, 0) == 0)
			return true;
	return false;
}

static bool is_not_about_terminal(const char *name)
{
	return !describes_terminal(name);
}

/* Sets each NAME=VALUE of `entries` whose name is `wanted`, or all of them if that is NULL. */
static void set_variables(struct list *environment, const struct list *entries,
			  bool (*wanted)(const char *name))
{
	for (size_t i = 0; i < entries->count; i++) {
		char *value = xstrdup(entries->items[i]), *name = strsep(&value, "=");

		if (!wanted || wanted(name))
			list_setenv(environment, name, value);
		free(name);
	}
}

static int make_environment(struct attachment *attachment, struct record *record)
{
	struct list saved = { 0 }, callers = { 0 };
	bool take_all = attachment->callers_environment || record->job.erased;
	int status = record_environment(record, &saved);

	caller_environment(&callers);
	set_variables(&attachment->environment, &saved, is_not_about_terminal);
	set_variables(&attachment->environment, &callers, take_all ? NULL : describes_terminal);
	list_setenv(&attachment->environment, "PWD", record->job.spec.directory);
	list_free(&saved);
	list_free(&callers);
	return status;
}

static int check_attachable(const struct job *job)
{
	if (!job->spec.agent)
		return error_set("job " JOB_ID " is a command, and has no session; see errand logs",
				 job->id);
	if (!job_settled(job))
		return error_set("job " JOB_ID
				 " has not settled; wait for it, or stop it with errand interrupt",
				 job->id);
	if (!job->conversing || !job->session)
		return error_set("job " JOB_ID
				 " ended before it had a session; run it again with errand resume",
				 job->id);
	return 0;
}

/* A new turn checks the ATTACH role under the record's lock too, so only one of the two begins. */
static int reserve(struct attachment *attachment, struct spool *spool)
{
	struct record record;

	if (record_open(&record, spool, attachment->id, RECORD_READ) < 0)
		return -1;

	int status = check_attachable(&record.job);

	if (status == 0 && !role_take_attach(spool, attachment->id))
		status = error_set("job " JOB_ID
				   " is open in another errand attach; quit that first",
				   attachment->id);
	if (status == 0)
		status = make_environment(attachment, &record);
	record_close(&record, &attachment->job);
	return status;
}

static int make_command(struct attachment *attachment, const struct spool *spool)
{
	const struct job *job = &attachment->job;
	struct driver *driver = launch_driver(spool, job);

	if (!driver)
		return -1;

	char *system_file = files_absolute(spool, files_of_job(job->id, FILE_SYSTEM));
	struct driver_session session = {
		.id = job->session,
		.access = job->spec.access,
		.found = confine_find(driver_traits(driver)->find, &job->spec,
				      &attachment->environment),
		.model = job_planned_model(job),
		.directory = job->spec.directory,
		.system_file = access(system_file, F_OK) == 0 ? system_file : NULL,
	};
	struct driver_command command;
	int status = driver_attach(driver, &session, &command);

	list_add_all(&attachment->argv, &command.argv);
	set_variables(&attachment->environment, &command.environment, NULL);
	driver_command_free(&command);
	json_object_put(session.found);
	driver_free(driver);
	free(system_file);
	return status;
}

int attach_begin(struct attachment *attachment, struct caller *caller)
{
	const struct job_spec *spec = &attachment->job.spec;

	/* The CLI runs with the person's own permissions, which no job may borrow. */
	if (caller->inside.id)
		return error_set(
			"attach is for a person, and this is inside a job; use errand resume");
	if (spool_check(&caller->spool) < 0 || reserve(attachment, &caller->spool) < 0 ||
	    make_command(attachment, &caller->spool) < 0)
		return -1;
	if (!spec->worktree.path)
		return 0;

	/* A worktree that the job left unchanged was removed, and the session needs it. */
	git_clean_environment(&attachment->environment);
	return worktree_set_up(&caller->spool, &attachment->job, &attachment->environment);
}

void attach_end(struct attachment *attachment, struct caller *caller)
{
	role_drop_attach(&caller->spool, attachment->id);
	if (attachment->argv.count && attachment->job.spec.worktree.path)
		worktree_leave(&caller->spool, attachment->id);
	job_free(&attachment->job);
	list_free(&attachment->argv);
	list_free(&attachment->environment);
}
