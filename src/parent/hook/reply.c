#include "parent/hook/reply.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "delivery/inbox.h"
#include "delivery/report.h"
#include "spool/journal.h"
#include "spool/owner.h"

static int add_history(struct buffer *text, struct session *session)
{
	struct arena arena = { 0 };
	struct summary *summaries;
	size_t count;
	int status = listing_history(session, &summaries, &count, &arena);

	if (status == 0 && count) {
		view_markdown_history(text, summaries, count, clock_wall());
		buffer_add_char(text, '\n');
	}
	free(summaries);
	arena_free(&arena);
	return status;
}

static void wrap(struct buffer *text, const struct hookreply *reply)
{
	json_object *answer = json_new_object(), *body = json_new_bytes(text->data, text->length);

	if (reply->manner == MANNER_BLOCK) {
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

static int write_out(struct hookreply *reply, struct buffer *text)
{
	int fd = reply->manner == MANNER_WAKE ? STDERR_FILENO : STDOUT_FILENO;

	if (reply->manner != MANNER_WAKE)
		wrap(text, reply);
	if (reply->has_left && reply->has_left(reply->context))
		return error_set("the session has ended");
	if (file_write_all(fd, text->data, text->length) < 0)
		return error_system("cannot write to the session");
	reply->told = true;
	return 0;
}

/* A notice whose delivery cannot be recorded would come at every stop, and the turn never end. */
static int check_writable(struct session *session)
{
	struct place slug = owner_slug(session->owner);

	return journal_announce(&session->spool,
				(struct news){ .kind = NEWS_OWNER, .slug = slug.text });
}

static int take(void *context, const struct notice *notices, size_t count)
{
	struct hookreply *reply = context;
	struct report report = { .notices = notices, .notice_count = count, .tools = true };
	struct buffer text = { 0 };
	int status = reply->history ? add_history(&text, reply->session) : 0;

	if (status == 0 && count && (status = check_writable(reply->session)) == 0)
		status = briefing_write(&text, reply->session, report, EXTENT_OPEN);
	if (status == 0 && text.length)
		status = write_out(reply, &text);
	buffer_free(&text);
	return status;
}

int hookreply_send(struct hookreply *reply)
{
	struct receiver receiver = { .take = take, .context = reply, .together = true };

	return inbox_collect(reply->session, &receiver);
}
