#include "parent/mcp/invocation.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "parent/mcp/client.h"
#include "spool/runner_start.h"
#include "view/phrase.h"

#define PROGRESS_PERIOD (2 * SECOND)

/* Writes a line to the server, and frees it. */
static int send_line(struct invocation *invocation, struct buffer *line)
{
	buffer_add_char(line, '\n');

	int status = file_write_all(invocation->channel, line->data, line->length);

	buffer_free(line);
	return status;
}

/* Returns 0 only if the response was written to a client that had not cancelled the call. */
static int respond(struct invocation *invocation, bool failed)
{
	struct buffer line = { 0 };
	char receipt;

	invocation->responded = true;
	buffer_add_char(&line, TAG_RESPONSE);
	message_tool_result(&line, invocation->id, buffer_text(&invocation->text), failed);
	if (send_line(invocation, &line) < 0 || read(invocation->channel, &receipt, 1) != 1)
		return error_set("the client did not get the response");
	return 0;
}

void invocation_add_error(struct invocation *invocation)
{
	phrase_quote(&invocation->text, VOICE_PLAIN, error_message());
}

int invocation_report(struct invocation *invocation, struct report report, enum extent extent)
{
	if (invocation->text.length)
		buffer_add_char(&invocation->text, '\n');
	report.tools = true;
	return report_write(&invocation->text, &invocation->caller, report, extent);
}

static int take(void *context, const struct notice *notices, size_t count)
{
	struct invocation *invocation = context;
	const struct wait *wait = invocation->wait;
	struct report report = { .notices = notices,
				 .notice_count = count,
				 .timed_out = wait->result == WAIT_TIMED_OUT };

	if (invocation_report(invocation, report, EXTENT_OPEN) < 0)
		return -1;

	/* As with `run -w`, a call fails if the turn that it began fails. */
	return respond(invocation, wait->fresh && wait->exit_status != 0);
}

/* Progress has to rise with each notification, so it is the seconds spent. */
static msec tick(void *context, size_t settled, size_t total)
{
	struct invocation *invocation = context;
	msec now = clock_steady();
	struct buffer line = { 0 };

	if (now < invocation->progress_due)
		return invocation->progress_due;

	char *text = xasprintf("%zu of %zu settled", settled, total);

	buffer_add_char(&line, TAG_NOTIFICATION);
	message_progress(&line, invocation->token, (now - invocation->began_at) / SECOND, text);
	send_line(invocation, &line);
	free(text);
	return invocation->progress_due = now + PROGRESS_PERIOD;
}

int invocation_wait(struct invocation *invocation, struct wait *wait)
{
	invocation->wait = wait;
	wait->deadline = clock_earlier(wait->deadline, invocation->began_at + INVOCATION_WAIT);
	wait->interrupt = invocation->channel;
	wait->tick = invocation->token ? tick : NULL;
	wait->receiver = (struct receiver){ .take = take, .context = invocation, .together = true };

	int status = wait_run(wait, &invocation->caller);

	invocation->wait = NULL;
	if (status == 0 || invocation->responded || !wait->interrupted)
		return status;
	return invocation_report(invocation, (struct report){ .timed_out = true }, EXTENT_OPEN);
}

static int run_as_caller(struct invocation *invocation, const struct tool *tool, json_object *meta,
			 const char *owner)
{
	struct caller *caller = &invocation->caller;
	int status = caller_open(caller, owner);

	if (status == 0 && !owner)
		status = client_identify(caller, meta);
	if (status == 0 && runner_recover(&caller->spool) < 0 && !caller->spool.unwritable)
		log_error();
	if (status == 0)
		status = tool->run(invocation);
	caller_close(caller);
	return status;
}

void invocation_main(const struct tool *tool, const struct message *request, int channel,
		     const char *owner)
{
	json_object *meta = json_get(request->params, "_meta");
	json_object *token = json_get(meta, "progressToken");
	struct invocation invocation = { .arguments = json_get(request->params, "arguments"),
					 .began_at = clock_steady(),
					 .channel = channel,
					 .id = request->id,
					 .token = message_is_id(token) ? token : NULL };
	bool failed = tool_check(tool, invocation.arguments) < 0 ||
		      run_as_caller(&invocation, tool, meta, owner) < 0;

	if (failed)
		invocation_add_error(&invocation);
	if (!invocation.responded)
		respond(&invocation, failed);
	buffer_free(&invocation.text);
}
