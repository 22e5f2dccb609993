#include "ops/runner_fit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "keeper/inherit.h"
#include "spool/record.h"
#include "spool/runner_info.h"
#include "spool/runner_start.h"

#define REMEDY "; let its jobs end first, or set ERRAND_SPOOL to another directory"

enum {
	LEAVING_TIME = RUNNER_LINGER + SECOND
};

/* A file that is missing sets nothing, like an empty one. */
static bool have_same_text(const char *a, const char *b)
{
	struct buffer first = { 0 }, second = { 0 };

	file_read(AT_FDCWD, a, &first, SETTINGS_SIZE_LIMIT);
	file_read(AT_FDCWD, b, &second, SETTINGS_SIZE_LIMIT);

	bool same = strcmp(buffer_text(&first), buffer_text(&second)) == 0;

	buffer_free(&first);
	buffer_free(&second);
	return same;
}

static void compare_settings(struct runner_fit *fit, const char *own, const char *runners)
{
	if (own && runners && strcmp(own, runners) != 0 && !have_same_text(own, runners))
		list_printf(
			&fit->notes,
			"the runner takes its limits and its other settings from %s, not from %s" REMEDY,
			runners, own);
}

void runner_fit_read(struct runner_fit *fit, const struct spool *spool,
		     const struct surroundings *own, const struct resources *resources)
{
	struct list phrases = { 0 };
	struct runner_info info;
	struct resources ceiling;

	*fit = (struct runner_fit){ 0 };
	runner_info_read(&info, spool);

	/* An agent's sandbox always differs from the runner, and its jobs are meant to leave it. */
	if (!runner_caller_is_sandboxed()) {
		fit->other_mounts = surroundings_differ(own->mounts, info.surroundings.mounts);
		surroundings_compare(own, &info.surroundings, &phrases);
	}
	if (resources && info.ceiling) {
		resources_parse(&ceiling, info.ceiling);
		resources_list_unmet(resources, &ceiling, &phrases);
	}
	if (phrases.count) {
		char *all = list_join(&phrases, ", ");

		list_printf(&fit->notes, "jobs get what the runner was started with: %s" REMEDY,
			    all);
		free(all);
	}
	compare_settings(fit, spool->settings->path, info.settings_path);
	list_free(&phrases);
	runner_info_free(&info);
}

void runner_fit_free(struct runner_fit *fit)
{
	list_free(&fit->notes);
}

static bool has_no_job(const struct spool *spool)
{
	struct ids live = { 0 };
	bool none = record_list(spool, DIR_LIVE, DIR_LIVE, &live) == 0 && live.count == 0;

	ids_free(&live);
	return none;
}

int runner_fit_hold(struct runner_fit *fit, struct spool *spool, const struct surroundings *own,
		    const struct resources *resources)
{
	for (bool waited = false;; waited = true) {
		if (runner_hold(spool) < 0)
			return -1;
		runner_fit_read(fit, spool, own, resources);
		if (!fit->notes.count || waited || runner_caller_is_sandboxed() ||
		    !has_no_job(spool))
			return 0;
		runner_fit_free(fit);
		runner_release(spool);
		runner_await_exit(spool, clock_steady() + LEAVING_TIME);
	}
}

int runner_fit_hold_for_turn(struct spool *spool, struct list *notes)
{
	struct surroundings own;
	struct runner_fit fit;

	surroundings_read(&own);
	if (runner_fit_hold(&fit, spool, &own, NULL) < 0)
		return -1;
	for (size_t i = 0; i < fit.notes.count; i++)
		list_add_once(notes, fit.notes.items[i]);
	runner_fit_free(&fit);
	return 0;
}

/* `root` is the runner's root directory. A word that names no file or directory here passes. */
static int check_path(int root, const char *directory, const char *word)
{
	char *path = *word == '/' ? xstrdup(word) : xasprintf("%s/%s", directory, word);
	char *real = realpath(path, NULL);
	struct stat here, there;
	bool differs = false;

	if (real && stat(real, &here) == 0 && (S_ISDIR(here.st_mode) || S_ISREG(here.st_mode)))
		differs = fstatat(root, real + 1, &there, AT_EMPTY_PATH) < 0
				  ? errno == ENOENT
				  : here.st_dev != there.st_dev || here.st_ino != there.st_ino;

	int status = differs ? inherit_refuse_path(real) : 0;

	free(real);
	free(path);
	return status;
}

/* Where the runner's root cannot be seen, the keeper still checks the job's directory. */
int runner_fit_check_paths(const struct runner_fit *fit, const struct spool *spool,
			   const struct job_spec *spec)
{
	pid_t pid = 0;

	if (!fit->other_mounts || !runner_is_present(spool, &pid) || !pid)
		return 0;

	int root = open(text_printf("/proc/%ld/root", (long)pid).text, O_PATH | O_CLOEXEC);

	if (root < 0)
		return 0;

	struct list words = { 0 };
	int status = 0;

	list_add(&words, spec->directory);
	list_add_view(&words, spec->add_dirs);
	list_add_view(&words, spec->argv);
	for (size_t i = 0; i < words.count && status == 0; i++)
		status = check_path(root, spec->directory, words.items[i]);
	list_free(&words);
	file_close(&root);
	return status;
}
