#include "parent/hook/reply.h"

#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "delivery/inbox.h"
#include "delivery/report.h"
#include "parent/presence.h"
#include "spool/journal.h"
#include "spool/owner.h"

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

/*
 * Tries a harmless write to the spool. If a delivery could not be recorded, the notice would come
 * again at every Stop, and the turn would never end.
 */
static int check_writable(struct caller *caller)
{
	struct spool_path slug = owner_slug(caller->owner);

	return journal_announce(&caller->spool,
				(struct journal_entry){ .kind = JOURNAL_OWNER, .slug = slug.text });
}

/* A reply while it is being put together. */
struct draft {
	struct hook_reply *reply;
	struct buffer text;
	struct room room; /* what the history has left for the report */
};

static int add_report(struct draft *draft, const struct notice *notices, size_t count)
{
	struct caller *caller = draft->reply->caller;
	job_id newest = draft->reply->ending ? presence_needs_warning(caller) : 0;
	struct report report = { .notices = notices,
				 .notice_count = count,
				 .room = draft->room,
				 .tools = true,
				 .unasked = true,
				 .ending = newest != 0 };

	if (!count && !newest)
		return 0;
	if (check_writable(caller) < 0 || presence_mark_woken(caller, draft->reply->woken) < 0 ||
	    (newest && presence_mark_warned(caller, newest) < 0))
		return -1;
	return report_write(&draft->text, caller, report, EXTENT_OPEN);
}

static int take(void *context, const struct notice *notices, size_t count)
{
	struct draft *draft = context;

	if (add_report(draft, notices, count) < 0)
		return -1;
	return draft->text.length ? write_out(draft->reply, &draft->text) : 0;
}

int hook_reply_send(struct hook_reply *reply)
{
	struct draft draft = { .reply = reply };
	struct room half = { .bytes = reply->room.bytes / 2 };
	int status = reply->history ? report_history(&draft.text, reply->caller, half) : 0;

	if (draft.text.length)
		buffer_add_char(&draft.text, '\n');
	draft.room = room_after(reply->room, &draft.text);
	if (status == 0)
		status = inbox_take(reply->caller, &(struct receiver){ .take = take,
								       .context = &draft,
								       .together = true,
								       .room = draft.room });
	buffer_free(&draft.text);
	return status;
}

int hook_reply_refuse(const char *reason)
{
	struct buffer text = { 0 };

	buffer_add_text(&text, reason);

	int status = write_out(&(struct hook_reply){ .kind = REPLY_BLOCK }, &text);

	buffer_free(&text);
	return status;
}
