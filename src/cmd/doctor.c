#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cmd/table.h"
#include "ops/agent_resolve.h"
#include "ops/runner_fit.h"
#include "ops/stuck.h"
#include "os/paths.h"
#include "os/sandbox.h"
#include "os/spawn.h"
#include "parent/setup/registration.h"
#include "spool/load.h"
#include "spool/runner_start.h"
#include "spool/shortage.h"
#include "spool/worktree_gc.h"
#include "view/phrase.h"
#include "view/table.h"

#define DIGITS "0123456789"

enum {
	VERSION_TIME = 20 * SECOND
};

enum health {
	HEALTH_OK,
	HEALTH_ABSENT,
	HEALTH_WARNING,
	HEALTH_BROKEN
};

static const struct {
	const char *name;
	enum colour colour;
} healths[] = {
	[HEALTH_OK] = { "ok", COLOUR_GOOD },
	[HEALTH_ABSENT] = { "absent", COLOUR_DIM },
	[HEALTH_WARNING] = { "warning", COLOUR_WARN },
	[HEALTH_BROKEN] = { "broken", COLOUR_BAD },
};

struct finding {
	const char *check;
	enum health health;
	const char *name, *path, *version, *tested; /* each may be NULL */
};

struct checkup {
	enum format format;
	struct table *table;
	struct buffer out;
	bool broken;
};

static void tell(struct checkup *checkup, struct finding finding, const char *format, ...)
	PRINTF_LIKE(3, 4);

static void tell(struct checkup *checkup, struct finding finding, const char *format, ...)
{
	struct buffer message = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);
	checkup->broken = checkup->broken || finding.health == HEALTH_BROKEN;
	if (checkup->format == FORMAT_JSON) {
		json_object *object = json_new_object();

		json_set_text(object, "check", finding.check);
		json_set_text(object, "name", finding.name);
		json_set_text(object, "status", healths[finding.health].name);
		json_set_text(object, "message", message.data);
		json_set_text(object, "path", finding.path);
		json_set_text(object, "version", finding.version);
		json_set_text(object, "tested", finding.tested);
		json_print_line(&checkup->out, object);
	} else {
		table_add(checkup->table, COLOUR_NONE, finding.check);
		table_add(checkup->table, COLOUR_BOLD, finding.name);
		table_add(checkup->table, healths[finding.health].colour,
			  healths[finding.health].name);
		table_add(checkup->table, COLOUR_NONE, message.data);
	}
	buffer_free(&message);
}

static void tell_error(struct checkup *checkup, struct finding finding)
{
	finding.health = HEALTH_BROKEN;
	tell(checkup, finding, "%s", error_message());
}

static int check_default_driver(const struct settings *settings)
{
	if (!settings->agent.driver)
		return 0;

	struct driver *driver = driver_load(settings->agent.driver);

	if (!driver)
		return error_wrap("[agent] driver");
	driver_free(driver);
	return 0;
}

/* Returns whether the settings could be read. If not, `settings` holds the defaults. */
static bool check_settings(struct checkup *checkup, struct settings *settings)
{
	bool read = settings_load(settings) == 0;
	struct finding finding = { .check = "settings", .path = settings->path };

	if (!read || check_default_driver(settings) < 0)
		tell_error(checkup, finding);
	else if (settings->path && access(settings->path, F_OK) == 0)
		tell(checkup, finding, "%s", settings->path);
	else
		tell(checkup, finding, "the defaults");
	return read;
}

static void check_job(struct checkup *checkup, struct spool *spool, job_id id)
{
	struct short_text name = text_printf(JOB_ID, id);
	struct finding finding = { .check = "job", .health = HEALTH_WARNING, .name = name.text };
	struct job job;
	enum spool_status loaded = load_job(&job, spool, id, RECORD_PEEK);

	if (loaded < 0) {
		if (loaded != SPOOL_MISSING)
			tell_error(checkup, finding);
	} else if (job.keeperless) {
		tell(checkup, finding, "its keeper has died; the runner will settle it as lost");
	} else if (!job_settled(&job) &&
		   (stuck_check_keeper(spool, id) < 0 || stuck_check_record(spool, id) < 0)) {
		tell_error(checkup, finding);
	}
	job_free(&job);
}

static void check_runner(struct checkup *checkup, struct spool *spool, bool may_start)
{
	struct finding finding = { .check = "runner" };
	pid_t pid = 0;

	if (may_start && runner_recover(spool) < 0)
		tell_error(checkup, finding);
	else if (!runner_is_present(spool, &pid))
		tell(checkup, finding, "none; one starts when needed");
	else if (pid)
		tell(checkup, finding, "pid %ld", (long)pid);
	else
		tell(checkup, finding, "in another PID namespace");
}

