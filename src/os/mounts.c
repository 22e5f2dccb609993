#include "os/mounts.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "os/paths.h"
#include "os/spawn.h"

/* In order of precedence, lowest first. */
enum mount_type {
	MOUNT_SYSTEM, /* made by fixed options, and empty of the host's files */
	MOUNT_TMP,
	MOUNT_CACHE,
	MOUNT_READ,
	MOUNT_WRITE,
	MOUNT_PROTECT,
	MOUNT_HIDE
};

struct mount {
	enum mount_type type;
	char *path; /* has no symbolic link in it */
	bool is_directory;
	const char *option; /* of a MOUNT_SYSTEM */
};

struct mounts {
	struct mount *items;
	size_t count;
};

/* The mount that decides what the sandbox sees at `path`; NULL if that is the read-only root. */
static struct mount *find_cover(const struct mounts *mounts, const char *path)
{
	struct mount *best = NULL;

	for (size_t i = 0; i < mounts->count; i++) {
		struct mount *mount = &mounts->items[i];

		if (paths_within(path, mount->path) &&
		    (!best || strlen(mount->path) > strlen(best->path)))
			best = mount;
	}
	return best;
}

static bool shows_host(const struct mount *cover)
{
	return !cover || (cover->type >= MOUNT_CACHE && cover->type != MOUNT_HIDE);
}

/* Takes over mount.path. It replaces an earlier mount on the same path. */
static void put(struct mounts *mounts, struct mount mount)
{
	struct mount *same = find_cover(mounts, mount.path);

	if (same && strcmp(same->path, mount.path) == 0)
		free(same->path);
	else
		same = APPEND(mounts->items, mounts->count);
	*same = mount;
}

/*
 * Makes a mount point of each directory between `top` and `path`. A mount point cannot be renamed,
 * so the command cannot move a protected path away and put another in its place.
 */
static void pin_parents(struct mounts *mounts, size_t top_length, const char *path)
{
	for (const char *slash = path + top_length; *slash && (slash = strchr(slash + 1, '/'));)
		put(mounts, (struct mount){ .type = MOUNT_WRITE,
					    .path = xstrndup(path, (size_t)(slash - path)),
					    .is_directory = true });
}

static bool is_needed(const struct mount *mount, const struct mount *cover)
{
	bool writable = cover && cover->type == MOUNT_WRITE;

	switch (mount->type) {
	case MOUNT_CACHE:
		return mount->is_directory && !writable && !(cover && cover->type == MOUNT_CACHE);
	case MOUNT_READ:
		return !writable;
	case MOUNT_PROTECT:
		return writable;
	case MOUNT_HIDE:
		return mount->is_directory || shows_host(cover);
	default:
		return true;
	}
}

static void add(struct mounts *mounts, enum mount_type type, const char *path, const char *option)
{
	struct mount mount = { .type = type, .path = realpath(path, NULL), .option = option };
	struct stat status;

	if (!mount.path || stat(mount.path, &status) < 0) {
		free(mount.path);
		return;
	}
	mount.is_directory = S_ISDIR(status.st_mode);

	const struct mount *cover = find_cover(mounts, mount.path);

	if (!is_needed(&mount, cover)) {
		free(mount.path);
		return;
	}
	if (type >= MOUNT_PROTECT && cover && cover->type == MOUNT_WRITE)
		pin_parents(mounts, strlen(cover->path), mount.path);
	put(mounts, mount);
}

static void add_each(struct mounts *mounts, enum mount_type type, const struct list *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		add(mounts, type, paths->items[i], NULL);
}

void mounts_list_sockets(struct list *paths)
{
	struct buffer table = { 0 };
	struct list lines = { 0 };
	struct stat status;

	if (file_read(AT_FDCWD, "/proc/net/unix", &table, SIZE_MAX) == 0)
		list_split(&lines, buffer_text(&table), "\n");
	for (size_t i = 0; i < lines.count; i++) {
		const char *path = strstr(lines.items[i], " /");

		if (path && !list_has(paths, ++path) && lstat(path, &status) == 0 &&
		    S_ISSOCK(status.st_mode))
			list_add(paths, path);
	}
	list_free(&lines);
	buffer_free(&table);
}

