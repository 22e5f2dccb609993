#include "parent/hook/reply.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "delivery/inbox.h"
#include "delivery/report.h"
#include "spool/journal.h"
#include "spool/owner.h"

static int add_history(struct buffer *text, struct caller *caller)
{
	struct arena arena = { 0 };
	struct summary *summaries;
	size_t count;
	int status = listing_history(caller, &summaries, &count, &arena);

	if (status == 0 && count) {
		view_markdown_history(text, summaries, count, clock_wall());
		buffer_add_char(text, '\n');
	}
	free(summaries);
	arena_free(&arena);
	return status;
}

static void wrap(struct buffer *text, const struct hook_reply *reply)
{
	json_object *answer = json_new_object(), *body = json_new_bytes(text->data, text->length);

	if (reply->kind == REPLY_BLOCK) {
		json_set_text(answer, "decision", "block");
		json_set(answer, "reason", body);
	} else {
		json_object *specific = json_set(answer, "hookSpecificOutput", json_new_object());

		json_set_text(specific, "hookEventName", reply->event);
		json_set(specific, "additionalContext", body);
	}
	buffer_truncate(text, 0);
	json_print_line(text, answer);
}

static int write_out(struct hook_reply *reply, struct buffer *text)
{
	int fd = reply->kind == REPLY_WAKE ? STDERR_FILENO : STDOUT_FILENO;

	if (reply->kind != REPLY_WAKE)
		wrap(text, reply);
	if (reply->has_left && reply->has_left(reply->context))
		return error_set("the session has ended");
	if (file_write_all(fd, text->data, text->length) < 0)
		return error_system("cannot write to the session");
	reply->told = true;
	return 0;
}

/* A notice whose delivery cannot be recorded would come at every stop, and the turn never end. */
static int check_writable(struct caller *caller)
{
	struct spool_path slug = owner_slug(caller->owner);

	return journal_announce(&caller->spool,
				(struct journal_entry){ .kind = JOURNAL_OWNER, .slug = slug.text });
}

static int take(void *context, const struct notice *notices, size_t count)
{
	struct hook_reply *reply = context;
	struct report report = { .notices = notices, .notice_count = count, .tools = true };
	struct buffer text = { 0 };
	int status = reply->history ? add_history(&text, reply->caller) : 0;

	if (status == 0 && count && (status = check_writable(reply->caller)) == 0)
		status = report_write(&text, reply->caller, report, EXTENT_OPEN);
	if (status == 0 && text.length)
		status = write_out(reply, &text);
	buffer_free(&text);
	return status;
}

int hook_reply_send(struct hook_reply *reply)
{
	struct receiver receiver = { .take = take, .context = reply, .together = true };

	return inbox_take(reply->caller, &receiver);
}
