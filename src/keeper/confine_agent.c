#include "keeper/confine_agent.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/shellword.h"
#include "base/text.h"
#include "keeper/confine_find.h"
#include "keeper/confine_lineage.h"
#include "os/mounts.h"
#include "os/paths.h"

/* Holds a JSON object: the earlier value, or null, of each variable that a driver has set. */
#define REPLACED_VARIABLE "ERRAND_REPLACED"

/* Lists the paths of one rule, but none that a rule of higher precedence has too. */
static void set_rule(json_object *paths, const char *key, const struct sandbox *sandbox,
		     enum sandbox_rule rule, const char *spool)
{
	struct list kept = { 0 };

	for (size_t i = 0; i < sandbox->paths[rule].count; i++) {
		const char *path = sandbox->paths[rule].items[i];
		bool left_out = strcmp(path, spool) == 0;

		for (size_t higher = rule + 1; higher < SANDBOX_RULE_COUNT; higher++)
			left_out |= list_has(&sandbox->paths[higher], path);
		if (!left_out)
			list_add_once(&kept, path);
	}
	json_set_list(paths, key, list_view(&kept));
	list_free(&kept);
}

/*
 * Each protected path relative to its writable directory, for a CLI that can only match a path's
 * text. A name that occurs in such a directory's own path is left out: it would match every file.
 */
static void set_protected_names(json_object *paths, const struct sandbox *sandbox)
{
	const struct list *protected = &sandbox->paths[SANDBOX_PROTECT];
	const struct list *writable = &sandbox->paths[SANDBOX_WRITE];
	char *directories = list_join(writable, "\n");
	struct list names = { 0 };

	for (size_t i = 0; i < protected->count; i++) {
		for (size_t j = 0; j < writable->count; j++) {
			const char *rest = text_after(protected->items[i], writable->items[j]);

			if (rest && *rest == '/' && !strstr(directories, rest))
				list_add_once(&names, rest + 1);
		}
	}
	json_set_list(paths, "protected_names", list_view(&names));
	list_free(&names);
	free(directories);
}

/*
 * Lists the protected paths that a CLI's own sandbox can mount. Given a missing one, codex makes
 * and removes a file there for each command, and fails when two commands overlap. So a missing
 * directory gets a placeholder, and a missing file, such as opencode.json, is watched instead.
 * codex sees to a missing .git itself; a placeholder would look like the top of a checkout.
 */
static void set_mountable(struct agent_confinement *confinement)
{
	json_object *protected = json_get(confinement->paths, "protected");
	json_object *mountable = json_set(confinement->paths, "mountable", json_new_array());

	for (size_t i = 0; i < json_object_array_length(protected); i++) {
		const char *path = json_object_get_string(json_object_array_get_idx(protected, i));
		const char *name = strrchr(path, '/') + 1;
		bool is_git = text_equal(name, ".git"), has_suffix = *name && strchr(name + 1, '.');

		if (!is_git && !has_suffix)
			placeholders_hold(&confinement->placeholders, path);
		if (is_git || access(path, F_OK) == 0)
			json_append(mountable, json_new_text(path));
		else
			path_watch_add(&confinement->watch, path);
	}
}

/*
 * Where a command may write, as one that was allowed with --ask can, a CLI's own sandbox makes a
 * file for each hidden path that is missing. It fails if two are in one missing directory.
 */
static void drop_missing_hidden(json_object *paths)
{
	json_object *hidden = json_get(paths, "hidden");

	for (size_t i = json_object_array_length(hidden); i-- > 0;)
		if (access(json_object_get_string(json_object_array_get_idx(hidden, i)), F_OK) < 0)
			json_object_array_del_idx(hidden, i, 1);
}

static void set_sockets(json_object *paths, const struct sandbox *sandbox)
{
	json_object *exposed = json_set(paths, "sockets", json_new_array());
	struct list sockets = { 0 };

	mounts_list_sockets(&sockets);
	for (size_t i = 0; i < sockets.count; i++)
		if (!paths_within_any(sockets.items[i], &sandbox->paths[SANDBOX_HIDE]))
			json_append(exposed, json_new_text(sockets.items[i]));
	list_free(&sockets);
}

static int describe_paths(json_object *paths, const struct spool *spool, const struct job *job,
			  const struct list *environment)
{
	struct sandbox sandbox;

	confine_describe(&sandbox, spool, job, environment);
	set_rule(paths, "readable", &sandbox, SANDBOX_READ, spool->path);
	set_rule(paths, "writable", &sandbox, SANDBOX_WRITE, spool->path);
	set_rule(paths, "protected", &sandbox, SANDBOX_PROTECT, spool->path);
	set_rule(paths, "hidden", &sandbox, SANDBOX_HIDE, spool->path);
	set_protected_names(paths, &sandbox);
	json_set_text(paths, "spool", spool->path);
	json_set_text(paths, "tmp", sandbox.tmp);
	set_sockets(paths, &sandbox);

	int status = file_make_directories(sandbox.tmp);

	sandbox_free(&sandbox);
	return status;
}

