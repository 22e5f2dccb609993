/* The file in which the runner describes its surroundings, which every job will have too. */
#ifndef SPOOL_RUNNER_INFO_H
#define SPOOL_RUNNER_INFO_H

#include "os/surroundings.h"
#include "spool/spool.h"

/* What could not be read is NULL or 0. */
struct runner_info {
	const char *host;
	const char *settings_path;
	const char *ceiling; /* from resources_read_ceiling(), as text */
	struct surroundings surroundings;
	struct arena arena;
};

/* The runner calls this before commands can see it. It goes on without the file on a full disk. */
void runner_info_write(const struct spool *spool);

/* The file stays when the runner leaves, so it means something only while there is one. */
void runner_info_read(struct runner_info *info, const struct spool *spool);
void runner_info_free(struct runner_info *info);

#endif
