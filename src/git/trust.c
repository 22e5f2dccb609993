#include "git/trust.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define COMMAND_KEYS                                                                               \
	"^(filter\\..*\\.(clean|smudge|process)|merge\\..*\\.driver|core\\.pager|pager\\.diff|"    \
	"gpg\\.(.*\\.)?(program|defaultkeycommand))$"

/* Two entries of the trusted list that are not settings of git's. */
#define HOOK_PATH "hook"
#define HOOK_HASH "hook-hash"

enum {
	HOOK_LIMIT = 64 * 1024 * 1024
};

/* The settings that name a command, as KEY=VALUE, and all their keys. */
struct commands {
	struct list global, local, keys;
};

static int read_commands(struct git *git, struct commands *commands)
{
	size_t offset = 0;

	if (git_run(git, "config", "-z", "--show-scope", "--get-regexp", COMMAND_KEYS, NULL) < 0)
		return git->exit_code == 1 ? 0 : -1;
	for (const char *scope, *entry; (scope = git_next_record(&git->out, &offset)) &&
					(entry = git_next_record(&git->out, &offset));) {
		size_t length = strcspn(entry, "\n");
		const char *key = arena_strndup(&git->arena, entry, length);
		const char *value = entry + length + (entry[length] != '\0');

		list_add_once(&commands->keys, key);
		if (text_equal(scope, "global") || text_equal(scope, "system"))
			list_setenv(&commands->global, key, value);
		else if (!text_equal(scope, "command"))
			list_setenv(&commands->local, key, value);
	}
	return 0;
}

static void commands_free(struct commands *commands)
{
	list_free(&commands->global);
	list_free(&commands->local);
	list_free(&commands->keys);
}

/* NULL unless the file is a program. */
static const char *hash_hook(struct git *git, const char *path)
{
	struct buffer text = { 0 };
	const char *hash = NULL;

	if (path && access(path, X_OK) == 0 && file_read(AT_FDCWD, path, &text, HOOK_LIMIT) == 0)
		hash = arena_printf(&git->arena, "%016" PRIx64,
				    text_hash(TEXT_HASH_START, buffer_text(&text), text.length));
	buffer_free(&text);
	return hash;
}

/* git_open() overrides core.hooksPath, so the last value is errand's, and is skipped. */
static const char *find_hook(struct git *git, const struct worktree *tree)
{
	const char *directory = git_join(git, tree->git_dir, "hooks");
	size_t offset = 0;

	if (git_run(git, "config", "-z", "--path", "--get-all", "core.hooksPath", NULL) < 0)
		return NULL;
	for (const char *path;
	     (path = git_next_record(&git->out, &offset)) && offset < git->out.length;)
		directory = path[0] == '/' ? arena_strdup(&git->arena, path)
					   : git_join(git, tree->repository, path);
	return git_join(git, directory, "post-checkout");
}

struct list_view git_copy_trusted(struct list_view trusted, struct arena *arena)
{
	char **items = arena_alloc(arena, (trusted.count + 1) * sizeof(*items));

	for (size_t i = 0; i < trusted.count; i++)
		items[i] = arena_strdup(arena, trusted.items[i]);
	return (struct list_view){ items, trusted.count };
}

int git_trust_record(struct git *git, struct worktree *tree, struct arena *arena)
{
	struct commands commands = { 0 };
	int status = read_commands(git, &commands);
	const char *hook = find_hook(git, tree), *hash = hash_hook(git, hook);

	if (hash) {
		list_setenv(&commands.local, HOOK_PATH, hook);
		list_setenv(&commands.local, HOOK_HASH, hash);
	}
	tree->trusted = git_copy_trusted(list_view(&commands.local), arena);
	commands_free(&commands);
	return status;
}

static const char *trusted_value(const struct worktree *tree, const char *key)
{
	for (size_t i = 0; i < tree->trusted.count; i++) {
		const char *rest = text_after(tree->trusted.items[i], key);

		if (rest && *rest == '=')
			return rest + 1;
	}
	return NULL;
}

static void set_filter(struct git *git, const char *key, const char *command)
{
	int name_length = (int)(strrchr(key, '.') - key);

	if (command && *command) {
		git_set(git, key,
			arena_printf(&git->arena, "cd \"$ERRAND_CHECKOUT\" || exit; %s", command));
	} else {
		git_set(git, key, "");
		if (!command)
			git_set(git, arena_printf(&git->arena, "%.*s.required", name_length, key),
				"false");
	}
}

int git_trust_only(struct git *git, const struct worktree *tree)
{
	struct commands commands = { 0 };
	int status = read_commands(git, &commands);

	list_setenv(&git->environment, "ERRAND_CHECKOUT",
		    tree->repository && git_exists(tree->repository, ".") ? tree->repository : "/");
	for (size_t i = 0; i < commands.keys.count; i++) {
		const char *key = commands.keys.items[i], *command = trusted_value(tree, key);

		if (!command)
			command = list_getenv(&commands.global, key);
		if (text_after(key, "filter."))
			set_filter(git, key, command);
		else if (command)
			git_set(git, key, command);
		else
			git_set(git, key,
				text_after(key, "merge.") || text_after(key, "gpg.") ? "false"
										     : "less");
	}
	commands_free(&commands);
	return status;
}

const char *git_trusted_hook(struct git *git, const struct worktree *tree)
{
	const char *path = trusted_value(tree, HOOK_PATH), *hash = hash_hook(git, path);

	return hash && text_equal(hash, trusted_value(tree, HOOK_HASH)) ? path : NULL;
}
