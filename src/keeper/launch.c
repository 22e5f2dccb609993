#include "keeper/launch.h"

#include <bsd/stdlib.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/driver/withheld.h"
#include "base/file.h"
#include "base/text.h"
#include "git/run.h"
#include "keeper/check.h"
#include "keeper/worktree.h"
#include "os/process.h"
#include "os/sweep.h"
#include "spool/files.h"
#include "spool/owner.h"

static struct driver *load_driver(const struct spool *spool, const struct job *job,
				  const char *name)
{
	struct buffer text = { 0 };
	struct driver *driver = NULL;

	if (!text_equal(name, job->first_driver))
		driver = driver_load(name);
	else if (files_read(spool, files_of_job(job->id, FILE_DRIVER), &text) == 0)
		driver = driver_restore(name, text.length ? text.data : NULL);
	if (driver && job->spec.ask)
		driver_enable_ask(driver);
	buffer_free(&text);
	return driver;
}

struct driver *launch_driver(const struct spool *spool, const struct job *job)
{
	return load_driver(spool, job, job->spec.driver);
}

struct driver *launch_attempt_driver(const struct spool *spool, const struct job *job,
				     const struct attempt *attempt)
{
	return load_driver(spool, job, attempt->driver ? attempt->driver : job->spec.driver);
}

/* Returns the path of a file in `scratch`, once its directory is there; or NULL. */
static char *scratch_path(const char *scratch, const char *name)
{
	char *path = xasprintf("%s/%s", scratch, name), *slash = strrchr(path, '/');

	*slash = '\0';
	if (file_make_directories(path) < 0) {
		free(path);
		return NULL;
	}
	*slash = '/';
	return path;
}

static int write_scratch_file(const char *scratch, const char *name, const char *text)
{
	char *path = scratch_path(scratch, name);
	int status = path ? file_write(AT_FDCWD, path, text, strlen(text), false) : -1;

	if (status == 0 && text_after(text, "#!") && chmod(path, 0700) < 0)
		status = error_system("cannot make %s executable", path);
	free(path);
	return status;
}

/* Of two links with one name, the first stays. */
static int write_scratch_link(const char *scratch, const char *name, const char *target)
{
	char *path = scratch_path(scratch, name);
	int status = path ? 0 : -1;

	if (path && symlink(target, path) < 0 && errno != EEXIST)
		status = error_system("cannot make %s", path);
	free(path);
	return status;
}

static int write_scratch(const char *scratch, const struct driver_command *command)
{
	const struct list *files = &command->files, *links = &command->links;
	int status = 0;

	for (size_t i = 0; i + 1 < files->count && status == 0; i += 2)
		status = write_scratch_file(scratch, files->items[i], files->items[i + 1]);
	for (size_t i = 0; i + 1 < links->count && status == 0; i += 2)
		status = write_scratch_link(scratch, links->items[i], links->items[i + 1]);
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
	char *title = job_title(job);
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
		request.title = title;
		if (confine_agent(&launch->confinement, &request, launch->driver, spool, job,
				  &launch->environment) == 0)
			status = driver_command(launch->driver, &request, &command);
	}
	if (status == 0) {
		list_add_all(&launch->argv, &command.argv);
		launch->passed_model = command.passed_model;
		launch->passed_effort = command.passed_effort;
		confine_agent_set_variables(&launch->environment, &command.environment);
		buffer_add(&launch->preamble, command.preamble.data, command.preamble.length);
		status = write_scratch(scratch, &command);
	}
	driver_command_free(&command);
	buffer_free(&system);
	buffer_free(&schema);
	free(scratch);
	free(title);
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
		.effort = spec->effort,
		.extra_args = spec->extra_args,
		.add_dirs = spec->add_dirs,
		.network = spec->network,
		.ask = spec->ask,
		.remote = confine_is_remote(spec),
	};
}

void launch_list_withheld(struct launch *launch, const struct job_spec *spec,
			  const struct stream_state *state, struct list *phrases)
{
	struct driver_request request = launch_request(spec);

	if (launch->confinement.no_shell)
		list_printf(phrases, "a shell: %s", launch->confinement.no_shell);
	if (path_watch_end(&launch->confinement.watch))
		list_printf(phrases,
			    "write access to a protected file (%s); --access full grants it",
			    error_message());
	if (launch->driver && spec->agent && state)
		withheld_list(state, launch->driver, &request, phrases);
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
	if (job->spec.check || job->spec.worktree.setup)
		list_setenv(environment, "ERRAND_ITEM", job->spec.item);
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
	confine_agent_restore_variables(&launch->environment);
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
	confine_agent_free(&launch->confinement);
	free(launch->token);
}
