/* The process that schedules, pushes, recovers and collects. There is one for a spool at most. */
#ifndef RUNNER_RUNNER_H
#define RUNNER_RUNNER_H

/* Its whole life, as spool/runner_start.h describes the start of it. Returns the exit status. */
int runner_main(const char *path);

#endif