static void check_surroundings(struct checkup *checkup, const struct spool *spool)
{
	struct finding finding = { .check = "surroundings", .health = HEALTH_WARNING };
	struct surroundings own;
	struct resources resources;
	struct runner_fit fit;

	surroundings_read(&own);
	resources_read(&resources);
	runner_fit_read(&fit, spool, &own, &resources);
	for (size_t i = 0; i < fit.notes.count; i++)
		tell(checkup, finding, "%s", fit.notes.items[i]);
	runner_fit_free(&fit);
}

static void check_queue(struct checkup *checkup, struct spool *spool)
{
	struct finding finding = { .check = "queue", .health = HEALTH_WARNING };

	if (stuck_check_spool(spool) < 0) {
		tell_error(checkup, finding);
		return;
	}

	int shortage = shortage_read(spool);

	if (shortage)
		tell(checkup, finding, "some jobs wait for %s", shortage_name(shortage));
	if (runner_is_present(spool, NULL))
		check_surroundings(checkup, spool);
}

static void check_worktrees(struct checkup *checkup, struct spool *spool)
{
	struct kept_worktrees kept;

	worktree_find_kept(spool, &kept);
	for (size_t i = 0; i < kept.count; i++) {
		job_id id = kept.items[i].id;
		struct finding finding = { .check = "worktree", .path = kept.items[i].path };

		finding.health = id ? HEALTH_OK : HEALTH_WARNING;
		if (id)
			tell(checkup, finding,
			     "%s is kept for job " JOB_ID "; see errand diff, apply and rm --force",
			     finding.path, id);
		else
			tell(checkup, finding,
			     "%s is kept, and its job is gone; merge its work, or use git worktree remove --force",
			     finding.path);
	}
	worktree_free_kept(&kept);
}

/* Checks the jobs before the runner: starting a runner mends them, which would hide the damage. */
static void check_spool(struct checkup *checkup, const struct settings *settings, bool may_start)
{
	struct spool spool = { .directory = -1, .locks = -1, .journal = -1 };
	struct ids ids = { 0 };
	bool readable = spool_open(&spool, settings) == 0 &&
			record_list(&spool, DIR_LIVE, DIR_DONE, &ids) == 0;
	bool sound = readable && spool_check(&spool) == 0;
	struct finding finding = { .check = "spool", .path = spool.path };

	spool.lock_timeout = STUCK_TIME;

	if (sound)
		tell(checkup, finding, "%s, with %zu job%s", spool.path, ids.count,
		     PLURAL(ids.count));
	else
		tell_error(checkup, finding);
	for (size_t i = 0; i < ids.count; i++)
		check_job(checkup, &spool, ids.items[i]);
	if (readable) {
		check_worktrees(checkup, &spool);
		check_runner(checkup, &spool, sound && may_start);
	}
	if (sound)
		check_queue(checkup, &spool);
	ids_free(&ids);
	spool_close(&spool);
}

static void check_agent(void *checkup, const struct definition *agent)
{
	struct finding finding = { .check = "agent", .name = agent->name, .path = agent->path };
	struct list drivers = { 0 };

	driver_names(&drivers);
	finding.health = HEALTH_BROKEN;
	if (agent->error)
		tell(checkup, finding, "%s", agent->error);
	else if (agent->driver && !list_has(&drivers, agent->driver))
		tell(checkup, finding, "%s: there is no driver '%s'; see errand-driver(5)",
		     agent->path, agent->driver);
	list_free(&drivers);
}

/* The first dotted number, with any suffix such as -rc1. Allocated, or NULL. */
static char *find_version(const char *text)
{
	while ((text = strpbrk(text, DIGITS))) {
		const char *end = text + strspn(text, DIGITS);

		if (*end == '.' && isdigit((unsigned char)end[1])) {
			size_t length = strcspn(text, " \t\r\n,()\033");

			while (text[length - 1] == '.') /* the end of a sentence */
				length--;
			return xstrndup(text, length);
		}
		text = end;
	}
	return NULL;
}

static void check_version(struct checkup *checkup, struct finding finding,
			  const struct driver_traits *traits, msec timeout)
{
	struct buffer said = { 0 };
	int status =
		spawn_run(&(struct spawn){ .argv = traits->version_argv.items }, &said, timeout);
	char *version = status < 0 ? NULL : find_version(buffer_text(&said));
	const char *shown = version ? version : "unknown version";

	finding.version = version;
	if (finding.tested && !text_equal(version, finding.tested))
		finding.health = HEALTH_WARNING;
	if (status < 0)
		tell_error(checkup, finding);
	else if (finding.tested)
		tell(checkup, finding, "%s, tested with %s: %s", shown, finding.tested,
		     finding.path);
	else
		tell(checkup, finding, "%s: %s", shown, finding.path);
	free(version);
	buffer_free(&said);
}

