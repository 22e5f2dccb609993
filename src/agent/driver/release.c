#include "agent/driver/release.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "os/paths.h"
#include "os/spawn.h"

#define DIGITS "0123456789"

enum {
	PACKAGE_LIMIT = 256 * 1024,
	ANSWER_LIMIT = 200, /* anything longer is not the answer to --version */
	ANSWER_TIME = 20 * SECOND
};

/* A CLI that was built from source calls itself 0.0.0, and passes. */
static bool is_old(const struct driver_traits *traits, const char *release)
{
	return strchr(release, '.') && !text_after(release, "0.0.0") &&
	       strverscmp(release, traits->oldest) < 0;
}

/* The directory node_modules/NAME or node_modules/@SCOPE/NAME that holds `path`, or NULL. */
static char *package_directory(const char *path)
{
	static const char modules[] = "/node_modules/";
	const char *name = NULL;

	for (const char *at = path; (at = strstr(at, modules)); at++)
		name = at + strlen(modules);

	const char *end = name ? strchr(name, '/') : NULL;

	if (end && *name == '@')
		end = strchr(end + 1, '/');
	return end ? xstrndup(path, (size_t)(end - path)) : NULL;
}

bool release_package_is_old(const struct driver_traits *traits, const struct list *environment)
{
	if (!traits->oldest)
		return false;

	char *link = paths_find_program(traits->program, list_getenv(environment, "PATH"), NULL);
	char *program = link ? realpath(link, NULL) : NULL;
	char *directory = program ? package_directory(program) : NULL;
	char *path = directory ? xasprintf("%s/package.json", directory) : NULL;
	struct buffer text = { 0 };
	json_object *package = NULL;
	bool old = false;

	if (path && file_read(AT_FDCWD, path, &text, PACKAGE_LIMIT) == 0 &&
	    json_parse(buffer_text(&text), text.length, &package) == 0 &&
	    json_get_text(package, "version"))
		old = is_old(traits, json_get_text(package, "version"));
	json_object_put(package);
	buffer_free(&text);
	free(path);
	free(directory);
	free(program);
	free(link);
	return old;
}

char *release_check(const struct driver_traits *traits, const struct list *environment,
		    const char *directory)
{
	const struct spawn spawn = { .argv = traits->version_argv.items,
				     .environment = environment->items,
				     .directory = directory };
	struct buffer answer = { 0 };
	char *message = NULL;

	if (traits->oldest && spawn_run(&spawn, &answer, ANSWER_TIME) == 0 &&
	    answer.length <= ANSWER_LIMIT) {
		/* There may be words around it, as in "codex-cli 0.150.0". */
		const char *start = buffer_text(&answer) + strcspn(buffer_text(&answer), DIGITS);
		char *release = xstrndup(start, strspn(start, DIGITS "."));

		if (is_old(traits, release))
			message =
				xasprintf("%s %s is too old for errand; upgrade it to %s or later",
					  traits->program, release, traits->oldest);
		free(release);
	}
	buffer_free(&answer);
	return message;
}
