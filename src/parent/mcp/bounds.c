#include "parent/mcp/bounds.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "caller/scope.h"

enum access bounds_ceiling(const struct caller *caller)
{
	enum access own = caller_access(caller), offered = caller->settings.mcp.access;

	return own != ACCESS_UNSET && own < offered ? own : offered;
}

static const char *resolve(struct caller *caller, const char *path)
{
	char *real = realpath(path, NULL);
	const char *kept = arena_strdup(&caller->arena, real);

	if (!real)
		error_system("cannot use the directory %s", path);
	free(real);
	return kept;
}

const char *bounds_directory(struct caller *caller, const char *path)
{
	const char *real = resolve(caller, path);

	if (!real || bounds_ceiling(caller) == ACCESS_FULL)
		return real;

	const char *root = resolve(caller, ".");

	if (!root)
		return NULL;

	/* A CLI keeps its model out of hidden directories such as .git, unless it starts in one. */
	const char *rest = text_after(real, strcmp(root, "/") == 0 ? "" : root);

	if (rest && (!*rest || *rest == '/') && !strstr(rest, "/."))
		return real;
	error_set("%s is hidden or outside %s; these tools work only within that directory", real,
		  root);
	return NULL;
}

int bounds_require(const struct caller *caller, enum access needed, const char *why)
{
	enum access most = bounds_ceiling(caller);

	if (most >= needed)
		return 0;
	return error_set("%s, which needs %s access, and these tools have %s; %s", why,
			 access_names[needed], access_names[most],
			 most == caller->settings.mcp.access
				 ? "use a shell, or have the user raise [mcp] access"
				 : "leave that to the user");
}

int bounds_admit(struct caller *caller, struct job_spec *spec)
{
	enum access most = bounds_ceiling(caller);

	if (spec->access > most)
		return error_set("these tools give at most %s access; ask for that or less%s",
				 access_names[most],
				 most == caller->settings.mcp.access
					 ? ", or have the user raise [mcp] access"
					 : "");
	if (caller->settings.agent.access > most)
		caller->settings.agent.access = most;
	caller->restricted = most != ACCESS_FULL;

	/* A CLI could take a model's name that starts with a dash for an option. */
	for (size_t i = 0; i < spec->models.count; i++)
		if (spec->models.items[i][0] == '-')
			return error_set("'%s' cannot be a model; give its name",
					 spec->models.items[i]);
	if (spec->directory && !(spec->directory = bounds_directory(caller, spec->directory)))
		return -1;
	return 0;
}

/* A worktree lies in the spool, and is the job's own. */
static int check_directory(struct caller *caller, const struct job *job)
{
	if (job->spec.worktree.path || bounds_directory(caller, job->spec.directory))
		return 0;
	return error_wrap("job " JOB_ID, job->id);
}

int bounds_check_in(struct caller *caller, const char *name)
{
	struct target target;
	struct job job;

	if (!name || bounds_ceiling(caller) == ACCESS_FULL)
		return 0;
	if (scope_find(caller, name, PURPOSE_CONTROL, &target, &job) < 0)
		return error_wrap("in");

	int status = check_directory(caller, &job);

	job_free(&job);
	return status;
}

static bool has_all(struct list_view own, struct list_view wanted)
{
	for (size_t i = 0; i < wanted.count; i++)
		if (text_find((const char *const *)own.items, own.count, wanted.items[i]) < 0)
			return false;
	return true;
}

/* Whether a job has an option that widens its access, and that the caller's own job lacks. */
static bool is_wider(const struct job_spec *spec, const struct job_spec *own)
{
	return (spec->network && !own->network) || !has_all(own->add_dirs, spec->add_dirs) ||
	       !has_all(own->extra_args, spec->extra_args);
}

int bounds_check_job(struct caller *caller, const struct job *job)
{
	const struct job_spec *spec = &job->spec;

	if (!spec->agent)
		return error_set("job " JOB_ID
				 " is a command, and these tools drive only agents; use a shell",
				 job->id);
	if (spec->access > bounds_ceiling(caller))
		return error_set("job " JOB_ID
				 " has %s access, and these tools give at most %s; use a shell",
				 job->id, access_names[spec->access],
				 access_names[bounds_ceiling(caller)]);

	if (bounds_ceiling(caller) != ACCESS_FULL && is_wider(spec, &caller->inside.spec))
		return error_set("job " JOB_ID
				 " was given --network, --add-dir or --arg, which these "
				 "tools cannot give; use a shell",
				 job->id);
	return check_directory(caller, job);
}
