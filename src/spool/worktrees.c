#include "spool/worktrees.h"

#include <bsd/stdlib.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "spool/line.h"
#include "spool/load.h"
#include "spool/lock.h"
#include "spool/role.h"

#define WORKTREES "worktrees"
#define INFO ".info"
#define INFO_DRAFT INFO ".new" /* what file_replace() writes first */
#define PARTIAL ".partial"

enum {
	INFO_LIMIT = 1024 * 1024
};

static const struct field info_fields[] = {
	FIELD("worktree", TEXT, struct worktree, path),
	FIELD("branch", TEXT, struct worktree, branch),
	FIELD("base", TEXT, struct worktree, base),
	FIELD("repository", TEXT, struct worktree, repository),
	FIELD("git_dir", TEXT, struct worktree, git_dir),
	FIELD("trusted", LIST, struct worktree, trusted),
	END_OF_FIELDS,
};

static struct spool_path beside(const char *path, const char *suffix)
{
	return spool_path_printf(WORKTREES "/%.64s%s", strrchr(path, '/') + 1, suffix);
}

static bool exists(const struct spool *spool, struct spool_path path)
{
	return faccessat(spool->directory, path.text, F_OK, 0) == 0;
}

static int64_t key_of(const char *path, const char *suffix)
{
	return lock_key(beside(path, suffix).text);
}

const char *worktree_new_path(const struct spool *spool, struct arena *arena)
{
	const char *path;

	do
		path = arena_printf(arena, "%s/" WORKTREES "/%08x", spool->path, arc4random());
	while (exists(spool, beside(path, "")));
	return path;
}

void worktree_lock(const struct spool *spool, const char *path)
{
	lock_await(spool, LOCK_WORKTREE, key_of(path, ""));
}

void worktree_unlock(const struct spool *spool, const char *path)
{
	lock_drop(spool, LOCK_WORKTREE, key_of(path, ""));
}

void worktree_reserve(const struct spool *spool, const char *path)
{
	lock_await(spool, LOCK_WORKTREE, key_of(path, INFO));
}

void worktree_unreserve(const struct spool *spool, const char *path)
{
	lock_drop(spool, LOCK_WORKTREE, key_of(path, INFO));
}

bool worktree_is_whole(const struct spool *spool, const struct worktree *spec)
{
	return git_worktree_exists(spec) && !exists(spool, beside(spec->path, PARTIAL));
}

/*
 * A process removes a worktree only if, with the lock held, it finds no job that needs it. So once
 * an unsettled job has seen the lock free, its worktree stays.
 */
bool worktree_is_ready(const struct spool *spool, const struct worktree *spec)
{
	return !lock_held(spool, LOCK_WORKTREE, key_of(spec->path, ""), NULL) &&
	       worktree_is_whole(spool, spec);
}

static int mark_partial(const struct spool *spool, const struct worktree *spec)
{
	struct buffer info = { 0 };
	int status = 0;

	line_write(&info, clock_wall(), "worktree", info_fields, spec);
	if (mkdirat(spool->directory, WORKTREES, 0700) < 0 && errno != EEXIST)
		status = spool_fail(spool, "make", WORKTREES);
	else if (file_replace(spool->directory, beside(spec->path, INFO).text, info.data,
			      info.length, false) < 0 ||
		 file_write(spool->directory, beside(spec->path, PARTIAL).text, "", 0, false) < 0)
		status = -1;
	buffer_free(&info);
	return status < 0 ? -1 : spool_sync_directory(spool, WORKTREES);
}

int worktree_begin(const struct spool *spool, struct git_worktree *tree)
{
	return mark_partial(spool, &tree->spec) < 0 ? -1 : git_worktree_remove(tree);
}

/* The sync matters: were the mark to come back after a crash, the job's work would be removed. */
int worktree_finish(const struct spool *spool, const struct worktree *spec)
{
	struct spool_path mark = beside(spec->path, PARTIAL);

	if (unlinkat(spool->directory, mark.text, 0) < 0)
		return spool_fail(spool, "remove", mark.text);
	return spool_sync_directory(spool, WORKTREES);
}

int worktree_remove(const struct spool *spool, struct git_worktree *tree, const char *kept_commit)
{
	const char *path = tree->spec.path;

	if ((git_worktree_exists(&tree->spec) && mark_partial(spool, &tree->spec) < 0) ||
	    git_worktree_remove(tree) < 0)
		return -1;
	git_worktree_delete_branch(tree, kept_commit);
	unlinkat(spool->directory, beside(path, PARTIAL).text, 0);
	unlinkat(spool->directory, beside(path, INFO).text, 0);
	return 0;
}

