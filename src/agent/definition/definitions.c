/* Where definitions are looked for, and which hides which. */
#include "agent/definition/definition.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

/* An earlier folder hides a later one. Under $XDG_CONFIG_HOME they have no leading dot. */
static const struct folder {
	const char *path, *driver;
	bool in_config;
} folders[] = {
	{ ".errand/agents", NULL, true },
	{ ".claude/agents", "claude", false },
	{ ".opencode/agents", "opencode", true },
	{ ".opencode/agent", "opencode", true },
};

struct walk {
	struct definitions found;
	const char *driver;
	size_t entries;

	/* The folders read so far. Each is read once, which also ends a loop of symbolic links. */
	struct identity {
		dev_t device;
		ino_t inode;
	} * seen;
	size_t seen_count;
};

static bool is_new(struct walk *walk, const struct stat *status)
{
	for (size_t i = 0; i < walk->seen_count; i++)
		if (walk->seen[i].device == status->st_dev && walk->seen[i].inode == status->st_ino)
			return false;
	*APPEND(walk->seen, walk->seen_count) = (struct identity){ status->st_dev, status->st_ino };
	return true;
}

/* The error is listed under the folder's path, so that it hides no agent. */
static void add_bad_folder(struct walk *walk, const char *path)
{
	struct definition *definition = APPEND(walk->found.items, walk->found.count);

	definition->name = xstrdup(path);
	definition->path = xstrdup(path);
	definition_fail(definition);
}

static void add_file(struct walk *walk, const char *path)
{
	struct definition *definition = APPEND(walk->found.items, walk->found.count);

	definition_read(definition, path);
	if (!definition->error)
		definition->folder_driver = xstrdup(walk->driver);
}

static bool names_definition(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && strcasecmp(dot, ".md") == 0 && strcasecmp(name, "README.md") != 0;
}

static int list_folder(struct walk *walk, const char *path, int depth, struct list *names)
{
	if (depth > DEFINITION_DEPTH_LIMIT)
		return error_set("%s is over %d folders deep; move it up", path,
				 DEFINITION_DEPTH_LIMIT);
	if (file_list(AT_FDCWD, path, names) < 0)
		return -1;
	walk->entries += names->count;
	if (walk->entries > DEFINITION_ENTRY_LIMIT)
		return error_set("%s takes its folder of agents over %d files; move some out", path,
				 DEFINITION_ENTRY_LIMIT);
	return 0;
}

static void walk_folder(struct walk *walk, const char *path, int depth)
{
	struct list names = { 0 };
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISDIR(status.st_mode) ||
	    walk->entries > DEFINITION_ENTRY_LIMIT || !is_new(walk, &status))
		return;
	if (list_folder(walk, path, depth, &names) < 0) {
		add_bad_folder(walk, path);
		list_free(&names);
	}
	for (size_t i = 0; i < names.count; i++) {
		if (names.items[i][0] == '.')
			continue;

		char *inner = xasprintf("%s/%s", path, names.items[i]);

		if (stat(inner, &status) == 0 && S_ISDIR(status.st_mode))
			walk_folder(walk, inner, depth + 1);
		else if (names_definition(names.items[i]))
			add_file(walk, inner);
		free(inner);
	}
	list_free(&names);
}

static int compare(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	return order ? order : strcmp(a->path, b->path);
}

static void sort(struct definitions *definitions)
{
	if (definitions->count)
		qsort(definitions->items, definitions->count, sizeof(struct definition), compare);
}

static bool same_file(const char *a, const char *b)
{
	struct stat first, second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

/* Within one folder neither of two files with one name is nearer, so the name is refused. */
static void add_folder(struct definitions *definitions, const char *path, const char *driver)
{
	struct walk walk = { .driver = driver };
	size_t nearer = definitions->count;

	walk_folder(&walk, path, 0);
	sort(&walk.found);
	for (size_t i = 0; i < walk.found.count; i++) {
		struct definition *item = &walk.found.items[i];
		const struct definition *holder = definitions_find(definitions, item->name);

		if (!holder) {
			*APPEND(definitions->items, definitions->count) = *item;
			*item = (struct definition){ 0 };
		} else if (holder >= definitions->items + nearer &&
			   !same_file(holder->path, item->path)) {
			error_set("%s and %s both define '%s'; give one another name", holder->path,
				  item->path, item->name);
			definition_fail(&definitions->items[holder - definitions->items]);
		}
	}
	definitions_free(&walk.found);
	free(walk.seen);
}

static void add_base(struct definitions *definitions, const char *base, bool config)
{
	for (size_t i = 0; i < COUNT_OF(folders); i++) {
		if (config && !folders[i].in_config)
			continue;

		char *path = xasprintf("%s/%s", base, folders[i].path + config);

		add_folder(definitions, path, folders[i].driver);
		free(path);
	}
}

/* Outside a checkout the parents are not the project's: anyone can write to some, such as /tmp. */
static void add_project(struct definitions *definitions, const char *directory)
{
	struct list levels = { 0 };
	char *path = realpath(directory, NULL), *slash = path;
	bool top = false;

	while (slash && !top) {
		char *marker = xasprintf("%s/.git", path);

		list_add(&levels, path);
		top = access(marker, F_OK) == 0;
		free(marker);
		slash = strrchr(path, '/');
		if (slash)
			*slash = '\0';
	}
	for (size_t i = 0; i < levels.count && (top || i == 0); i++)
		add_base(definitions, levels.items[i], false);
	list_free(&levels);
	free(path);
}

void definitions_load(struct definitions *definitions, const char *directory)
{
	const char *home = getenv("HOME");
	char *config = file_xdg_directory("XDG_CONFIG_HOME", ".config");

	*definitions = (struct definitions){ 0 };
	add_project(definitions, directory);
	if (home && *home)
		add_base(definitions, home, false);
	if (config) {
		*strrchr(config, '/') = '\0';
		add_base(definitions, config, true);
	}
	free(config);
	sort(definitions);
}

const struct definition *definitions_find(const struct definitions *definitions, const char *name)
{
	for (size_t i = 0; i < definitions->count; i++)
		if (strcmp(definitions->items[i].name, name) == 0)
			return &definitions->items[i];
	return NULL;
}

void definitions_free(struct definitions *definitions)
{
	for (size_t i = 0; i < definitions->count; i++)
		definition_free(&definitions->items[i]);
	free(definitions->items);
	*definitions = (struct definitions){ 0 };
}
