#include "keeper/confine_find.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/textfile.h"
#include "base/toml.h"
#include "git/run.h"
#include "keeper/confine_paths.h"
#include "os/paths.h"

enum {
	SETTINGS_LIMIT = 16 * 1024 * 1024
};

struct search {
	const char *directory;
	const struct list *environment, *untrusted;
	char *checkout, *main_checkout; /* the top of each; the job's directory if it is in none */
};

/* Whether the file may have come with the checkout. Only a clear answer from git says no. */
static bool is_checked_in(const struct search *search, const char *path)
{
	const char *top =
		paths_within(path, search->checkout) ? search->checkout : search->main_checkout;
	struct git git;

	if (!paths_within(path, top) || !git_exists(top, ".git"))
		return false;

	/* A link, or a submodule, could make a file that is checked in appear under this name. */
	char *real = realpath(path, NULL),
	     *real_top = real ? confine_paths_find_checkout(real) : NULL;
	bool tracked = real_top && paths_within(real_top, top);

	if (tracked && strcmp(real_top, top) == 0) {
		git_open(&git, top, search->environment, 077);
		git_clean_environment(&git.environment);
		tracked = git_run(&git, "--literal-pathspecs", "ls-files", "--", real, NULL) < 0 ||
			  git.out.length;
		git_close(&git);
	}
	free(real_top);
	free(real);
	return tracked;
}

/* json-c, when it is not strict, takes the comments and last commas that some CLIs allow. */
static json_object *parse(const char *text, bool is_toml)
{
	json_object *lines = NULL;
	json_object *data = is_toml ? toml_parse(text, &lines) : json_tokener_parse(text);

	if (!data && !is_toml)
		error_set("it is not JSON");
	json_object_put(lines);
	return data;
}

/*
 * For a file whose keys are directories: the value of the innermost that holds the job. A worktree
 * that none holds goes by the checkout that it was made from.
 */
static json_object *find_entry_here(const struct search *search, json_object *data)
{
	const char *places[] = { search->directory, search->main_checkout }, *best = NULL;
	struct json_object_iter entry;

	if (!json_object_is_type(data, json_type_object))
		return NULL;
	for (size_t i = 0; i < COUNT_OF(places) && !best; i++) {
		json_object_object_foreachC(data, entry)
		{
			if (*entry.key == '/' && paths_within(places[i], entry.key) &&
			    (!best || strlen(entry.key) > strlen(best)))
				best = entry.key;
		}
	}
	return best ? json_object_get(json_get(data, best)) : NULL;
}

static json_object *describe_file(const struct search *search, const char *path)
{
	json_object *file = json_new_object(), *data;
	const char *suffix = strrchr(path, '.');
	bool is_toml = text_equal(suffix, ".toml");

	json_set_text(file, "path", path);
	if (!is_toml && !text_equal(suffix, ".json"))
		return file;

	char *text = textfile_read(path, SETTINGS_LIMIT);

	json_set_text(file, "text", text);
	if (text && (data = parse(text, is_toml))) {
		json_set(file, "data", data);
		json_set(file, "here", find_entry_here(search, data));
		if (!paths_within_any(path, search->untrusted) && !is_checked_in(search, path))
			json_set(file, "own", json_object_get(data));
	} else {
		json_set_text(file, "error", error_message());
	}
	free(text);
	return file;
}

static void add_matches(struct list *paths, const struct search *search, const char *name)
{
	const char *rest;

	if ((rest = text_after(name, "$repository/"))) {
		confine_paths_add(paths, rest, search->main_checkout, search->environment);
	} else if ((rest = text_after(name, "$upward/"))) {
		char *directory = xstrdup(search->directory);

		for (; *directory && paths_within(directory, search->checkout);
		     *strrchr(directory, '/') = '\0')
			confine_paths_add(paths, rest, directory, search->environment);
		free(directory);
	} else {
		confine_paths_add(paths, name, search->directory, search->environment);
	}
}

static json_object *find_files(const struct search *search, const struct yaml *names)
{
	json_object *files = json_new_array();
	struct list paths = { 0 };
	const struct yaml *name;

	for (yaml_texts(names, &name); name; name = yaml_next(names, name))
		add_matches(&paths, search, name->text);
	for (size_t i = 0; i < paths.count; i++)
		if (access(paths.items[i], F_OK) == 0)
			json_append(files, describe_file(search, paths.items[i]));
	list_free(&paths);
	return files;
}

json_object *confine_find_untrusted(const struct yaml *find, const struct job_spec *spec,
				    const struct list *environment, const struct list *untrusted)
{
	json_object *found = json_new_object();
	char *trusted = xstrdup(spec->directory);

	while (paths_within_any(trusted, untrusted))
		*strrchr(trusted, '/') = '\0';

	char *checkout = confine_paths_find_checkout(trusted);
	struct search search = { .directory = spec->directory,
				 .environment = environment,
				 .untrusted = untrusted,
				 .checkout = checkout ? checkout : xstrdup(trusted) };

	search.main_checkout = confine_paths_find_main_checkout(search.checkout);
	for (; find; find = find->next)
		json_set(found, find->key, find_files(&search, find));
	free(search.checkout);
	free(search.main_checkout);
	free(trusted);
	return found;
}

json_object *confine_find(const struct yaml *find, const struct job_spec *spec,
			  const struct list *environment)
{
	return confine_find_untrusted(find, spec, environment, &(struct list){ 0 });
}