void worktree_environment(struct spool *spool, job_id id, struct list *environment)
{
	struct record record;

	if (id && record_open(&record, spool, id, RECORD_READ) == 0) {
		record_environment(&record, environment);
		record_close(&record, NULL);
	}
	if (environment->count == 0)
		for (char **variable = environ; *variable; variable++)
			list_add(environment, *variable);
}

int worktree_open(struct git_worktree *tree, struct spool *spool, const struct job *job)
{
	struct list environment = { 0 };

	worktree_environment(spool, job->id, &environment);

	int status =
		git_worktree_open(tree, &job->spec.worktree, &environment, (mode_t)job->spec.umask);

	list_free(&environment);
	return status;
}

struct search {
	const char *path;
	char *real_path; /* as -C records it; may be NULL */
	job_id found;
};

static bool is_within(const char *directory, const char *top)
{
	const char *rest = directory && top ? text_after(directory, top) : NULL;

	return rest && (*rest == '\0' || *rest == '/');
}

static bool is_there(const struct search *search, const struct job *job)
{
	const char *directories[] = { job->spec.directory, job->spec.submitted_in };

	for (size_t i = 0; i < COUNT_OF(directories); i++)
		if (is_within(directories[i], search->path) ||
		    is_within(directories[i], search->real_path))
			return true;
	return false;
}

static int check_job(void *context, struct job *job)
{
	struct search *search = context;

	if (!job_settled(job) && is_there(search, job))
		search->found = job->id;
	return search->found != 0;
}

static void check_attached(struct spool *spool, struct search *search)
{
	struct ids attached = { 0 };
	struct job job;

	role_list_attached_jobs(spool, &attached);
	for (size_t i = 0; i < attached.count && !search->found; i++) {
		if (record_load(&job, spool, attached.items[i], RECORD_PEEK) < 0)
			continue;
		search->found = is_there(search, &job) ? job.id : 0;
		job_free(&job);
	}
	ids_free(&attached);
}

job_id worktree_user(struct spool *spool, const struct worktree *spec)
{
	struct search search = { spec->path, realpath(spec->path, NULL), 0 };

	load_each(spool, DIR_LIVE, DIR_LIVE, check_job, &search);
	check_attached(spool, &search);
	free(search.real_path);
	return search.found;
}

static void list_with_suffix(const struct spool *spool, const char *suffix, struct list *paths)
{
	struct list names = { 0 };

	file_list(spool->directory, WORKTREES, &names);
	for (size_t i = 0; i < names.count; i++) {
		int length = (int)strcspn(names.items[i], ".");
		char *path =
			xasprintf("%s/" WORKTREES "/%.*s", spool->path, length, names.items[i]);

		if (text_equal(names.items[i] + length, suffix) &&
		    !lock_held(spool, LOCK_WORKTREE, key_of(path, INFO), NULL))
			list_add(paths, path);
		free(path);
	}
	list_free(&names);
}

void worktree_list(const struct spool *spool, struct list *paths)
{
	list_with_suffix(spool, "", paths);
}

void worktree_list_known(const struct spool *spool, struct list *paths)
{
	list_with_suffix(spool, INFO, paths);
}

void worktree_remove_drafts(const struct spool *spool)
{
	struct list paths = { 0 };

	list_with_suffix(spool, INFO_DRAFT, &paths);
	for (size_t i = 0; i < paths.count; i++) {
		worktree_lock(spool, paths.items[i]);
		unlinkat(spool->directory, beside(paths.items[i], INFO_DRAFT).text, 0);
		worktree_unlock(spool, paths.items[i]);
	}
	list_free(&paths);
}

static bool is_same_file(const char *path, const struct spool *spool, struct spool_path inside)
{
	struct stat one, other;

	return stat(path, &one) == 0 && fstatat(spool->directory, inside.text, &other, 0) == 0 &&
	       one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

int worktree_read_info(const struct spool *spool, const char *path, struct worktree *spec,
		       struct arena *arena)
{
	struct buffer text = { 0 };
	int status = file_read(spool->directory, beside(path, INFO).text, &text, INFO_LIMIT);

	*spec = (struct worktree){ 0 };
	if (status == 0 && text.length)
		status = line_parse(text.data, text.length - 1, info_fields, spec, arena);
	buffer_free(&text);
	if (status == 0 &&
	    (!spec->path || !spec->repository || !spec->git_dir ||
	     (git_exists(path, ".") && !is_same_file(path, spool, beside(path, "")))))
		return error_set("%s is not a worktree of errand's", path);
	spec->path = arena_strdup(arena, path);
	return status;
}
