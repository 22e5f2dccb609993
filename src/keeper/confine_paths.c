#include "keeper/confine_paths.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/textfile.h"

enum {
	GIT_FILE_LIMIT = 1024 * 1024
};

/* Builds write locks and indexes here even when they fetch nothing. */
static const char *const caches[] = {
	"~/.cache",	 "$XDG_CACHE_HOME",   "~/.cargo",    "$CARGO_HOME",
	"~/.npm",	 "~/.yarn",	      "~/.bun",	     "~/.local/share/pnpm",
	"~/go/pkg",	 "$GOPATH/pkg",	      "$GOMODCACHE", "$GOCACHE",
	"~/.m2",	 "~/.gradle",	      "~/.ivy2",     "~/.sbt",
	"~/.ccache",	 "$CCACHE_DIR",	      "~/.nuget",    "~/.dotnet",
	"~/.cabal",	 "~/.stack",	      "~/.hex",	     "~/.pub-cache",
	"$UV_CACHE_DIR", "$GRADLE_USER_HOME",
};

/*
 * Returns the directory that `name` starts from, or NULL if that is a variable which holds no
 * absolute path. `rest` is set to what follows it, with its slash; allocated.
 */
static const char *find_base(const char *name, const char *directory,
			     const struct list *environment, char **rest)
{
	size_t length = strcspn(name, "/");

	if (*name != '$' && !(*name == '~' && length == 1)) {
		*rest = xasprintf("%s%s", *name == '/' ? "" : "/", name);
		return *name == '/' ? "" : directory;
	}

	char *variable = *name == '~' ? xstrdup("HOME") : xstrndup(name + 1, length - 1);
	const char *value = list_getenv(environment, variable);

	free(variable);
	*rest = xstrdup(name + length);
	return value && *value == '/' ? value : NULL;
}

/* Only `rest` is a pattern. A bracket or a star in the name of the base directory is plain text. */
static void add_matches(struct list *paths, const char *base, const char *rest)
{
	struct buffer pattern = { 0 };
	glob_t matches = { 0 };

	for (; *base; base++) {
		if (strchr("*?[\\", *base))
			buffer_add_char(&pattern, '\\');
		buffer_add_char(&pattern, *base);
	}
	buffer_add_text(&pattern, rest);
	glob(pattern.data, 0, NULL, &matches);
	for (size_t i = 0; i < matches.gl_pathc; i++)
		list_add_once(paths, matches.gl_pathv[i]);
	globfree(&matches);
	buffer_free(&pattern);
}

void confine_paths_add(struct list *paths, const char *name, const char *directory,
		       const struct list *environment)
{
	const char *other = *name == '$' ? strstr(name, " or ") : NULL;
	char *first = xstrndup(name, other ? (size_t)(other - name) : strlen(name)), *rest;
	const char *base = find_base(first, directory, environment, &rest);

	if (!base && other) {
		confine_paths_add(paths, other + strlen(" or "), directory, environment);
	} else if (base && strchr(rest, '*')) {
		add_matches(paths, base, rest);
	} else if (base) {
		char *path = xasprintf("%s%s", base, rest);

		list_add_once(paths, path);
		free(path);
	}
	free(first);
	free(rest);
}

void confine_paths_add_tools(struct sandbox *sandbox, const struct list *environment)
{
	struct list possible = { 0 };

	/* A home may lie under /tmp, and NixOS keeps its programs under /run. */
	if (!text_equal(list_getenv(environment, "HOME"), "/tmp"))
		confine_paths_add(&sandbox->paths[SANDBOX_READ], "~", "/", environment);
	list_add(&sandbox->paths[SANDBOX_READ], "/run/current-system");

	for (size_t i = 0; i < COUNT_OF(caches); i++)
		confine_paths_add(&possible, caches[i], "/", environment);
	for (size_t i = 0; i < possible.count; i++)
		if (access(possible.items[i], W_OK) == 0)
			list_add(&sandbox->paths[SANDBOX_CACHE], possible.items[i]);
	list_free(&possible);
}

static bool has_entry(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", directory, name);
	bool found = access(path, F_OK) == 0;

	free(path);
	return found;
}

char *confine_paths_find_checkout(const char *directory)
{
	char *top = xstrdup(directory);

	for (char *slash; !has_entry(top, ".git") && (slash = strrchr(top, '/'));)
		*slash = '\0';
	if (*top && has_entry(top, ".git"))
		return top;
	free(top);
	return NULL;
}

/* Adds the path that follows `prefix` on each line of a file. A relative one is in `directory`. */
static void read_paths(struct list *paths, const char *directory, const char *name,
		       const char *prefix)
{
	char *file = xasprintf("%s/%s", directory, name),
	     *text = textfile_read(file, GIT_FILE_LIMIT);
	struct list lines = { 0 };

	list_split(&lines, text ? text : "", "\n");
	for (size_t i = 0; i < lines.count; i++) {
		const char *path = text_after(lines.items[i], prefix);

		if (path && *path == '/')
			list_add(paths, path);
		else if (path)
			list_printf(paths, "%s/%s", directory, path);
	}
	list_free(&lines);
	free(text);
	free(file);
}

/* In a linked worktree, .git is a file that leads to the main repository in two steps. */
static void list_repositories(struct list *repositories, const char *top)
{
	struct list named = { 0 };

	read_paths(&named, top, ".git", "gitdir: ");
	if (named.count)
		read_paths(&named, named.items[0], "commondir", "");
	for (size_t i = 0; i < named.count; i++) {
		char *real = realpath(named.items[i], NULL);

		if (real && has_entry(real, "HEAD"))
			list_add(repositories, real);
		free(real);
	}
	list_free(&named);
}

char *confine_paths_find_main_checkout(const char *top)
{
	struct list repositories = { 0 };

	list_repositories(&repositories, top);

	const char *common = repositories.count > 1 ? repositories.items[1] : "";
	const char *slash = strrchr(common, '/');
	char *found = text_equal(slash, "/.git") ? xstrndup(common, (size_t)(slash - common))
						 : xstrdup(top);

	list_free(&repositories);
	return found;
}

void confine_paths_add_checkout(struct sandbox *sandbox, const char *directory)
{
	struct list *protected = &sandbox->paths[SANDBOX_PROTECT];
	struct list repositories = { 0 }, submodules = { 0 };
	char *top = confine_paths_find_checkout(directory);

	if (!top)
		return;
	list_add_once(&sandbox->paths[SANDBOX_READ], top);

	list_repositories(&repositories, top);
	list_add_all(&sandbox->paths[SANDBOX_READ], &repositories);
	list_add_all(protected, &repositories);

	/* `git status` enters each submodule, and would obey the repository that its .git names. */
	read_paths(&submodules, top, ".gitmodules", "path = ");
	for (size_t i = 0; i < submodules.count; i++)
		list_printf(protected, "%s/.git", submodules.items[i]);
	list_free(&submodules);
	list_free(&repositories);
	free(top);
}
