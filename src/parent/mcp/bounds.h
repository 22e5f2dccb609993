/*
 * The limits on what a model can do through the tools. Jobs run outside the checks of the model's
 * own CLI, so the tools start only agents, with [mcp] access or less, in or below the directory
 * that the server was started in.
 */
#ifndef PARENT_MCP_BOUNDS_H
#define PARENT_MCP_BOUNDS_H

#include "caller/caller.h"

/* The most access that the tools give: [mcp] access, or the caller's own if that is less. */
enum access bounds_ceiling(const struct caller *caller);

/* Fails unless the tools have that access. `why` begins the message. */
int bounds_require(const struct caller *caller, enum access needed, const char *why);

/* Checks a new job's spec. Makes its directory the real path, and caps the default access. */
int bounds_admit(struct caller *caller, struct job_spec *spec);

/* Checks the directory that a new job would take from the job `name`, which may be NULL. */
int bounds_check_in(struct caller *caller, const char *name);

/* Fails unless the job is one that the model could have started, and so may give work to. */
int bounds_check_job(struct caller *caller, const struct job *job);

/* The real path of a directory that is within bounds, in the caller's arena; or NULL. */
const char *bounds_directory(struct caller *caller, const char *path);

#endif
