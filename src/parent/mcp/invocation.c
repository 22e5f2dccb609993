#include "parent/mcp/invocation.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "spool/runner_start.h"
#include "view/json.h"
#include "view/phrase.h"

#define PROGRESS_PERIOD (2 * SECOND)
#define CUT_MARK "\n(cut to fit)\n"

enum {
	NOTES_LISTED = 20
};

/* Writes a line to the server, and frees it. */
static int send_line(struct invocation *invocation, struct buffer *line)
{
	buffer_add_char(line, '\n');

	int status = file_write_all(invocation->channel, line->data, line->length);

	buffer_free(line);
	return status;
}

/* Cuts an answer that is not a report, such as an error that quotes a long argument. */
static void cut_to_fit(struct buffer *text, struct room room)
{
	size_t budget = room_budget(room) - strlen(CUT_MARK) - 2 * room_blank_cost(room);

	if (room_cost(room, text) <= room_budget(room))
		return;
	while (room_cost(room, text) > budget)
		buffer_truncate(text, text_cut(text->data, text->length, text->length * 7 / 8));
	buffer_add_text(text, CUT_MARK);
}

/* Returns 0 only if the response was written to a client that had not cancelled the call. */
static int respond(struct invocation *invocation, bool failed)
{
	struct buffer line = { 0 };
	json_object *result = message_tool_result(buffer_text(&invocation->text), failed);
	char receipt;

	invocation->responded = true;
	if (invocation->data && json_object_object_length(invocation->data))
		json_set(result, "structuredContent", json_object_get(invocation->data));
	buffer_add_char(&line, TAG_RESPONSE);
	message_result(&line, invocation->request->id, invocation->request->stateless, result);
	if (send_line(invocation, &line) < 0 || read(invocation->channel, &receipt, 1) != 1)
		return error_set("the client did not get the response");
	return 0;
}

int invocation_jobs(struct invocation *invocation, struct list *jobs)
{
	tool_texts(invocation->arguments, "ids", jobs);
	return scope_expand(&invocation->caller, jobs);
}

int invocation_find_asker(struct invocation *invocation, enum purpose purpose,
			  struct target *target, struct job *job)
{
	const char *id = tool_text(invocation->arguments, "id"), *suffix = strstr(id, ".q");
	char *name = xstrndup(id, suffix ? (size_t)(suffix - id) : strlen(id));
	int status = scope_find(&invocation->caller, name, purpose, target, job);

	free(name);
	return status;
}

void invocation_set_ids(struct invocation *invocation, const struct ids *ids)
{
	json_object *array =
		invocation->data ? json_set(invocation->data, "ids", json_new_array()) : NULL;

	for (size_t i = 0; array && i < ids->count; i++)
		json_append(array, json_new_text(text_printf(JOB_ID, ids->items[i]).text));
}

void invocation_add_notes(struct invocation *invocation, const struct list *notes)
{
	struct buffer *text = &invocation->text;

	for (size_t i = 0; i < notes->count && i < NOTES_LISTED; i++) {
		buffer_add_text(text, "Note: ");
		text_add_clean(text, notes->items[i], strlen(notes->items[i]), false);
		buffer_add_text(text, ".\n");
	}
	if (notes->count > NOTES_LISTED)
		buffer_printf(text, "And %zu more notes.\n", notes->count - NOTES_LISTED);
}

void invocation_add_error(struct invocation *invocation)
{
	phrase_quote(&invocation->text, VOICE_PLAIN, error_message());
}

void invocation_add_next_step(struct invocation *invocation)
{
	buffer_add_text(
		&invocation->text,
		report_is_woken(&invocation->caller)
			? "You will be told when there is an answer, so go on with other work or end "
			  "your turn.\n"
			: "Go on with other work; call `wait` when you need the answer.\n");
}

/* The room that a report has after the answer so far, and an empty line. */
static struct room report_room(const struct invocation *invocation)
{
	struct buffer text = { 0 };

	if (invocation->text.length)
		buffer_printf(&text, "%s\n", invocation->text.data);

	struct room room = room_after(invocation->limits.room, &text);

	buffer_free(&text);
	return room;
}

