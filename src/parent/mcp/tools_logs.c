/* The tool that shows what a job has been doing: logs. */
#include "base/text.h"
#include "keeper/launch.h"
#include "ops/follow.h"
#include "parent/mcp/invocation.h"
#include "parent/mcp/page.h"
#include "view/phrase.h"
#include "view/transcript.h"

struct reading {
	const struct spool *spool;
	struct page page;

	/* The driver of the attempt that is being read: a fallback may change it. */
	struct driver *driver;
	struct transcript *transcript;
	struct style style;
	struct buffer rendered;
};

static void end_transcript(struct reading *reading)
{
	if (reading->transcript)
		transcript_finish(reading->transcript);
	if (reading->driver)
		driver_free(reading->driver);
	reading->transcript = NULL;
	reading->driver = NULL;
}

static int transcribe(struct reading *reading, const struct job *job, const struct attempt *attempt,
		      const char *bytes, size_t length)
{
	if (!reading->driver &&
	    !(reading->driver = launch_attempt_driver(reading->spool, job, attempt)))
		return -1;
	if (!reading->transcript)
		reading->transcript =
			transcript_new(reading->driver, &reading->style, &reading->rendered);
	if (length)
		transcript_feed(reading->transcript, bytes, length);
	else
		end_transcript(reading);
	page_add(&reading->page, reading->rendered.data, reading->rendered.length);
	buffer_truncate(&reading->rendered, 0);
	return 0;
}

static int take(void *context, const struct job *job, const struct attempt *attempt,
		enum attempt_file file, const char *bytes, size_t length)
{
	struct reading *reading = context;

	if (file == FILE_STDOUT && job->spec.driver && attempt->kind == ATTEMPT_WORK)
		return transcribe(reading, job, attempt, bytes, length);
	page_add(&reading->page, bytes, length);
	return 0;
}

static int read_logs(struct invocation *invocation, struct reading *reading, struct target target)
{
	bool errors = tool_flag(invocation->arguments, "stderr");
	struct follow follow = { .id = target.id,
				 .first_turn = target.pinned ? target.turn : 1,
				 .last_turn = target.turn,
				 .files = { [FILE_STDOUT] = !errors, [FILE_STDERR] = errors },
				 .interrupt = -1,
				 .take = take,
				 .context = reading };
	int status = follow_run(&follow, &invocation->caller);

	end_transcript(reading);
	buffer_free(&reading->rendered);
	return status;
}

static int show_logs(struct invocation *invocation)
{
	struct reading reading = { .spool = &invocation->caller.spool };
	struct target target;
	struct job job;

	if (page_open(&reading.page, invocation, PAGE_END) < 0 ||
	    scope_find(&invocation->caller, tool_text(invocation->arguments, "id"), PURPOSE_LOOK,
		       &target, &job) < 0)
		return -1;

	int status = read_logs(invocation, &reading, target);

	if (status == 0) {
		buffer_add_text(&invocation->text, "Logs of ");
		phrase_ending(&invocation->text, VOICE_TOOLS, &job, target.turn);
		buffer_add_text(&invocation->text, reading.page.size ? ":\n" : ": nothing.\n");
		status = page_show(&reading.page, invocation, NULL);
	}
	page_free(&reading.page);
	job_free(&job);
	return status;
}

static const struct parameter logs_parameters[] = {
	{ "id", PARAMETER_JOB, true, "The job's id or name; JOB.TURN for one turn only." },
	{ "stderr", PARAMETER_FLAG, false, "Its stderr and the output of its checks instead." },
	{ "offset", PARAMETER_NUMBER, false, "Read from this byte on, rather than the end." },
	{ 0 },
};

const struct tool logs_tool = {
	.name = "logs",
	.description = "See what a job has said and done so far, latest last, even while it runs. "
		       "Use it on a job that is stale or has failed; `wait` gives the answer.",
	.parameters = logs_parameters,
	.read_only = true,
	.local = true,
	.run = show_logs,
};
