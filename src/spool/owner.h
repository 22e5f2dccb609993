/* What is kept for each owner. A NULL name is nobody. */
#ifndef SPOOL_OWNER_H
#define SPOOL_OWNER_H

#include "job/job.h"
#include "spool/spool.h"

#define OWNER_JOB_PREFIX "job:"

/* An owner with no state on disk reads as all zeros. */
struct owner {
	const char *name;
	bool opened, closed;
	bool keep_jobs; /* it was closed, and its jobs were left to run */
	bool knows;	/* it closed itself, and needs no notice of what that cancelled */

	const char *notify, *directory;
	struct list_view environment;
	int64_t umask;

	bool team;
	bool worked; /* a job of the team's has started since the last quiescent notice */
	int64_t quiescent_count; /* how many of those there have been */

	/* From its hooks, or from `watch`. */
	bool watched;
	bool busy; /* in a turn */
	msec active_at;
	bool stalled;
	bool compacted; /* it has not been given its history since a compaction */
	bool read_only; /* it can only read or plan now */
	bool woken;	/* a hook or a plugin will wake it, so it need not be told to wait */
	int64_t warned; /* the highest job id that it was warned of before it stopped */

	/* How many of its CLI's own subagents are running, where hooks cannot tell them apart. */
	int64_t subagents;

	/* For an owner that is a CLI's process: the conversation that the process now holds. */
	const char *conversation;

	int lock;
	struct arena arena;
};

/* The owner's name as a file name: short, of safe characters, and in practice unique. */
struct spool_path owner_slug(const char *name);
struct spool_path owner_path(const char *name, const char *file);

struct spool_path owner_of_job(job_id id);
job_id owner_job(const char *name);   /* or 0 if it is not a job */
int64_t owner_hash(const char *name); /* the same in every process */

/* Adds the slug of every owner that has been seen. */
int owner_list(const struct spool *spool, struct list *slugs);

/* Even on failure, these leave an owner that can be freed. */
enum spool_status owner_load(struct owner *owner, const struct spool *spool, const char *name);
enum spool_status owner_load_slug(struct owner *owner, const struct spool *spool, const char *slug);

/* Loads it to be changed, and keeps it locked until it is freed. */
enum spool_status owner_edit(struct owner *owner, const struct spool *spool, const char *name);

/* `rerouted` says that it was opened or closed, which the runner must apply to its jobs. */
int owner_save(const struct owner *owner, struct spool *spool, bool rerouted);
void owner_free(struct owner *owner);

/* Locks the owner's directory, making it if need be, and returns the descriptor. */
int owner_lock(const struct spool *spool, const char *name, int operation);

/* Removes all that is kept for it. */
void owner_forget(const struct spool *spool, const char *name);

/* Forgets the owner, unless it has a notify command or a team, or was active within `age`. */
void owner_expire(const struct spool *spool, const char *slug, msec age);

/* Symbolic links in an owner's directory lead from a job's --name or --key to its id. */
enum owner_link {
	LINK_NAME,
	LINK_KEY
};

int owner_set_link(const struct spool *spool, const char *name, enum owner_link kind,
		   const char *text, job_id id, bool sync);
job_id owner_find_link(const struct spool *spool, const char *name, enum owner_link kind,
		       const char *text);
void owner_drop_links(const struct spool *spool, const struct job *job);

#endif