static void check_cli(struct checkup *checkup, const char *name, msec timeout)
{
	struct driver *driver = driver_load(name);

	/* check_agent() has already reported a driver that does not load. */
	if (!driver)
		return;

	const struct driver_traits *traits = driver_traits(driver);
	char *path = paths_find_program(traits->program, getenv("PATH"), NULL);
	struct finding finding = { .check = "cli",
				   .health = path ? HEALTH_OK : HEALTH_ABSENT,
				   .name = name,
				   .path = path,
				   .tested = traits->version };

	if (path)
		check_version(checkup, finding, traits, timeout);
	else
		tell(checkup, finding, "%s is not on PATH", traits->program);
	free(path);
	driver_free(driver);
}

static void check_sandbox(struct checkup *checkup)
{
	struct sandbox sandbox = { .bubblewrap =
					   paths_find_program("bwrap", getenv("PATH"), NULL) };
	struct finding finding = { .check = "sandbox",
				   .path = sandbox.bubblewrap,
				   .health = HEALTH_WARNING };

	/* Any directory with no mount under it shows whether overlays work. */
	list_add(&sandbox.paths[SANDBOX_CACHE], "/usr/bin");
	if (sandbox_probe(&sandbox) < 0) {
		tell(checkup, finding, "below full access, only codex has a shell: %s",
		     error_message());
	} else {
		finding.health = HEALTH_OK;
		tell(checkup, finding, "%s%s", sandbox.bubblewrap,
		     sandbox.paths[SANDBOX_CACHE].count
			     ? ""
			     : "; caches are read-only, for want of bubblewrap 0.11 and overlays");
	}
	sandbox_free(&sandbox);
}

static void check_agents(struct checkup *checkup, msec timeout)
{
	char *directory = file_absolute(".");
	struct list names = { 0 };

	agent_each(directory ? directory : "/", check_agent, checkup);
	driver_names(&names);
	for (size_t i = 0; i < names.count; i++)
		check_cli(checkup, names.items[i], timeout);
	list_free(&names);
	free(directory);
}

/* Says nothing of a CLI that errand has not been set up for. */
static void check_setup(struct checkup *checkup, const char *cli)
{
	struct finding finding = { .check = "setup", .name = cli };
	struct registration registration;
	int state = registration_open(&registration, cli) < 0
			    ? SETUP_ABSENT
			    : registration_check(&registration, &finding.path);

	finding.health = state == SETUP_CURRENT ? HEALTH_OK : HEALTH_WARNING;
	if (state < 0)
		tell(checkup, finding, "%s", error_message());
	else if (state == SETUP_OUTDATED)
		tell(checkup, finding, "%s is out of date; run errand setup %s", finding.path, cli);
	else if (state == SETUP_CURRENT)
		tell(checkup, finding, "%s", finding.path);
	registration_free(&registration);
}

static int run(struct call *call)
{
	static const struct column columns[] = {
		{ .heading = "CHECK" },
		{ .heading = "NAME" },
		{ .heading = "STATUS" },
		{ .heading = "DETAIL" },
	};
	struct checkup checkup = { .format = call->format,
				   .table = table_new(columns, COUNT_OF(columns)) };
	struct style style = style_of(STDOUT_FILENO);
	struct settings settings;
	mode_t mask = umask(077);
	bool read = check_settings(&checkup, &settings);

	check_spool(&checkup, &settings, read);
	settings_free(&settings);
	umask(mask);
	check_sandbox(&checkup);
	check_agents(&checkup, call_number(call, "timeout", VERSION_TIME));
	for (const struct agent_cli *const *cli = agent_clis; *cli; cli++)
		check_setup(&checkup, (*cli)->name);
	table_finish(checkup.table, &checkup.out, &style);
	return stdout_finish(&checkup.out) < 0 ? -1 : checkup.broken;
}

static const struct flag flags[] = {
	{ "timeout", 0, VALUE_DURATION, "D", "how long each CLI has to print its version" },
	{ 0 },
};

const struct command doctor_command = {
	.name = "doctor",
	.synopsis = "[OPTION...]",
	.summary = "Check the settings, the spool, the agents and their CLIs",
	.flags = flags,
	.no_spool = true,
	.run = run,
};
