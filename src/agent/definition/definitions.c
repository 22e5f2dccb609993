/* Where definitions are looked for, and which hides which. */
#include "agent/definition/definition.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/cli/agent_cli.h"
#include "agent/definition/claude_files.h"
#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#define COPILOT "copilot"

/* errand and copilot are not in agent_clis, which has the folders of the other CLIs. */
static const struct cli_folder errand_folders[] = {
	{ .path = ".errand/agents", .bases = FOLDER_PROJECT | FOLDER_HOME, .preferred = true },
	{ .path = "errand/agents", .bases = FOLDER_CONFIG, .preferred = true },
	{ 0 },
};
static const struct cli_folder copilot_folders[] = {
	{ .path = ".github/agents", .bases = FOLDER_PROJECT },
	{ .path = ".copilot/agents", .bases = FOLDER_HOME },
	{ 0 },
};

struct search {
	struct definitions *definitions;
	struct list projects; /* the job's directory, then its parents in the checkout */
	struct list folders;  /* those read so far */
	bool preferred;	      /* which folders this pass reads */
};

/* The reading of one folder with its subfolders. */
struct walk {
	struct definitions found;
	const char *driver, *suffix;
	const char *plugin, *root; /* if it is a plugin's: the plugin's name, and the folder */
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

/*
 * Copilot calls an agent by its file's name, and `name` is often a title with spaces. Either finds
 * it. Copilot's tool `edit` also creates files.
 */
static void adapt_copilot(struct definition *definition)
{
	const char *file = strrchr(definition->path, '/') + 1, *dot = strrchr(file, '.');
	size_t length = (size_t)(dot - file), tail = strlen(".agent");
	bool unnamed = strlen(definition->name) == length && text_after(file, definition->name);
	char *stem = xstrndup(
		file, length > tail && text_after(dot - tail, ".agent") ? length - tail : length);

	if (unnamed || strchr(definition->name, ' ')) {
		definition->alias = definition->name;
		definition->name = stem;
	} else {
		definition->alias = stem;
	}
	if (list_has(&definition->tools, "edit"))
		list_add_once(&definition->tools, "write");
}

/* Claude Code calls a plugin's agent PLUGIN:SUBFOLDER:NAME. */
static void adapt_plugin(struct definition *definition, const struct walk *walk)
{
	const char *below = definition->path + strlen(walk->root), *last = strrchr(below, '/');
	struct buffer name = { 0 };

	buffer_add_text(&name, walk->plugin);
	for (; last && below < last; below++)
		buffer_add_char(&name, (char)(*below == '/' ? ':' : *below));
	buffer_printf(&name, ":%s", definition->name);
	definition->alias = definition->name;
	definition->name = buffer_take(&name);
}

static void add_file(struct walk *walk, const char *path)
{
	struct definition *definition = APPEND(walk->found.items, walk->found.count);

	definition_read(definition, path);
	if (!definition->error)
		definition->folder_driver = xstrdup(walk->driver);
	if (walk->plugin)
		adapt_plugin(definition, walk);
	else if (text_equal(walk->driver, COPILOT))
		adapt_copilot(definition);
}

static bool names_definition(const struct walk *walk, const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && strcasecmp(dot, walk->suffix ? walk->suffix : ".md") == 0 &&
	       strcasecmp(name, "README.md") != 0;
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
		else if (names_definition(walk, names.items[i]))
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

static struct definition *find_name(const struct definitions *definitions, const char *name)
{
	for (size_t i = 0; i < definitions->count; i++)
		if (strcmp(definitions->items[i].name, name) == 0)
			return &definitions->items[i];
	return NULL;
}

/* Within one folder neither of two files with one name is nearer, so the name is refused. */
static void finish_walk(struct definitions *definitions, struct walk *walk)
{
	size_t nearer = definitions->count;

	sort(&walk->found);
	for (size_t i = 0; i < walk->found.count; i++) {
		struct definition *item = &walk->found.items[i];
		struct definition *holder = find_name(definitions, item->name);

		if (!holder) {
			*APPEND(definitions->items, definitions->count) = *item;
			*item = (struct definition){ 0 };
		} else if (holder >= definitions->items + nearer &&
			   !same_file(holder->path, item->path)) {
			error_set("%s and %s both define '%s'; give one another name", holder->path,
				  item->path, item->name);
			definition_fail(holder);
		}
	}
	definitions_free(&walk->found);
	free(walk->seen);
}

/* Reads those of one CLI's folders that lie under `directory`, which is a base of that kind. */
static void add_folders(struct search *search, const struct cli_folder *folders, const char *driver,
			enum folder_base base, const char *directory)
{
	for (const struct cli_folder *folder = folders; folder && folder->path; folder++) {
		if (!directory || !(folder->bases & base) || folder->preferred != search->preferred)
			continue;

		struct walk walk = { .driver = driver, .suffix = folder->suffix };
		char *path = xasprintf("%s/%s", directory, folder->path);

		if (!list_has(&search->folders, path))
			walk_folder(&walk, path, 0);
		finish_walk(search->definitions, &walk);
		list_add_owned(&search->folders, path);
	}
}

static void add_base(struct search *search, enum folder_base base, const char *directory)
{
	add_folders(search, errand_folders, NULL, base, directory);
	for (const struct agent_cli *const *cli = agent_clis; *cli; cli++)
		add_folders(search, (*cli)->folders, (*cli)->name, base, directory);
	add_folders(search, copilot_folders, COPILOT, base, directory);
}

static void add_plugin(void *context, const char *plugin, const char *path)
{
	struct walk walk = { .driver = claude_cli.name, .plugin = plugin, .root = path };

	if (names_definition(&walk, path))
		add_file(&walk, path);
	else
		walk_folder(&walk, path, 0);
	finish_walk(context, &walk);
}

/* The directory of the person's settings for that CLI, allocated; NULL without a home. */
static char *settings_directory(const struct agent_cli *cli)
{
	const char *moved = cli->home.variable ? getenv(cli->home.variable) : NULL;
	const char *home = getenv("HOME");

	if (moved && *moved)
		return xasprintf("%s%s", moved, cli->home.below_variable);
	return home && *home ? xasprintf("%s%s", home, cli->home.below_home) : NULL;
}

static void add_pass(struct search *search, bool preferred)
{
	const char *home = getenv("HOME");
	char *config = file_xdg_directory("XDG_CONFIG_HOME", ".config");

	search->preferred = preferred;
	for (size_t i = 0; i < search->projects.count; i++)
		add_base(search, FOLDER_PROJECT, search->projects.items[i]);
	add_base(search, FOLDER_HOME, home && *home ? home : NULL);
	if (config)
		*strrchr(config, '/') = '\0';
	add_base(search, FOLDER_CONFIG, config);
	free(config);
	for (const struct agent_cli *const *cli = agent_clis; *cli; cli++) {
		char *settings = settings_directory(*cli);

		add_folders(search, (*cli)->folders, (*cli)->name, FOLDER_SETTINGS, settings);
		free(settings);
	}
}

/* Outside a checkout the parents are not the project's: anyone can write to some, such as /tmp. */
static void list_projects(const char *directory, struct list *projects)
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
		list_add(projects, levels.items[i]);
	list_free(&levels);
	free(path);
}

void definitions_load(struct definitions *definitions, const char *directory)
{
	struct search search = { .definitions = definitions };
	char *claude = settings_directory(&claude_cli);

	*definitions = (struct definitions){ 0 };
	list_projects(directory, &search.projects);
	add_pass(&search, true);
	for (size_t i = 0; i < definitions->count; i++)
		definitions->items[i].preferred = true;
	add_pass(&search, false);
	if (claude)
		claude_each_plugin(claude, &search.projects, add_plugin, definitions);
	sort(definitions);
	list_free(&search.projects);
	list_free(&search.folders);
	free(claude);
}

const struct definition *definitions_find(const struct definitions *definitions, const char *name)
{
	const struct definition *named = find_name(definitions, name), *aliased = NULL;

	for (size_t i = 0; i < definitions->count && !named; i++) {
		if (!text_equal(definitions->items[i].alias, name))
			continue;
		if (aliased)
			return NULL;
		aliased = &definitions->items[i];
	}
	return named ? named : aliased;
}

void definitions_free(struct definitions *definitions)
{
	for (size_t i = 0; i < definitions->count; i++)
		definition_free(&definitions->items[i]);
	free(definitions->items);
	*definitions = (struct definitions){ 0 };
}
