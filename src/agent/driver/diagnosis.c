#include "agent/driver/diagnosis.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "agent/driver/engine.h"
#include "base/text.h"

enum {
	LINE_LIMIT = 2000,
	STDERR_LINES = 60
};

/* Three digits are a status only where the words before them say so, or at the very start. */
#define STATUS(digits)                                                                             \
	"(^|status( ?_?code)?|http(/[0-9.]+)?|error( code)?|\"code)[\":= ]*(" digits               \
	")([^[:alnum:]._-]|\\.?$|\\. )"

/* The first match decides. Words come before statuses: a spent quota is also sent as 429. */
static const struct fault_pattern {
	enum fault fault;
	const char *pattern;
} fault_patterns[] = {
	{ FAULT_TOO_LONG,
	  "(prompt|input|request) (is )?too (long|large)|context.?length.?exceeded|"
	  "maximum context length|exceeds? the (model's )?context|context.?overflow|"
	  "input token count.*exceeds" },
	{ FAULT_QUOTA, "insufficient.(quota|credit|balance|funds)|credit balance|billing.error|"
		       "exceeded your current quota|usage limit|daily quota|out of credits" },
	{ FAULT_RATE_LIMIT, STATUS("429") },
	{ FAULT_KEY, STATUS("401|403") },
	{ FAULT_QUOTA, STATUS("402") },
	{ FAULT_MODEL, STATUS("404") },
	{ FAULT_NETWORK, STATUS("408") },
	{ FAULT_TOO_LONG, STATUS("413") },
	{ FAULT_OVERLOAD, STATUS("5[0-9][0-9]") },
	{ FAULT_MODEL, "model.?not.?found|(unknown|invalid|unsupported|no such) model|"
		       "model [^ ]+ (is |was )?(not found|does not exist|not supported)" },
	{ FAULT_SESSION, "(session|conversation)( [^ ]+)? not found|"
			 "no (previous )?(session|conversation)s? found|invalid session" },
	{ FAULT_RATE_LIMIT, "rate.?limit|too many requests|resource.exhausted" },
	{ FAULT_KEY,
	  "(invalid|incorrect|missing|no) (x-)?api.?key|api.?key.*(not valid|invalid|missing)|"
	  "unauthori[sz]ed|unauthenticated|authenticat(e|ion)|not logged in" },
	{ FAULT_OVERLOAD, "overloaded|internal server error|service unavailable|bad gateway|"
			  "high demand|at capacity" },
	{ FAULT_NETWORK,
	  "ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR|fetch failed|network error|"
	  "connection (error|reset|refused|dropped|closed|failed)|(unable to|cannot) connect|"
	  "socket (hang|connection)|stream disconnected|error sending request|timed out" },
};

void diagnosis_add_line(struct buffer *out, const char *text, size_t length)
{
	size_t kept = text_cut(text, length, LINE_LIMIT);

	text_add_clean(out, text, kept, false);
	if (kept < length)
		buffer_add_text(out, "...");
}

struct diagnosis {
	const struct driver *driver;
	const struct symptoms *symptoms;
	regex_t patterns[COUNT_OF(fault_patterns)];
	enum fault fault;
	struct buffer hint;
};

static void act_fault(void *context, const struct argument *argument, json_object *subject)
{
	struct diagnosis *diagnosis = context;

	(void)subject;
	if (!diagnosis->fault)
		diagnosis->fault = argument->word;
}

static void act_hint(void *context, const struct argument *argument, json_object *subject)
{
	struct diagnosis *diagnosis = context;

	if (!diagnosis->hint.length)
		template_expand(argument->value, subject, &diagnosis->hint);
}

static const struct verb verbs[] = {
	{ "fault", act_fault, OPERAND_WORD, { fault_names, FAULT_COUNT } },
	{ "hint", act_hint, OPERAND_TEXT, { 0 } },
};

static const char *const variables[] = { "error", "exit", "started" };

const struct grammar diagnosis_grammar = { verbs,
					   COUNT_OF(verbs),
					   { variables, COUNT_OF(variables) } };

static enum fault classify(struct diagnosis *diagnosis, const char *line, int status)
{
	json_object *subject = json_new_object();
	char *text = status ? xasprintf("%d %s", status, line) : xstrdup(line);

	json_set_text(subject, "error", line);
	json_set_count(subject, "exit", diagnosis->symptoms->exit_code);
	json_set_bool(subject, "started", diagnosis->symptoms->started);
	rule_run(diagnosis->driver->faults, subject, diagnosis);
	for (size_t i = 0; i < COUNT_OF(fault_patterns) && !diagnosis->fault; i++)
		if (regexec(&diagnosis->patterns[i], text, 0, NULL, 0) == 0)
			diagnosis->fault = fault_patterns[i].fault;
	json_object_put(subject);
	free(text);
	return diagnosis->fault;
}

/* Picks the last line that has a class; failing that, the last with "error" in it, or the last. */
static void read_stderr(struct diagnosis *diagnosis, const char *tail, struct buffer *message)
{
	struct list lines = { 0 };
	struct buffer line = { 0 }, best = { 0 };

	list_split(&lines, tail, "\n");
	for (size_t i = 0; i < lines.count && i < STDERR_LINES && !diagnosis->fault; i++) {
		const char *raw = lines.items[lines.count - 1 - i];

		buffer_free(&line);
		diagnosis_add_line(&line, raw, strlen(raw));

		/* Skip stack frames: a function's name could match a pattern by chance. */
		if (!line.length || text_after(line.data, "at "))
			continue;
		if (classify(diagnosis, line.data, 0) || !best.length ||
		    (strcasestr(line.data, "error") && !strcasestr(best.data, "error"))) {
			buffer_free(&best);
			buffer_add_text(&best, line.data);
		}
	}
	buffer_add_text(message, buffer_text(&best));
	buffer_free(&best);
	buffer_free(&line);
	list_free(&lines);
}

enum fault diagnosis_find(const struct driver *driver, const struct symptoms *symptoms,
			  struct buffer *message)
{
	struct diagnosis diagnosis = { .driver = driver, .symptoms = symptoms };

	for (size_t i = 0; i < COUNT_OF(fault_patterns); i++)
		if (regcomp(&diagnosis.patterns[i], fault_patterns[i].pattern,
			    REG_EXTENDED | REG_ICASE | REG_NOSUB))
			memory_check(NULL);
	if (symptoms->error || symptoms->status)
		classify(&diagnosis, symptoms->error ? symptoms->error : "", symptoms->status);
	if (symptoms->error)
		buffer_add_text(message, symptoms->error);
	else if (symptoms->stderr_tail)
		read_stderr(&diagnosis, symptoms->stderr_tail, message);
	if (!diagnosis.fault && !message->length)
		classify(&diagnosis, "", 0);
	if (diagnosis.hint.length) {
		buffer_add_text(message, message->length ? "; " : "");
		diagnosis_add_line(message, diagnosis.hint.data, diagnosis.hint.length);
	}
	buffer_free(&diagnosis.hint);
	for (size_t i = 0; i < COUNT_OF(fault_patterns); i++)
		regfree(&diagnosis.patterns[i]);
	return diagnosis.fault ? diagnosis.fault : FAULT_OTHER;
}
