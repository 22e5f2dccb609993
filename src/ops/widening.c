#include "ops/widening.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"

static int resolve_directories(struct job_spec *spec, struct list *add_dirs)
{
	for (size_t i = 0; i < spec->add_dirs.count; i++) {
		const char *given = spec->add_dirs.items[i];
		char *real = realpath(given, NULL);
		struct stat status;

		if (!real)
			return error_system("--add-dir %s", given);
		list_add_owned(add_dirs, real);
		if (stat(real, &status) < 0 || !S_ISDIR(status.st_mode))
			return error_set(
				"--add-dir %s is not a directory; name the one that holds it",
				given);
	}
	spec->add_dirs = list_view(add_dirs);
	return 0;
}

static bool is_within(const char *path, const char *directory)
{
	const char *rest = text_after(path, strcmp(directory, "/") == 0 ? "" : directory);

	return rest && (!*rest || *rest == '/');
}

static bool reaches(const struct job_spec *parent, const char *path)
{
	for (size_t i = 0; i < parent->add_dirs.count; i++)
		if (is_within(path, parent->add_dirs.items[i]))
			return true;
	return is_within(path, parent->directory);
}

/* The meaning of an argument depends on the CLI and on its neighbours, so only all will do. */
static bool has_same_arguments(const struct job_spec *parent, const struct job_spec *spec)
{
	if (!text_equal(parent->driver, spec->agent) ||
	    parent->extra_args.count != spec->extra_args.count)
		return false;
	for (size_t i = 0; i < spec->extra_args.count; i++)
		if (strcmp(parent->extra_args.items[i], spec->extra_args.items[i]) != 0)
			return false;
	return true;
}

static int refuse(const struct caller *caller, const char *option)
{
	if (!caller->inside.id)
		return error_set("this conversation can only read or plan now, and cannot give %s",
				 option);
	return error_set("job " JOB_ID
			 " was not given that %s, and cannot pass it on; leave it out",
			 caller->inside.id, option);
}

int widening_admit(struct job_spec *spec, const struct request *request,
		   const struct caller *caller, struct list *add_dirs)
{
	const struct job_spec *parent = &caller->inside.spec;
	enum access own = caller_access(caller);

	if (resolve_directories(spec, add_dirs) < 0)
		return -1;
	if (request->setup && *request->setup && caller_check_may_execute(caller, "--setup") < 0)
		return -1;
	if (own == ACCESS_UNSET || own == ACCESS_FULL)
		return 0;
	if (spec->network && !parent->network)
		return refuse(caller, "--network");
	if (spec->extra_args.count && !has_same_arguments(parent, spec))
		return refuse(caller, "--arg");
	for (size_t i = 0; i < spec->add_dirs.count; i++)
		if (!caller->inside.id || !reaches(parent, spec->add_dirs.items[i]))
			return refuse(caller, "--add-dir");
	return 0;
}