/* A read-only mount does not stop connect(), so each of the host's sockets is hidden by name. */
static void hide_sockets(struct mounts *mounts)
{
	struct list sockets = { 0 };

	mounts_list_sockets(&sockets);
	add_each(mounts, MOUNT_HIDE, &sockets);
	list_free(&sockets);
}

/* Writable paths come first: whether any other rule needs a mount depends on them. */
static void collect(struct mounts *mounts, const struct sandbox *sandbox)
{
	add(mounts, MOUNT_SYSTEM, "/dev", "--dev");
	add(mounts, MOUNT_SYSTEM, "/proc", "--proc");
	add(mounts, MOUNT_SYSTEM, "/run", "--tmpfs");
	add(mounts, MOUNT_TMP, "/tmp", NULL);
	add(mounts, MOUNT_TMP, "/var/tmp", NULL);
	add_each(mounts, MOUNT_WRITE, &sandbox->paths[SANDBOX_WRITE]);
	add_each(mounts, MOUNT_CACHE, &sandbox->paths[SANDBOX_CACHE]);
	add_each(mounts, MOUNT_READ, &sandbox->paths[SANDBOX_READ]);

	/* systemd-resolved keeps the resolver's settings under /run. */
	if (sandbox->network)
		add(mounts, MOUNT_READ, "/etc/resolv.conf", NULL);
	add_each(mounts, MOUNT_PROTECT, &sandbox->paths[SANDBOX_PROTECT]);
	add_each(mounts, MOUNT_HIDE, &sandbox->paths[SANDBOX_HIDE]);
	hide_sockets(mounts);
}

/* Some build tools list every parent of their directory, and fail if they cannot. */
static const char *hidden_mode(const struct mount *mount, const char *directory)
{
	return paths_within(directory, mount->path) ? "0555" : "0111";
}

static void add_option(struct list *argv, const struct mount *mount, const char *tmp,
		       const char *directory)
{
	const char *path = mount->path;

	switch (mount->type) {
	case MOUNT_SYSTEM:
		SPAWN_ADD_WORDS(argv, mount->option, path);
		break;
	case MOUNT_TMP:
		if (tmp)
			SPAWN_ADD_WORDS(argv, "--bind", tmp, path);
		else
			SPAWN_ADD_WORDS(argv, "--tmpfs", path);
		break;
	case MOUNT_CACHE:
		SPAWN_ADD_WORDS(argv, "--overlay-src", path, "--tmp-overlay", path);
		break;
	case MOUNT_WRITE:
		SPAWN_ADD_WORDS(argv, "--bind", path, path);
		break;
	case MOUNT_READ:
		SPAWN_ADD_WORDS(argv, "--ro-bind", path, path);
		break;
	case MOUNT_PROTECT: /* another job's placeholder may go at any moment */
		SPAWN_ADD_WORDS(argv, "--ro-bind-try", path, path);
		break;
	case MOUNT_HIDE:
		if (mount->is_directory)
			SPAWN_ADD_WORDS(argv, "--perms", hidden_mode(mount, directory), "--tmpfs",
					path);
		else
			SPAWN_ADD_WORDS(argv, "--ro-bind", "/dev/null", path);
		break;
	}
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct mount *)a)->path, ((const struct mount *)b)->path);
}

void mounts_add_options(struct list *argv, const struct sandbox *sandbox, const char *directory)
{
	struct mounts mounts = { 0 };

	collect(&mounts, sandbox);

	/* A directory sorts before its contents, so the longer path is mounted on top. */
	if (mounts.count)
		qsort(mounts.items, mounts.count, sizeof(*mounts.items), compare_paths);
	SPAWN_ADD_WORDS(argv, "--ro-bind", "/", "/");
	for (size_t i = 0; i < mounts.count; i++)
		add_option(argv, &mounts.items[i], sandbox->tmp, directory);
	for (size_t i = 0; i < mounts.count; i++) {
		if (mounts.items[i].type == MOUNT_HIDE && mounts.items[i].is_directory)
			SPAWN_ADD_WORDS(argv, "--remount-ro", mounts.items[i].path);
		free(mounts.items[i].path);
	}
	free(mounts.items);
}
