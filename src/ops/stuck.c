#include "ops/stuck.h"

#include <errno.h>

#include "spool/counter.h"
#include "spool/limits.h"
#include "spool/record.h"
#include "spool/role.h"
#include "spool/runner_start.h"
#include "spool/shortage.h"
#include "spool/wakeup.h"

/* The runner needs both of these locks before it starts anything. */
static int check_locks(const struct spool *spool)
{
	struct counter counter;
	struct limits limits;
	enum spool_status status = counter_lock(&counter, spool);

	if (status == SPOOL_OK) {
		counter_unlock(&counter);
		status = limits_load(&limits, spool);
		limits_free(&limits);
	}
	if (status == SPOOL_BUSY)
		return error_set(
			"a command has kept the spool locked for seconds; if it is suspended, continue it or kill it");
	return status < 0 ? -1 : 0;
}

static int check_runner(const struct spool *spool)
{
	if (!runner_is_present(spool, NULL))
		return runner_check_file_limit();
	if (runner_check_reachable(spool) < 0)
		return -1;
	if (!wakeup_runner_answers(spool, clock_steady() + STUCK_TIME) &&
	    runner_is_present(spool, NULL))
		return error_set(
			"the runner does not answer; kill -KILL it, which loses nothing, and another takes over");
	return 0;
}

/* Jobs that wait for a free process will get one when a running job ends. */
static int check_shortage(const struct spool *spool)
{
	int cause = shortage_read(spool);

	if (!cause || (cause == EAGAIN && role_has_any_keeper(spool)))
		return 0;
	return error_set("no job can start: they wait for %s", shortage_name(cause));
}

int stuck_check_spool(struct spool *spool)
{
	if (spool_check_room(spool) < 0 || check_runner(spool) < 0 || check_locks(spool) < 0)
		return -1;
	return check_shortage(spool);
}

int stuck_check_record(struct spool *spool, job_id id)
{
	struct job job;
	enum spool_status status = record_load(&job, spool, id, RECORD_READ);

	job_free(&job);
	if (status == SPOOL_BUSY)
		return error_set(
			"a process has kept its record locked for seconds; if it is suspended, continue it or kill it");
	return 0;
}

int stuck_check_keeper(const struct spool *spool, job_id id)
{
	struct process keeper;
	pid_t pid;

	if (role_has_keeper(spool, id, &pid) && pid && process_read(pid, &keeper) && keeper.stopped)
		return error_set("its keeper has been stopped; continue it with kill -CONT %ld",
				 (long)pid);
	return 0;
}
