#include "keeper/recover.h"

#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "keeper/launch.h"
#include "keeper/launcher.h"
#include "keeper/loop.h"
#include "keeper/verdict.h"
#include "os/process.h"
#include "os/sweep.h"
#include "spool/files.h"
#include "spool/role.h"

static int64_t synced_size(const struct spool *spool, struct spool_path path)
{
	int fd = files_open(spool, path);
	int64_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);

	if (fd >= 0)
		spool_sync(spool, fd, path.text);
	file_close(&fd);
	return size;
}

/* The agent's stored output holds its partial answer and what that cost. */
static void replay(struct monitor *monitor, const struct spool *spool, struct spool_path path)
{
	char chunk[16384];
	int fd = files_open(spool, path);

	for (ssize_t got; fd >= 0 && (got = read(fd, chunk, sizeof(chunk))) > 0;)
		monitor_stdout(monitor, chunk, (size_t)got);
	file_close(&fd);
}

/* No sweep reaches another node. The launcher ends when its job has, and is given time for that. */
static void cancel_through_launcher(struct spool *spool, const struct job *job,
				    const struct attempt *attempt)
{
	struct list environment = { 0 };
	struct launcher launcher;
	struct record record;

	if (record_open(&record, spool, job->id, RECORD_READ) < 0)
		return;
	record_environment(&record, &environment);
	record_close(&record, NULL);
	launcher_begin(&launcher, &job->spec, attempt->token, &environment);

	struct pollfd leader = { process_open((pid_t)attempt->pid), POLLIN, 0 };
	bool lives = text_equal(process_stamp((pid_t)attempt->pid).text, attempt->stamp);

	if (launcher_cancel(&launcher) && leader.fd >= 0 && lives)
		clock_poll(&leader, 1, clock_steady() + spool->settings->watchdog.grace);
	file_close(&leader.fd);
	launcher_free(&launcher);
	list_free(&environment);
}

/* With `fatal_cause`, the output is not read again: that may be what killed the last keeper. */
static int settle_as_lost(struct spool *spool, struct job *job, pid_t runner,
			  const char *fatal_cause)
{
	const struct attempt *attempt = job_last_attempt(job, job_last_turn(job));
	struct spool_path out = files_of_attempt(job->id, attempt, FILE_STDOUT);
	struct driver *driver = job->spec.driver && attempt->kind == ATTEMPT_WORK && !fatal_cause
					? launch_driver(spool, job)
					: NULL;
	struct verdict verdict = { 0 };
	struct monitor monitor;

	if (job->spec.launcher.count && attempt->kind != ATTEMPT_SETUP)
		cancel_through_launcher(spool, job, attempt);

	/* The orphans are the runner's if the keeper was its child; else find them by token. */
	sweep_finish(&(struct sweep){ .reaper = runner,
				      .variable = SWEEP_JOB_TOKEN,
				      .token = attempt->token,
				      .leader = (pid_t)attempt->pid,
				      .stamp = attempt->stamp,
				      .grace = spool->settings->watchdog.grace });

	job->conversing = attempt->resumed;
	monitor_begin(&monitor, job, driver, clock_steady());
	monitor_request_stop(&monitor, REASON_LOST, "%s",
			     fatal_cause ? fatal_cause : "its keeper or the machine died");
	if (driver)
		replay(&monitor, spool, out);
	monitor_reports(&monitor, spool, job->id, attempt);
	verdict_judge(&verdict, &monitor, SIGKILL, &(struct buffer){ 0 });
	progress_load(spool, job);
	if (fatal_cause) {
		verdict.ending.progress = attempt->progress;
		verdict.ending.baseline = job->baseline;
	}
	verdict.ending.progress.last_at = attempt->progress.last_at;
	verdict.ending.outcome.signal = UNKNOWN;
	verdict.ending.stdout_size = synced_size(spool, out);
	verdict.ending.stderr_size =
		synced_size(spool, files_of_attempt(job->id, attempt, FILE_STDERR));
	verdict.wrote_files = verdict.ending.stdout_size || verdict.ending.stderr_size;
	verdict.session = NULL;

	int status = verdict_record(&verdict, spool, job);

	verdict_free(&verdict);
	monitor_free(&monitor);
	if (driver)
		driver_free(driver);
	return status;
}

int recover_job(struct spool *spool, struct job *job, pid_t runner)
{
	return settle_as_lost(spool, job, runner, NULL);
}

static int give_up(struct spool *spool, job_id id, pid_t runner, const char *why)
{
	struct event event = { .type = EVENT_SETTLED, .ending = ending_for(REASON_LAUNCH) };
	struct record record;
	struct job job;
	int status = record_open(&record, spool, id, RECORD_WRITE);

	if (status < 0)
		return status == SPOOL_MISSING ? 0 : -1;
	event.ending.outcome.error = why;
	if (job_state(&record.job) == STATE_QUEUED)
		status = record_append(&record, event);
	record_close(&record, &job);
	if (status == 0 && job_state(&job) == STATE_RUNNING)
		status = settle_as_lost(spool, &job, runner, why);
	job_free(&job);
	return status;
}

int recover_give_up(struct spool *spool, job_id id, pid_t runner, const char *why)
{
	/* The runner signals whoever has the keeper's role, and by default that would kill it. */
	signal(LOOP_POKE, SIG_IGN);
	if (!role_take_keeper(spool, id))
		return 0;

	int status = give_up(spool, id, runner, why);

	role_drop_keeper(spool, id);
	return status;
}
