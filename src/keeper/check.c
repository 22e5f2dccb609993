#include "keeper/check.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "keeper/confine.h"
#include "os/spawn.h"
#include "view/phrase.h"

int check_command(struct list *argv, const struct spool *spool, const struct job *job,
		  const struct list *environment)
{
	/* All output goes to stderr: its lines stay in order, and stdout is the job's alone. */
	list_add(argv, "/bin/sh");
	list_add(argv, "-c");
	list_add(argv, "exec /bin/sh -c \"$0\" >&2");
	list_add(argv, job->spec.check);

	/* An agent's check runs code that the agent wrote, so it is confined. */
	return job->spec.agent ? confine_wrap(argv, spool, job, environment) : 0;
}

/* The output is shown to people and to a model, so it loses its colours and any torn line. */
static const char *clean_tail(const struct buffer *tail, int64_t size, struct arena *arena)
{
	const char *start = buffer_text(tail), *end = start + tail->length;
	const char *newline = memchr(start, '\n', tail->length);
	struct buffer clean = { 0 };

	if (size > (int64_t)tail->length && newline && newline + 1 < end)
		start = newline + 1;
	text_add_clean(&clean, start, (size_t)(end - start), true);

	const char *kept = arena_strdup(arena, buffer_text(&clean));

	buffer_free(&clean);
	return kept;
}

void check_judge(struct verdict *verdict, const struct job *job, int status,
		 const struct buffer *output_tail)
{
	struct outcome *outcome = &verdict->ending.outcome;
	bool is_check = job_last_attempt(job, job_last_turn(job))->kind == ATTEMPT_CHECK;
	bool failed = outcome->reason == REASON_EXIT || outcome->reason == REASON_SIGNAL;

	/* A check that errand stopped, or that never started, neither passed nor failed. */
	if (!failed && outcome->reason != REASON_NONE)
		return;
	if (is_check) {
		outcome->check.status = failed ? CHECK_FAILED : CHECK_PASSED;
		outcome->check.output =
			clean_tail(output_tail, verdict->ending.stderr_size, &verdict->arena);
	}
	if (failed) {
		char *ending =
			spawn_describe(status, is_check ? &(struct buffer){ 0 } : output_tail);

		outcome->reason = is_check ? REASON_CHECK : REASON_SETUP;
		outcome->error =
			arena_printf(&verdict->arena, "%s %s",
				     is_check ? "its check" : "setting up its worktree", ending);
		free(ending);
	}
}

char *check_message(const struct job *job, const struct outcome *outcome)
{
	struct buffer text = { 0 };

	buffer_add_text(&text, "The task is not done until this check passes:\n\n");
	phrase_fence(&text, job->spec.check);
	if (outcome->signal > 0)
		buffer_printf(&text, "\nIt was killed by signal %" PRId64 ".", outcome->signal);
	else
		buffer_printf(&text, "\nIt exited with %" PRId64 ".", outcome->exit_code);
	if (outcome->check.output && *outcome->check.output) {
		buffer_add_text(&text, " The end of its output:\n\n");
		phrase_fence(&text, outcome->check.output);
	} else {
		buffer_add_text(&text, " It printed nothing.\n");
	}
	buffer_add_text(
		&text,
		"\nFind the cause and fix it. Do not weaken the check or the tests to make them pass. The check runs again when you have answered.");
	return buffer_take(&text);
}
