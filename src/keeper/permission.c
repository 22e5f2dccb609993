#include "keeper/permission.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "keeper/confine.h"
#include "os/paths.h"

#define OUTSIDE "is outside this job's directories"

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

struct path_rule {
	enum sandbox_rule rule; /* the innermost that covers the path, or SANDBOX_RULE_COUNT */
	bool holds_hidden;	/* a hidden path exists below it */
};

static struct path_rule look_up(const struct sandbox *sandbox, const char *path)
{
	struct path_rule found = { .rule = SANDBOX_RULE_COUNT };
	size_t longest = 0;
	struct stat status;

	for (enum sandbox_rule rule = SANDBOX_READ; rule < SANDBOX_RULE_COUNT; rule++) {
		for (size_t i = 0; i < sandbox->paths[rule].count; i++) {
			char *real = resolve(sandbox->paths[rule].items[i]);
			const char *top = real ? real : sandbox->paths[rule].items[i];

			if (paths_within(path, top) && strlen(top) >= longest) {
				longest = strlen(top);
				found.rule = rule;
			}
			found.holds_hidden |= rule == SANDBOX_HIDE && paths_within(top, path) &&
					      lstat(top, &status) == 0;
			free(real);
		}
	}
	return found;
}

/* A refusal that stands unless an owner with the access `needs` overrules it. */
static struct ruling refuse_unless(enum access needs, const char *text)
{
	return (struct ruling){ .answer.text = text, .may_ask = true, .needs = needs };
}

/* The text of the ruling follows the path in a sentence. `sandbox` is that of edit access. */
static struct ruling judge_path(const struct sandbox *sandbox, const char *path, bool writes)
{
	struct path_rule found = look_up(sandbox, path);

	if (found.rule == SANDBOX_HIDE)
		return (struct ruling){ .answer.text = "is hidden below full access" };
	if (!writes && found.holds_hidden && found.rule == SANDBOX_RULE_COUNT)
		return (struct ruling){ .answer.text = "holds hidden files; give a narrower path" };
	if (writes && (found.rule == SANDBOX_PROTECT || strstr(path, "/.git/") ||
		       strcmp(strrchr(path, '/'), "/.git") == 0))
		return refuse_unless(ACCESS_FULL, "is protected below full access");
	if (writes && found.rule != SANDBOX_WRITE)
		return refuse_unless(ACCESS_FULL, OUTSIDE);
	return (struct ruling){ .answer.allowed = true };
}

/* The agent may expand a ~, and /proc/self would be another process there than here. */
static bool is_plain(const char *path)
{
	return *path && *path != '~' && !strstr(path, "/proc/self") &&
	       !strstr(path, "/proc/thread-self");
}

/* Of several paths that are refused, one that nobody may allow decides. */
static struct ruling judge_paths(const struct inquiry *inquiry, const struct sandbox *sandbox,
				 const char *directory, struct arena *arena)
{
	struct ruling worst = { .answer.allowed = true, .may_ask = true };

	for (size_t i = 0; i < inquiry->paths.count && worst.may_ask; i++) {
		const char *given = inquiry->paths.items[i];
		char *whole = *given == '/' ? xstrdup(given) : xasprintf("%s/%s", directory, given);
		char *real = is_plain(given) ? resolve(whole) : NULL;
		struct ruling one = real ? judge_path(sandbox, real, inquiry->kind == TOOL_WRITES)
					 : (struct ruling){ .answer.text = "is not a plain path" };

		if (!one.answer.allowed) {
			worst = one;
			worst.answer.path = text_equal(one.answer.text, OUTSIDE) ? given : NULL;
			worst.answer.text =
				arena_printf(arena, "%.1000s %s", given, one.answer.text);
		}
		free(real);
		free(whole);
	}
	return worst;
}

static struct ruling judge_files(const struct inquiry *inquiry, const struct launch *launch,
				 const struct spool *spool, const struct job *job,
				 struct arena *arena)
{
	bool writes = inquiry->kind == TOOL_WRITES;
	struct job editing = *job;
	struct sandbox sandbox;

	if (writes && !inquiry->paths.count)
		return refuse_unless(ACCESS_FULL, "it does not say which files it changes");
	editing.spec.access = ACCESS_EDIT;
	confine_describe(&sandbox, spool, &editing, &launch->environment);

	struct ruling ruling = judge_paths(inquiry, &sandbox, job->spec.directory, arena);

	sandbox_free(&sandbox);
	if (ruling.answer.allowed && writes && job->spec.access == ACCESS_READ)
		return refuse_unless(ACCESS_EDIT, "this job may only read");
	return ruling;
}

static struct ruling judge_access(const struct inquiry *inquiry, const struct launch *launch,
				  const struct spool *spool, const struct job *job,
				  struct arena *arena)
{
	/* A confined shell keeps to its paths by itself. */
	if (job->spec.access == ACCESS_FULL ||
	    (inquiry->kind == TOOL_EXECUTES && launch->confinement.shell))
		return (struct ruling){ .answer.allowed = true };
	if (inquiry->kind == TOOL_EXECUTES)
		return refuse_unless(ACCESS_FULL, "this job may not run a command unconfined");
	if (inquiry->kind == TOOL_OTHER)
		return refuse_unless(ACCESS_FULL, "this job may not use that tool");
	return judge_files(inquiry, launch, spool, job, arena);
}

struct ruling permission_judge(const struct inquiry *inquiry, const struct launch *launch,
			       const struct spool *spool, const struct job *job,
			       struct arena *arena)
{
	if (!inquiry->tool)
		return refuse_unless(inquiry->may_permit ? ACCESS_FULL : ACCESS_UNSET,
				     "nobody is there to answer");

	struct ruling ruling = judge_access(inquiry, launch, spool, job, arena);

	if (!ruling.answer.allowed)
		return ruling;
	if (driver_traits(launch->driver)->protocol.approves[job->spec.access])
		return (struct ruling){ .answer.allowed = true };
	return refuse_unless(job->spec.access, "nobody is there to allow it");
}
