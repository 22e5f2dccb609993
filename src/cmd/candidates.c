#include "cmd/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/call.h"
#include "cmd/table.h"
#include "keeper/slurm.h"
#include "ops/agent_resolve.h"
#include "ops/listing.h"
#include "spool/limits.h"
#include "spool/owner.h"
#include "view/width.h"

enum {
	NOTE_COLUMNS = 64
};

void candidates_add(struct candidates *candidates, const char *text, const char *note)
{
	struct buffer *out = &candidates->out;
	char *clean = text_clean(text), *clean_note = text_clean(note ? note : "");

	if (text_after(text, candidates->word + candidates->prefix_length) &&
	    strcmp(clean, text) == 0) {
		buffer_printf(out, "%.*s%s\t", (int)candidates->prefix_length, candidates->word,
			      text);
		width_add(out, clean_note, strlen(clean_note), NOTE_COLUMNS);
		buffer_add_char(out, '\n');
	}
	free(clean);
	free(clean_note);
}

void candidates_add_choices(struct candidates *candidates, const char *text)
{
	struct list words = { 0 }, choices = { 0 };

	list_split(&words, text, " []\n");
	for (size_t i = 0; i < words.count && !choices.count; i++)
		if (strchr(words.items[i], '|'))
			list_split(&choices, words.items[i], "|");
	for (size_t i = 0; i < choices.count; i++)
		candidates_add(candidates, choices.items[i], NULL);
	list_free(&words);
	list_free(&choices);
}

static void add_agent(void *context, const struct definition *agent)
{
	if (!agent->error)
		candidates_add(context, agent->name, agent->description);
}

static void add_agents(struct candidates *candidates, const struct call *call)
{
	const char *chosen = call_text(call, "directory");
	char *directory = realpath(chosen ? chosen : ".", NULL);

	if (directory)
		agent_each(directory, add_agent, candidates);
	free(directory);
}

struct search {
	struct candidates *candidates;
	struct list names; /* to be added, each once */
};

static void add_name(struct search *search, const char *name)
{
	if (name && !list_has(&search->names, name))
		list_add(&search->names, name);
}

static int add_job(void *context, struct job *job)
{
	struct search *search = context;
	char *title = job_title(job);
	char *note = xasprintf("%s: %s", state_names[job_state(job)], title);

	candidates_add(search->candidates, text_printf(JOB_ID, job->id).text, note);
	add_name(search, job->spec.name);
	if (job->spec.group.name && search->candidates->takes_many)
		add_name(search, text_printf("@%s", job->spec.group.name).text);
	free(note);
	free(title);
	return 0;
}

static int add_pool(void *context, struct job *job)
{
	add_name(context, job->spec.pool);
	return 0;
}

static int add_owner(void *context, struct job *job)
{
	if (!owner_job(job->owner))
		add_name(context, job->owner);
	return 0;
}

/* Adds the limits that belong to pools: not the global one, nor those named like "model:NAME". */
static void add_limit_pools(struct search *search, const struct named_limit *limits, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!strchr(limits[i].name, ':') && strcmp(limits[i].name, LIMIT_GLOBAL) != 0)
			add_name(search, limits[i].name);
}

static void add_driver_limits(struct search *search)
{
	struct list drivers = { 0 };

	driver_names(&drivers);
	for (size_t i = 0; i < drivers.count; i++)
		list_printf(&search->names, LIMIT_DRIVER "%s", drivers.items[i]);
	list_free(&drivers);
}

static void search_settings(struct search *search, enum value value)
{
	struct settings settings;

	settings_load(&settings);
	if (value == VALUE_POOL) {
		add_limit_pools(search, settings.named_limits, settings.named_limit_count);
	} else {
		for (size_t i = 0; i < settings.launcher_count; i++)
			add_name(search, settings.launchers[i].name);
		add_name(search, SLURM_NAME);
	}
	settings_free(&settings);
}

static void search_jobs(struct search *search, struct caller *caller, enum value value)
{
	struct listing listing = { .extent = EXTENT_RECENT, .visit = add_job, .context = search };
	struct limits limits;

	if (value != VALUE_JOB)
		listing.visit = value == VALUE_POOL ? add_pool : add_owner;
	listing_run(&listing, caller);
	if (value != VALUE_POOL)
		return;
	limits_load(&limits, &caller->spool);
	add_limit_pools(search, limits.set, limits.set_count);
	limits_free(&limits);
}

static void search_spool(struct search *search, struct call *call, enum value value)
{
	struct caller *caller = &call->caller;

	if (!spool_exists())
		return;
	if (caller_open(caller, call_text(call, "owner")) == 0) {
		caller->all = value != VALUE_JOB || call_has(call, "all-owners");
		search_jobs(search, caller, value);
	}
	caller_close(caller);
}

void candidates_add_known(struct candidates *candidates, struct call *call, enum value value)
{
	struct search search = { .candidates = candidates };

	if (value == VALUE_AGENT)
		add_agents(candidates, call);
	for (enum job_state state = STATE_QUEUED; value == VALUE_STATE && state < STATE_COUNT;
	     state++)
		add_name(&search, state_names[state]);
	if (value == VALUE_DRIVER)
		driver_names(&search.names);

	/* Drivers' limits would crowd out the pools, so offer them only after "dr". */
	if (value == VALUE_POOL && call->command == &limit_command &&
	    text_after(candidates->word, "dr"))
		add_driver_limits(&search);
	if (value == VALUE_POOL || value == VALUE_LAUNCHER)
		search_settings(&search, value);
	if (value == VALUE_POOL || value == VALUE_JOB || value == VALUE_OWNER)
		search_spool(&search, call, value);
	for (size_t i = 0; i < search.names.count; i++)
		candidates_add(candidates, search.names.items[i], NULL);
	list_free(&search.names);
}