static int write_stand_in(const char *path, const struct list *argv)
{
	struct buffer script = { 0 };

	buffer_add_text(&script, "#!/bin/sh\nexec");
	for (size_t i = 0; i < argv->count; i++) {
		buffer_add_text(&script, *argv->items[i] == '-' ? " \\\n\t" : " ");
		shellword_add(&script, argv->items[i]);
	}
	buffer_add_text(&script, " \"$@\"\n");

	int status = file_write(AT_FDCWD, path, script.data, script.length, false);

	if (status == 0 && chmod(path, 0700) < 0)
		status = error_system("cannot make %s executable", path);

	/* On a noexec mount a CLI would pass over the stand-in, and use an ordinary shell. */
	if (status == 0 && access(path, X_OK) < 0)
		status = error_system("cannot run %s; keep the spool where programs may run", path);
	buffer_free(&script);
	return status;
}

/* A failure is not the job's: it goes on without a shell. */
static void make_shell(struct agent_confinement *confinement, const char *scratch,
		       const struct spool *spool, const struct job *job,
		       const struct list *environment)
{
	char *path = xasprintf("%s/confined-bash", scratch);
	struct list argv = { 0 };

	list_add(&argv, access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "bash");
	if (confine_wrap(&argv, spool, job, environment) == 0 && write_stand_in(path, &argv) == 0)
		confinement->shell = xstrdup(path);
	else
		confinement->no_shell = xstrdup(error_message());
	list_free(&argv);
	free(path);
}

int confine_agent(struct agent_confinement *confinement, struct driver_request *request,
		  const struct driver *driver, const struct spool *spool, const struct job *job,
		  const struct list *environment)
{
	struct confined_lineage lineage = { 0 };

	if (job->spec.access != ACCESS_FULL)
		confine_lineage_load(&lineage, spool, &job->spec);
	request->paths = confinement->paths = json_new_object();
	request->found = confinement->found = confine_find_untrusted(
		driver_traits(driver)->find, &job->spec, environment, &lineage.untrusted);
	json_set_list(confinement->paths, "untrusted", list_view(&lineage.untrusted));
	confine_lineage_free(&lineage);
	request->environment = list_view(environment);
	if (job->spec.access == ACCESS_FULL)
		return 0;
	if (describe_paths(confinement->paths, spool, job, environment) < 0)
		return -1;
	if (driver_traits(driver)->has_sandbox) {
		set_mountable(confinement);
		drop_missing_hidden(confinement->paths);
	}
	if (driver_needs_shell(driver, request))
		make_shell(confinement, request->scratch, spool, job, environment);
	request->shell = confinement->shell;
	return 0;
}

void confine_agent_free(struct agent_confinement *confinement)
{
	path_watch_end(&confinement->watch);
	placeholders_release(&confinement->placeholders);
	free(confinement->shell);
	free(confinement->no_shell);
	json_object_put(confinement->paths);
	json_object_put(confinement->found);
	*confinement = (struct agent_confinement){ 0 };
}

void confine_agent_set_variables(struct list *environment, const struct list *entries)
{
	json_object *replaced = json_new_object();
	struct buffer text = { 0 };

	for (size_t i = 0; i < entries->count; i++) {
		char *value = xstrdup(entries->items[i]), *name = strsep(&value, "=");

		json_set_text(replaced, name, list_getenv(environment, name));
		list_setenv(environment, name, value);
		free(name);
	}
	json_print(&text, replaced);
	list_setenv(environment, REPLACED_VARIABLE, entries->count ? text.data : NULL);
	buffer_free(&text);
	json_object_put(replaced);
}

void confine_agent_restore_variables(struct list *environment)
{
	const char *text = list_getenv(environment, REPLACED_VARIABLE);
	json_object *replaced = NULL;
	json_object_iter variable;

	if (text && json_parse(text, strlen(text), &replaced) == 0 &&
	    json_object_is_type(replaced, json_type_object)) {
		json_object_object_foreachC(replaced, variable)
		{
			list_setenv(environment, variable.key,
				    json_object_get_string(variable.val));
		}
	}
	list_setenv(environment, REPLACED_VARIABLE, NULL);
	json_object_put(replaced);
}
