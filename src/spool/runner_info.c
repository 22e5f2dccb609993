#include "spool/runner_info.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "os/resources.h"
#include "spool/line.h"

#define FILE_NAME "runner"

enum {
	SIZE_LIMIT = 64 * 1024
};

static const struct field fields[] = {
	FIELD("host", TEXT, struct runner_info, host),
	FIELD("settings", TEXT, struct runner_info, settings_path),
	FIELD("ceiling", TEXT, struct runner_info, ceiling),
	FIELD("mounts", NUMBER, struct runner_info, surroundings.mounts),
	FIELD("network", NUMBER, struct runner_info, surroundings.network),
	FIELD("processes", NUMBER, struct runner_info, surroundings.processes),
	FIELD("users", NUMBER, struct runner_info, surroundings.users),
	FIELD("groups", NUMBER, struct runner_info, surroundings.groups),
	FIELD("no_new_privs", FLAG, struct runner_info, surroundings.no_new_privs),
	FIELD("seccomp", FLAG, struct runner_info, surroundings.seccomp),
	END_OF_FIELDS,
};

void runner_info_write(const struct spool *spool)
{
	struct runner_info info = { .settings_path = spool->settings->path };
	struct buffer ceiling_text = { 0 }, line = { 0 };
	struct resources ceiling;
	struct utsname system;

	resources_read_ceiling(&ceiling);
	resources_format(&ceiling_text, &ceiling);
	info.ceiling = ceiling_text.data;
	info.host = uname(&system) == 0 ? system.nodename : NULL;
	surroundings_read(&info.surroundings);
	line_write(&line, clock_wall(), FILE_NAME, fields, &info);

	/* If the write fails, the last runner's file must not pass for this one's. */
	unlinkat(spool->directory, FILE_NAME, 0);
	file_write(spool->directory, FILE_NAME, line.data, line.length, false);
	buffer_free(&ceiling_text);
	buffer_free(&line);
}

void runner_info_read(struct runner_info *info, const struct spool *spool)
{
	struct buffer text = { 0 };
	size_t offset = 0, length;

	*info = (struct runner_info){ 0 };
	file_read(spool->directory, FILE_NAME, &text, SIZE_LIMIT);

	const char *line = line_next(&text, &offset, &length);

	if (line)
		line_parse(line, length, fields, info, &info->arena);
	buffer_free(&text);
}

void runner_info_free(struct runner_info *info)
{
	arena_free(&info->arena);
}
