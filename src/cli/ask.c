#include "cli/ask.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/printer.h"
#include "cli/stdout.h"
#include "ops/answer.h"
#include "ops/spool_watch.h"
#include "spool/record.h"
#include "view/question.h"

enum {
	LINE_LIMIT = 4096 /* a terminal's own */
};

struct dialogue {
	struct caller *caller;
	struct job job;
	struct notice_id id;
	int terminal;
};

bool ask_is_possible(const struct call *call)
{
	return call->format == FORMAT_TEXT && !call->caller.inside.id && !printer_agent_cli(call) &&
	       tcgetpgrp(STDERR_FILENO) == getpgrp();
}

static void say(const char *text)
{
	stdout_write(STDERR_FILENO, text, strlen(text));
}

static void prompt(const struct dialogue *dialogue)
{
	const struct question *question = job_open_question(&dialogue->job);

	say(question->tool	      ? "Allow it? [y, n, or why not] "
	    : question->options.count ? "Your answer, or its number: "
				      : "Your answer: ");
}

static void show(struct dialogue *dialogue)
{
	struct buffer text = { 0 };

	/* What was typed before the question was on the screen cannot be meant for it. */
	tcflush(dialogue->terminal, TCIFLUSH);
	view_question(&text, &dialogue->job, dialogue->id.question);
	say(text.data);
	buffer_free(&text);
	if (delivery_is_due(notice_id_delivery(&dialogue->job, dialogue->id)))
		handover_confirm(dialogue->caller, &dialogue->id, 1);
	prompt(dialogue);
}

static bool is_open(struct dialogue *dialogue)
{
	struct job job;
	bool open = record_load(&job, &dialogue->caller->spool, dialogue->id.record, RECORD_READ) ==
			    SPOOL_OK &&
		    job_open_question(&job) && job.question_count == dialogue->id.question;

	job_free(&job);
	return open;
}

enum typed {
	TYPED_NOTHING,
	TYPED_ANSWER,
	TYPED_END
};

static enum typed read_answer(struct dialogue *dialogue)
{
	char line[LINE_LIMIT + 1];
	ssize_t got = read(dialogue->terminal, line, LINE_LIMIT);
	struct short_text id = notice_id_text(&dialogue->job, dialogue->id);

	if (got <= 0)
		return got < 0 && (errno == EAGAIN || errno == EINTR) ? TYPED_NOTHING : TYPED_END;
	line[got] = '\0';
	if (answer_send(&(struct answering){ .question = id.text, .text = line },
			dialogue->caller) == 0)
		return TYPED_ANSWER;
	log_error();
	prompt(dialogue);
	return TYPED_NOTHING;
}

static int converse(struct dialogue *dialogue, struct spool_watch *watch)
{
	enum typed typed;

	show(dialogue);
	while ((typed = read_answer(dialogue)) == TYPED_NOTHING) {
		if (!is_open(dialogue)) {
			say("\n");
			log_say("that question no longer waits for you");
			return 0;
		}
		if (spool_watch_sleep(watch, NEVER) < 0)
			return -1;
	}
	if (typed == TYPED_END)
		say("\n");
	return typed == TYPED_END;
}

int ask_person(struct call *call, job_id id, int interrupt)
{
	struct dialogue dialogue = { .caller = &call->caller };
	struct spool_watch watch;
	int status = spool_watch_open(&watch, &call->caller, JOURNAL_END);

	/* stdin may have been the prompt. */
	dialogue.terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	watch.also = dialogue.terminal;
	watch.interrupt = interrupt;
	if (status == 0 && dialogue.terminal < 0)
		status = 1;
	if (status == 0 && record_load(&dialogue.job, &call->caller.spool, id, RECORD_READ) < 0)
		status = -1;
	if (status == 0 && job_open_question(&dialogue.job)) {
		dialogue.id = notice_id_of_question(&dialogue.job);
		status = converse(&dialogue, &watch);
	}
	file_close(&dialogue.terminal);
	job_free(&dialogue.job);
	spool_watch_close(&watch);
	return status;
}
