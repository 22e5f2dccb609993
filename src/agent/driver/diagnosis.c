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

/* The first that fits decides. A spent quota is sent as 429 and a long prompt as 400 or 500. */
static const struct sign {
	enum fault fault;
	const char *pattern;
} signs[] = {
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

struct examination {
	const struct driver *driver;
	const struct symptoms *symptoms;
	regex_t patterns[COUNT_OF(signs)];
	enum fault fault;
	struct buffer hint;
};

static void act_fault(void *context, const struct argument *argument, json_object *subject)
{
	struct examination *examination = context;

	(void)subject;
	if (!examination->fault)
		examination->fault = argument->word;
}

static void act_hint(void *context, const struct argument *argument, json_object *subject)
{
	struct examination *examination = context;

	if (!examination->hint.length)
		template_expand(argument->value, subject, &examination->hint);
}

static const struct verb verbs[] = {
	{ "fault", act_fault, OPERAND_WORD, { fault_names, FAULT_COUNT } },
	{ "hint", act_hint, OPERAND_TEXT, { 0 } },
};

static const char *const variables[] = { "error", "exit", "started" };

const struct grammar diagnosis_grammar = { verbs,
					   COUNT_OF(verbs),
					   { variables, COUNT_OF(variables) } };

static enum fault classify(struct examination *examination, const char *line, int status)
{
	json_object *subject = json_new_object();
	char *text = status ? xasprintf("%d %s", status, line) : xstrdup(line);

	json_set_text(subject, "error", line);
	json_set_count(subject, "exit", examination->symptoms->exit_code);
	json_set_bool(subject, "started", examination->symptoms->started);
	rule_run(examination->driver->faults, subject, examination);
	for (size_t i = 0; i < COUNT_OF(signs) && !examination->fault; i++)
		if (regexec(&examination->patterns[i], text, 0, NULL, 0) == 0)
			examination->fault = signs[i].fault;
	json_object_put(subject);
	free(text);
	return examination->fault;
}

/* The last line that has a class, else the last that speaks of an error, else the last. */
static void read_stderr(struct examination *examination, const char *tail, struct buffer *message)
{
	struct list lines = { 0 };
	struct buffer line = { 0 }, best = { 0 };

	list_split(&lines, tail, "\n");
	for (size_t i = 0; i < lines.count && i < STDERR_LINES && !examination->fault; i++) {
		const char *raw = lines.items[lines.count - 1 - i];

		buffer_free(&line);
		diagnosis_add_line(&line, raw, strlen(raw));

		/* A frame of a stack trace names functions, whatever went wrong in them. */
		if (!line.length || text_after(line.data, "at "))
			continue;
		if (classify(examination, line.data, 0) || !best.length ||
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
	struct examination examination = { .driver = driver, .symptoms = symptoms };

	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (regcomp(&examination.patterns[i], signs[i].pattern,
			    REG_EXTENDED | REG_ICASE | REG_NOSUB))
			memory_check(NULL);
	if (symptoms->error || symptoms->status)
		classify(&examination, symptoms->error ? symptoms->error : "", symptoms->status);
	if (symptoms->error)
		buffer_add_text(message, symptoms->error);
	else if (symptoms->stderr_tail)
		read_stderr(&examination, symptoms->stderr_tail, message);
	if (!examination.fault && !message->length)
		classify(&examination, "", 0);
	if (examination.hint.length) {
		buffer_add_text(message, message->length ? "; " : "");
		diagnosis_add_line(message, examination.hint.data, examination.hint.length);
	}
	buffer_free(&examination.hint);
	for (size_t i = 0; i < COUNT_OF(signs); i++)
		regfree(&examination.patterns[i]);
	return examination.fault ? examination.fault : FAULT_OTHER;
}
