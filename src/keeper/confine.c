#include "keeper/confine.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/driver/driver.h"
#include "base/text.h"
#include "keeper/confine_lineage.h"
#include "keeper/confine_paths.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/spawn.h"
#include "spool/files.h"

bool confine_is_remote(const struct job_spec *spec)
{
	static const char *const transparent[] = {
		"chrt",	   "choom", "flock",  "ionice",	 "nice",    "nohup",
		"numactl", "srun",  "stdbuf", "prlimit", "taskset", "timeout",
	};

	if (!spec->launcher.count)
		return false;

	const char *program = spec->launcher.items[0], *slash = strrchr(program, '/');

	return text_find(transparent, COUNT_OF(transparent), slash ? slash + 1 : program) < 0;
}

/* A bwrap that the job could overwrite would confine only its first command. */
static int find_bubblewrap(struct sandbox *sandbox, const struct job_spec *spec,
			   const struct list *environment)
{
	const char *search = list_getenv(environment, "PATH");

	if (confine_is_remote(spec))
		return error_set(
			"a shell cannot be confined through the launcher %s; leave out --via, or give --access full",
			spec->launcher.items[0]);
	sandbox->bubblewrap = paths_find_program("bwrap", search, &sandbox->paths[SANDBOX_WRITE]);
	return sandbox_probe(sandbox);
}

static void add_directory(struct sandbox *sandbox, const char *directory, enum access access)
{
	list_add_once(&sandbox->paths[access == ACCESS_READ ? SANDBOX_READ : SANDBOX_WRITE],
		      directory);
	confine_paths_add_checkout(sandbox, directory);
}

static void add_directories(struct sandbox *sandbox, const struct job_spec *spec)
{
	add_directory(sandbox, spec->directory, spec->access);
	for (size_t i = 0; i < spec->add_dirs.count; i++)
		add_directory(sandbox, spec->add_dirs.items[i], spec->access);
}

int confine_check(const struct job_spec *spec, const struct list *environment)
{
	struct sandbox sandbox = { 0 };

	add_directories(&sandbox, spec);

	int status = find_bubblewrap(&sandbox, spec, environment);

	sandbox_free(&sandbox);
	return status;
}

static void add_names(struct list *paths, const struct list *names, const char *directory,
		      const struct list *environment)
{
	for (size_t i = 0; i < names->count; i++)
		confine_paths_add(paths, names->items[i], directory, environment);
}

static void keep_within(struct list *paths, const struct list *directories)
{
	struct list kept = { 0 };

	for (size_t i = 0; i < paths->count; i++)
		if (paths_within_any(paths->items[i], directories))
			list_add_once(&kept, paths->items[i]);
	list_free(paths);
	*paths = kept;
}

/* A relative entry of [sandbox] hide must not be lost to a child or a worktree somewhere else. */
static void hide_in_lineage(struct sandbox *sandbox, const struct spool *spool,
			    const struct job_spec *spec, const struct list *environment)
{
	struct confined_lineage lineage;

	confine_lineage_load(&lineage, spool, spec);
	for (size_t i = 0; i < lineage.directories.count; i++)
		add_names(&sandbox->paths[SANDBOX_HIDE], &spool->settings->sandbox.hide,
			  lineage.directories.items[i], environment);
	confine_lineage_free(&lineage);
}

void confine_describe(struct sandbox *sandbox, const struct spool *spool, const struct job *job,
		      const struct list *environment)
{
	const struct job_spec *spec = &job->spec;
	const struct list *writable = &sandbox->paths[SANDBOX_WRITE];
	struct list hidden = { 0 }, protected = { 0 };
	char *scratch = files_absolute(spool, files_of_job(job->id, FILE_SCRATCH));

	*sandbox =
		(struct sandbox){ .tmp = xasprintf("%s/tmp", scratch), .network = spec->network };
	add_directories(sandbox, spec);

	/* These two may have been bound in another network namespace, where they are not listed. */
	SPAWN_ADD_WORDS(&hidden, spool->path, "$SSH_AUTH_SOCK", "$XDG_RUNTIME_DIR");
	SPAWN_ADD_WORDS(&protected, ".git", "$ERRAND_CONFIG",
			"$XDG_CONFIG_HOME/errand or ~/.config/errand");
	driver_list_guarded(&hidden, &protected);
	add_names(&sandbox->paths[SANDBOX_HIDE], &hidden, spec->directory, environment);
	hide_in_lineage(sandbox, spool, spec, environment);
	for (size_t i = 0; i < writable->count; i++)
		add_names(&sandbox->paths[SANDBOX_PROTECT], &protected, writable->items[i],
			  environment);
	keep_within(&sandbox->paths[SANDBOX_PROTECT], writable);
	list_free(&hidden);
	list_free(&protected);
	free(scratch);
}

/*
 * The caller's own executable, as other processes can name it. The link in /proc still leads to it
 * after its file has been replaced, even by the job, but means nothing on another node.
 */
static char *find_errand(const struct job_spec *spec)
{
	if (!spec->launcher.count)
		return xasprintf("/proc/%ld/exe", (long)getpid());

	char *path = paths_read_link(process_self()), *deleted;

	if (path && (deleted = strstr(path, " (deleted)")))
		*deleted = '\0';
	return path ? path : xstrdup("errand");
}

static void add_command(struct list *argv, const struct sandbox *sandbox,
			const struct job_spec *spec)
{
	static const char *const options[SANDBOX_RULE_COUNT] = {
		[SANDBOX_CACHE] = "--cache", [SANDBOX_READ] = "--read",
		[SANDBOX_WRITE] = "--write", [SANDBOX_PROTECT] = "--protect",
		[SANDBOX_HIDE] = "--hide",
	};
	char *errand = find_errand(spec);

	SPAWN_ADD_WORDS(argv, errand, "confine", "--bwrap", sandbox->bubblewrap, "--tmp",
			sandbox->tmp);
	if (sandbox->network)
		list_add(argv, "--network");
	if (spec->launcher.count)
		SPAWN_ADD_WORDS(argv, "--protect", errand);
	for (size_t rule = 0; rule < SANDBOX_RULE_COUNT; rule++)
		for (size_t i = 0; i < sandbox->paths[rule].count; i++)
			SPAWN_ADD_WORDS(argv, options[rule], sandbox->paths[rule].items[i]);
	list_add(argv, "--");
	free(errand);
}

int confine_wrap(struct list *argv, const struct spool *spool, const struct job *job,
		 const struct list *environment)
{
	struct sandbox sandbox;
	struct list wrapped = { 0 };

	if (job->spec.access == ACCESS_FULL)
		return 0;
	confine_describe(&sandbox, spool, job, environment);
	confine_paths_add_tools(&sandbox, environment);

	/* A CLI and its commands pass files through the job's /tmp, by its name outside. */
	list_add(&sandbox.paths[SANDBOX_WRITE], sandbox.tmp);

	int status = find_bubblewrap(&sandbox, &job->spec, environment);

	if (status == 0) {
		add_command(&wrapped, &sandbox, &job->spec);
		list_add_all(&wrapped, argv);
		list_free(argv);
		*argv = wrapped;
	}
	sandbox_free(&sandbox);
	return status;
}
