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

/* An argument's meaning depends on the CLI and on its neighbours, so the whole list must match. */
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

/* The length of the longest of `directories` that contains `path`; 0 if none does. */
static size_t longest_containing(const struct list *directories, const char *path)
{
	struct list real = { 0 };
	size_t longest = 0;

	for (size_t i = 0; i < directories->count; i++) {
		add_real(&real, directories->items[i]);
		if (paths_within(path, real.items[i]) && strlen(real.items[i]) > longest)
			longest = strlen(real.items[i]);
	}
	list_free(&real);
	return longest;
}

/*
 * Whether `path` lies in the directories of the caller's job, and is neither hidden nor protected
 * there. As in the sandbox, the rule for the longer path wins: a worktree lies in the hidden spool.
 */
static bool has_directory(const struct caller *caller, const char *path)
{
	const struct job_spec *parent = &caller->inside.spec;
	struct list environment = { 0 }, own = { 0 };
	struct sandbox sandbox;

	caller_environment(&environment);
	confine_describe(&sandbox, &caller->spool, &caller->inside, &environment);
	list_add(&own, parent->directory);
	list_add_view(&own, parent->add_dirs);

	size_t given = longest_containing(&own, path);
	bool has = given > longest_containing(&sandbox.paths[SANDBOX_HIDE], path) &&
		   given > longest_containing(&sandbox.paths[SANDBOX_PROTECT], path);

	sandbox_free(&sandbox);
	list_free(&environment);
	list_free(&own);
	return has;
}

/* A path that does not exist is refused: the job could later make it a link to anywhere. */
static int check_directory(const struct caller *caller, const char *what, const char *directory)
{
	char *real = realpath(directory, NULL);
	bool has = real && has_directory(caller, real);

	free(real);
	return has ? 0
		   : error_set("job " JOB_ID " was not given the %s %s, and cannot pass it on",
			       caller->inside.id, what, directory);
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