int invocation_report(struct invocation *invocation, struct report report, enum extent extent)
{
	report.tools = true;
	report.room = report_room(invocation);
	if (invocation->text.length)
		buffer_add_char(&invocation->text, '\n');
	if (invocation->data && (report.notice_count || invocation->wait)) {
		json_object *notices = json_set(invocation->data, "notices", json_new_array());

		for (size_t i = 0; i < report.notice_count; i++)
			json_append(notices, view_json_notice(&report.notices[i]));
		json_set_bool(invocation->data, "timed_out", report.timed_out);
	}
	return report_write(&invocation->text, &invocation->caller, report, extent);
}

static int take(void *context, const struct notice *notices, size_t count)
{
	struct invocation *invocation = context;
	const struct wait *wait = invocation->wait;
	struct report report = { .notices = notices,
				 .notice_count = count,
				 .timed_out = wait->result == WAIT_TIMED_OUT,
				 .left_out = wait->left_out };

	if (invocation_report(invocation, report, EXTENT_OPEN) < 0)
		return -1;

	/* As with `run -w`, a call fails if the turn that it began fails. */
	return respond(invocation, wait->fresh && wait->exit_status != 0);
}

/* Progress has to rise with each notification, so it is the seconds spent. */
static msec tick(void *context, struct wait_set *set)
{
	struct invocation *invocation = context;
	msec now = clock_steady();
	struct buffer line = { 0 };

	if (now < invocation->progress_due)
		return invocation->progress_due;

	char *text = xasprintf("%zu of %zu settled", set->settled, set->count);

	buffer_add_char(&line, TAG_NOTIFICATION);
	message_progress(&line, invocation->token, (now - invocation->began_at) / SECOND, text);
	send_line(invocation, &line);
	free(text);
	return invocation->progress_due = now + PROGRESS_PERIOD;
}

int invocation_wait(struct invocation *invocation, struct wait *wait)
{
	invocation->wait = wait;
	wait->deadline =
		clock_earlier(wait->deadline, invocation->began_at + invocation->limits.wait);
	wait->interrupt = invocation->channel;
	wait->tick = invocation->token ? tick : NULL;
	wait->receiver = (struct receiver){ .take = take,
					    .context = invocation,
					    .together = true,
					    .room = report_room(invocation),
					    .counts = invocation->data != NULL };

	int status = wait_run(wait, &invocation->caller);

	invocation->wait = NULL;
	if (status == 0 || invocation->responded || !wait->interrupted)
		return status;
	return invocation_report(invocation, (struct report){ .timed_out = true }, EXTENT_OPEN);
}

int invocation_follow(struct invocation *invocation, const struct target *targets, size_t count,
		      bool fresh)
{
	struct wait wait = {
		.targets = targets, .count = count, .fresh = fresh, .deadline = NEVER
	};

	if (!tool_flag(invocation->arguments, "background"))
		return invocation_wait(invocation, &wait);
	invocation_add_next_step(invocation);
	return 0;
}

static int run_as_caller(struct invocation *invocation, const struct tool *tool,
			 const struct client *client)
{
	struct caller *caller = &invocation->caller;
	int status = caller_open(caller, client->owner);

	if (status == 0)
		status = client_identify(client, caller, invocation->request);
	if (status == 0 && runner_recover(&caller->spool) < 0 && !caller->spool.unwritable)
		log_error();
	if (status == 0)
		status = tool->run(invocation);
	caller_close(caller);
	return status;
}

void invocation_main(const struct tool *tool, const struct message *request, int channel,
		     const struct client *client)
{
	json_object *token = json_get(request->meta, "progressToken");
	struct invocation invocation = { .arguments = json_get(request->params, "arguments"),
					 .began_at = clock_steady(),
					 .channel = channel,
					 .limits = client_limits(client, request),
					 .request = request,
					 .token = jsonrpc_is_id(token) ? token : NULL };

	if (invocation.limits.structured)
		invocation.data = json_new_object();

	bool failed = tool_check(tool, invocation.arguments) < 0 ||
		      run_as_caller(&invocation, tool, client) < 0;

	if (failed)
		invocation_add_error(&invocation);
	if (!invocation.responded) {
		cut_to_fit(&invocation.text, invocation.limits.room);
		respond(&invocation, failed || invocation.failed);
	}
	json_object_put(invocation.data);
	buffer_free(&invocation.text);
}
