/* The process that schedules, pushes, recovers and collects. There is one for a spool at most. */
#ifndef RUNNER_RUNNER_H
#define RUNNER_RUNNER_H

/* Runs the runner, which starts as spool/runner_start.h describes. Returns its exit status. */
int runner_main(const char *path);

#endif
