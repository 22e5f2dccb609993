#include "keeper/inherit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"
#include "os/process.h"
#include "os/surroundings.h"

/* The text ends in " directory=BOOT/MOUNTS/DEVICE:INODE". */
#define DIRECTORY_KEY " directory="

/* A worktree does not exist at submit, so the checkout that it is made from stands in for it. */
static const char *checked_path(const struct job_spec *spec)
{
	return spec->worktree.repository ? spec->worktree.repository : spec->directory;
}

/* Returns "" if the path leads nowhere. */
static struct short_text identify(const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return (struct short_text){ "" };
	return text_printf("%jx:%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

void inherit_begin(struct inheritance *inheritance, int64_t mounts)
{
	*inheritance = (struct inheritance){ 0 };
	resources_read(&inheritance->resources);
	resources_format(&inheritance->text, &inheritance->resources);
	buffer_printf(&inheritance->text, DIRECTORY_KEY "%s/%" PRIx64 "/", process_boot().text,
		      mounts);
	inheritance->shared_length = inheritance->text.length;
}

void inherit_end(struct inheritance *inheritance)
{
	buffer_free(&inheritance->text);
}

void inherit_fill(struct inheritance *inheritance, struct job_spec *spec)
{
	buffer_truncate(&inheritance->text, inheritance->shared_length);
	buffer_add_text(&inheritance->text, identify(checked_path(spec)).text);
	spec->limits = inheritance->text.data;
}

int inherit_refuse_path(const char *path)
{
	return error_set(
		"the runner was started with other mounts, and sees other files at %s; submit again once its jobs have ended, or set ERRAND_SPOOL to another directory",
		path);
}

/*
 * Devices may be numbered anew at a boot, and with the same mounts a directory may simply have been
 * made again. So only a difference within one boot, and under other mounts, counts.
 */
int inherit_check_directory(const struct job_spec *spec)
{
	const char *saved = spec->limits ? strstr(spec->limits, DIRECTORY_KEY) : NULL;
	const char *mounts =
		saved ? text_after(saved,
				   text_printf(DIRECTORY_KEY "%s/", process_boot().text).text)
		      : NULL;
	const char *identity = mounts ? strchr(mounts, '/') : NULL;

	if (!identity || !identity[1] ||
	    strcmp(identity + 1, identify(checked_path(spec)).text) == 0 ||
	    !surroundings_differ((int64_t)strtoull(mounts, NULL, 16), surroundings_mounts()))
		return 0;
	errno = EXDEV;
	return inherit_refuse_path(checked_path(spec));
}

const struct resources *inherit_resources(const struct job_spec *spec, struct resources *resources)
{
	if (!spec->limits)
		return NULL;
	resources_parse(resources, spec->limits);
	return resources;
}
