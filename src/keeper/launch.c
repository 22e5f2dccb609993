#include "keeper/launch.h"

#include <bsd/stdlib.h>
#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "git/run.h"
#include "keeper/check.h"
#include "keeper/worktree.h"
#include "os/process.h"
#include "os/sweep.h"
#include "spool/files.h"
#include "spool/owner.h"

struct driver *launch_driver(const struct spool *spool, const struct job *job)
{
	struct buffer text = { 0 };
	struct driver *driver = NULL;

	if (files_read(spool, files_of_job(job->id, FILE_DRIVER), &text) == 0)
		driver = driver_restore(job->spec.driver, text.length ? text.data : NULL);
	buffer_free(&text);
	return driver;
}

static void set_entries(struct list *environment, const struct list *entries)
{
	for (size_t i = 0; i < entries->count; i++) {
		char *value = xstrdup(entries->items[i]), *name = strsep(&value, "=");

		list_setenv(environment, name, value);
		free(name);
	}
}

static int write_scratch(const char *scratch, const struct list *files)
{
	int status = files->count ? file_make_directories(scratch) : 0;

	for (size_t i = 0; i + 1 < files->count && status == 0; i += 2) {
		char *path = xasprintf("%s/%s", scratch, files->items[i]);

		status = file_write(AT_FDCWD, path, files->items[i + 1],
				    strlen(files->items[i + 1]), false);
		free(path);
	}
	return status;
}

static int64_t budget_left(const struct job *job)
{
	int64_t spent = job_progress(job, job->turn_count, job->turn_count).usage.cost;
	int64_t left = job->spec.max_cost - (spent > 0 ? spent : 0);

	if (!job->spec.max_cost)
		return 0;
	return left > 0 ? left : 1;
}

static int add_agent(struct launch *launch, const struct spool *spool, const struct job *job)
{
	const struct job_spec *spec = &job->spec;
	struct buffer system = { 0 }, schema = { 0 };
	struct driver_command command = { 0 };
	char *scratch = files_absolute(spool, files_of_job(job->id, FILE_SCRATCH));
	int status = -1;

	if (files_read(spool, files_of_job(job->id, FILE_SYSTEM), &system) == 0 &&
	    files_read(spool, files_of_job(job->id, FILE_SCHEMA), &schema) == 0) {
		struct driver_request request = launch_request(spec);

		request.model = job_planned_model(job);
		request.session = job->conversing ? job->session : NULL;
		request.system = system.length ? system.data : NULL;
		request.schema = schema.length ? schema.data : NULL;
		request.max_cost = budget_left(job);
		request.scratch = scratch;
		status = driver_command(launch->driver, &request, &command);
	}
	if (status == 0) {
		list_add_all(&launch->argv, &command.argv);
		set_entries(&launch->environment, &command.environment);
		buffer_add(&launch->preamble, command.preamble.data, command.preamble.length);
		status = write_scratch(scratch, &command.files);
	}
	driver_command_free(&command);
	buffer_free(&system);
	buffer_free(&schema);
	free(scratch);
	return status;
}

struct driver_request launch_request(const struct job_spec *spec)
{
	return (struct driver_request){
		.access = spec->access,
		.tools = spec->narrowed ? &spec->tools : NULL,
		.denied_tools = &spec->denied_tools,
		.max_cost = spec->max_cost,
		.directory = spec->directory,
	};
}

static void set_number(struct list *environment, const char *name, int64_t number)
{
	list_setenv(environment, name, text_printf("%" PRId64, number).text);
}

static void set_job_variables(struct launch *launch, const struct spool *spool,
			      const struct job *job)
{
	struct list *environment = &launch->environment;
	const char *model = job_planned_model(job);

	set_number(environment, "ERRAND_JOB", job->id);
	set_number(environment, "ERRAND_TURN", (int64_t)job->turn_count);
	set_number(environment, "ERRAND_ATTEMPT", job_shown_attempts(job, job_last_turn(job)) + 1);
	list_setenv(environment, "ERRAND_OWNER", owner_of_job(job->id).text);
	list_setenv(environment, "ERRAND_SPOOL", spool->path);
	list_setenv(environment, "ERRAND_MODEL", model ? model : "");
	list_setenv(environment, SWEEP_JOB_TOKEN, launch->token);
	list_setenv(environment, SWEEP_PUSH_TOKEN, NULL);

	/* Some programs believe PWD over getcwd(), and would work on the submitter's directory. */
	if (job->spec.submitted_in && list_getenv(environment, "PWD"))
		list_setenv(environment, "PWD", job->spec.directory);
	if (job->spec.worktree.path)
		git_clean_environment(environment);
}

int launch_prepare(struct launch *launch, const struct spool *spool, const struct job *job,
		   enum attempt_kind kind)
{
	const struct job_spec *spec = &job->spec;

	launch->token = xasprintf(JOB_ID "-%08x%08x", job->id, arc4random(), arc4random());
	if (kind == ATTEMPT_WORK && spec->driver && !(launch->driver = launch_driver(spool, job)))
		return -1;
	set_job_variables(launch, spool, job);
	if (kind == ATTEMPT_SETUP) {
		list_add(&launch->argv, process_self());
		list_add(&launch->argv, WORKTREE_SETUP_COMMAND);
		return 0;
	}
	if (kind == ATTEMPT_CHECK)
		return check_command(&launch->argv, spool, job, &launch->environment);
	list_add_view(&launch->argv, spec->argv);
	return spec->agent ? add_agent(launch, spool, job) : 0;
}

void launch_free(struct launch *launch)
{
	list_free(&launch->argv);
	list_free(&launch->environment);
	buffer_free(&launch->preamble);
	if (launch->driver)
		driver_free(launch->driver);
	free(launch->token);
}
