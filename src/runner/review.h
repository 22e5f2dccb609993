/* Reads one job's record and does whatever its state calls for. Doing so twice does no harm. */
#ifndef RUNNER_REVIEW_H
#define RUNNER_REVIEW_H

#include "runner/scheduler.h"

void review_job(struct scheduler *scheduler, job_id id);

#endif
