#include "keeper/acp_access.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "keeper/confine.h"
#include "os/paths.h"

/*
 * Resolves the links in as much of an absolute path as exists. Returns NULL if a link leads
 * nowhere, or if the missing part has a "..": where a write would land is then unknown.
 */
static char *resolve(const char *path)
{
	char *head = xstrdup(path), *slash, *real = NULL;
	struct stat status;

	while (lstat(*head ? head : "/", &status) < 0 && (slash = strrchr(head, '/')))
		*slash = '\0';

	const char *missing = path + strlen(head);
	char *found = strstr(missing, "/..") ? NULL : realpath(*head ? head : "/", NULL);

	if (found)
		real = xasprintf("%s%s", *missing && !found[1] ? "" : found, missing);
	free(found);
	free(head);
	return real;
}

struct standing {
	enum sandbox_rule rule; /* SANDBOX_RULE_COUNT if none covers the path */
	bool holds_hidden;
};

static struct standing look_up(const struct sandbox *sandbox, const char *path)
{
	struct standing standing = { .rule = SANDBOX_RULE_COUNT };
	size_t longest = 0;
	struct stat status;

	for (enum sandbox_rule rule = SANDBOX_READ; rule < SANDBOX_RULE_COUNT; rule++) {
		for (size_t i = 0; i < sandbox->paths[rule].count; i++) {
			char *real = resolve(sandbox->paths[rule].items[i]);
			const char *top = real ? real : sandbox->paths[rule].items[i];

			if (paths_within(path, top) && strlen(top) >= longest) {
				longest = strlen(top);
				standing.rule = rule;
			}
			standing.holds_hidden |= rule == SANDBOX_HIDE && paths_within(top, path) &&
						 lstat(top, &status) == 0;
			free(real);
		}
	}
	return standing;
}

/* Returns what is wrong with touching the path, or NULL. */
static const char *judge_path(const struct sandbox *sandbox, const char *path, bool writes)
{
	struct standing standing = look_up(sandbox, path);
	const char *name = strrchr(path, '/');

	if (standing.rule == SANDBOX_HIDE)
		return "is hidden below full access";
	if (!writes)
		return standing.holds_hidden && standing.rule == SANDBOX_RULE_COUNT
			       ? "holds hidden files; give a narrower path"
			       : NULL;
	if (standing.rule == SANDBOX_PROTECT || strstr(path, "/.git/") ||
	    strcmp(name, "/.git") == 0)
		return "is protected below full access";
	return standing.rule == SANDBOX_WRITE ? NULL : "is outside this job's directories";
}

static struct permission_answer judge_paths(const struct permission *permission,
					    const struct sandbox *sandbox, const char *directory,
					    struct arena *arena)
{
	struct permission_answer answer = { .allowed = true };

	for (size_t i = 0; i < permission->paths.count && answer.allowed; i++) {
		const char *given = permission->paths.items[i];
		char *whole = *given == '/' ? xstrdup(given) : xasprintf("%s/%s", directory, given);
		char *real = *given && *given != '~' ? resolve(whole) : NULL;
		const char *problem =
			real ? judge_path(sandbox, real, permission->kind == TOOL_WRITES)
			     : "is not a plain path";

		if (problem)
			answer = (struct permission_answer){
				.text = arena_printf(arena, "%.1000s %s", given, problem),
				.path = strstr(problem, "outside") ? given : NULL,
			};
		free(real);
		free(whole);
	}
	return answer;
}

/* Returns what is wrong with the permission, whatever its paths are; or NULL. */
static const char *judge_kind(const struct permission *permission, const struct launch *launch,
			      enum access access)
{
	switch (permission->kind) {
	case TOOL_READS:
		return NULL;
	case TOOL_WRITES:
		if (access == ACCESS_READ)
			return "this job may only read";
		return permission->paths.count ? NULL : "it does not say which files it changes";
	case TOOL_EXECUTES:
		return launch->confinement.shell ? NULL : "this job has no shell";
	default:
		return "this job may not use that tool";
	}
}

struct permission_answer acp_access_judge(const struct permission *permission,
					  const struct launch *launch, const struct spool *spool,
					  const struct job *job, struct arena *arena)
{
	enum access access = job->spec.access;

	if (!driver_traits(launch->driver)->protocol.approves[access])
		return (struct permission_answer){ .text = "nobody is there to allow it" };
	if (access == ACCESS_FULL)
		return (struct permission_answer){ .allowed = true };

	const char *problem = judge_kind(permission, launch, access);

	/* A confined shell keeps to its paths by itself. */
	if (problem || permission->kind == TOOL_EXECUTES)
		return (struct permission_answer){ .allowed = !problem, .text = problem };

	struct sandbox sandbox;

	confine_describe(&sandbox, spool, job, &launch->environment);

	struct permission_answer answer =
		judge_paths(permission, &sandbox, job->spec.directory, arena);

	sandbox_free(&sandbox);
	return answer;
}
