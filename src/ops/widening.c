#include "ops/widening.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"
#include "keeper/confine.h"
#include "os/paths.h"

static int resolve_directories(struct job_spec *spec, struct list *add_dirs)
{
	for (size_t i = 0; i < spec->add_dirs.count; i++) {
		const char *given = spec->add_dirs.items[i];
		char *real = realpath(given, NULL);
		struct stat status;

		if (!real)
			return error_system("--add-dir %s", given);
		list_add_owned(add_dirs, real);
		if (stat(real, &status) < 0 || !S_ISDIR(status.st_mode))
			return error_set(
				"--add-dir %s is not a directory; name the one that holds it",
				given);
	}
	spec->add_dirs = list_view(add_dirs);
	return 0;
}

/* The meaning of an argument depends on the CLI and on its neighbours, so only all will do. */
static bool has_same_arguments(const struct job_spec *parent, const struct job_spec *spec)
{
	if (!text_equal(parent->driver, spec->agent) ||
	    parent->extra_args.count != spec->extra_args.count)
		return false;
	for (size_t i = 0; i < spec->extra_args.count; i++)
		if (strcmp(parent->extra_args.items[i], spec->extra_args.items[i]) != 0)
			return false;
	return true;
}

static int refuse(const struct caller *caller, const char *option)
{
	if (!caller->inside.id)
		return error_set("this conversation can only read or plan now, and cannot give %s",
				 option);
	return error_set("job " JOB_ID " was not given that %s, and cannot pass it on",
			 caller->inside.id, option);
}

static void add_real(struct list *paths, const char *path)
{
	char *real = realpath(path, NULL);

	list_add_owned(paths, real ? real : xstrdup(path));
}

/* A job's own directory is visible to it even under a hidden one, so it must not be under one. */
static bool is_hidden(const struct caller *caller, const char *path, const struct list *own)
{
	struct list environment = { 0 }, hidden = { 0 };
	struct sandbox sandbox;
	bool found = false;

	caller_environment(&environment);
	confine_describe(&sandbox, &caller->spool, &caller->inside, &environment);
	for (size_t i = 0; i < sandbox.paths[SANDBOX_HIDE].count; i++)
		add_real(&hidden, sandbox.paths[SANDBOX_HIDE].items[i]);
	for (size_t i = 0; i < hidden.count; i++) {
		bool reopened = false; /* as a worktree is, in the spool */

		for (size_t j = 0; j < own->count; j++)
			reopened |= paths_within(path, own->items[j]) &&
				    paths_within(own->items[j], hidden.items[i]);
		found |= paths_within(path, hidden.items[i]) && !reopened;
	}
	sandbox_free(&sandbox);
	list_free(&environment);
	list_free(&hidden);
	return found;
}

/*
 * A CLI runs the commands that its settings in the job's directory name. Those files are protected
 * only at the top of a job's own directories. So a job that can write could plant them in any
 * other, and gets to start its children only in its own.
 */
static int check_directory(const struct caller *caller, const char *option, const char *directory)
{
	const struct job_spec *parent = &caller->inside.spec;
	struct list own = { 0 };
	char *real = realpath(directory, NULL);
	int status = 0;

	add_real(&own, parent->directory);
	list_add_view(&own, parent->add_dirs);
	if (!real || !paths_within_any(real, &own) || is_hidden(caller, real, &own))
		status = error_set("job " JOB_ID " was not given the %s %s, and cannot pass it on",
				   caller->inside.id, option, directory);
	else if (parent->access != ACCESS_READ && !list_has(&own, real))
		status = error_set(
			"job " JOB_ID
			" could write a CLI's settings into %s, so no child may have it as its %s; leave that out, and name it in the prompt",
			caller->inside.id, directory, option);
	list_free(&own);
	free(real);
	return status;
}

static bool is_confined(const struct caller *caller)
{
	enum access own = caller_access(caller);

	return own != ACCESS_UNSET && own != ACCESS_FULL;
}

static int check_options(const struct caller *caller, const struct job_spec *spec)
{
	const struct job_spec *parent = &caller->inside.spec;

	if (spec->network && !parent->network)
		return refuse(caller, "--network");
	if (spec->extra_args.count && !has_same_arguments(parent, spec))
		return refuse(caller, "--arg");
	if (spec->add_dirs.count && !caller->inside.id)
		return refuse(caller, "--add-dir");
	for (size_t i = 0; i < spec->add_dirs.count; i++)
		if (check_directory(caller, "--add-dir", spec->add_dirs.items[i]) < 0)
			return -1;
	return 0;
}

int widening_admit(struct job_spec *spec, const struct request *request,
		   const struct caller *caller, struct list *add_dirs)
{
	const struct job_spec *parent = &caller->inside.spec;

	if (resolve_directories(spec, add_dirs) < 0)
		return -1;
	if (request->setup && *request->setup && caller_check_may_execute(caller, "--setup") < 0)
		return -1;
	if (!is_confined(caller))
		return 0;
	if (check_options(caller, spec) < 0)
		return -1;

	/* A command is not confined, whatever access it hands down to its agents. */
	if (!parent->agent || parent->access == ACCESS_FULL)
		return 0;
	return check_directory(caller, "directory", spec->directory);
}

/* Whoever opens a team lets its members send messages to each other, whatever their access. */
static bool is_teammate(const struct caller *caller, const struct job *job)
{
	return caller->inside.id && job->owner && text_equal(job->owner, caller->inside.owner);
}

int widening_check_steering(const struct caller *caller, const struct job *job, enum access access)
{
	const struct job_spec *spec = &job->spec;
	enum access own = caller_access(caller);

	if (!is_confined(caller) || (access == ACCESS_UNSET && is_teammate(caller, job)))
		return 0;
	if (!spec->agent)
		return caller_check_may_execute(caller, "a message to a command");
	if ((access == ACCESS_UNSET ? spec->access : access) > own)
		return error_set(
			"job " JOB_ID
			" would run with more than the %s access that you have; ask for that or less",
			job->id, access_names[own]);
	return check_options(caller, spec) < 0 ? error_wrap("job " JOB_ID, job->id) : 0;
}
