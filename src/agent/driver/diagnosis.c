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
	"(^|status( ?_?code)?|http(/[0-9.]+)?|error( code)?|retr(y|ies):|\"code)[\":=( ]*(" digits \
	")([^[:alnum:]._-]|\\.?$|\\. )"

/*
 * The first match decides. Words that leave no doubt come before statuses, since a spent quota is
 * also sent as 429 or 400, and a filter's refusal as 403. Vaguer words come after them.
 */
static const struct fault_pattern {
	enum fault fault;
	const char *pattern;
} fault_patterns[] = {
	{ FAULT_TOO_LONG,
	  "(prompt|input|request).(is )?too.(long|large)|context.?(length|window).?exceed|"
	  "maximum (context|prompt|allowed input) length|context.?overflow|input token count.*exceeds|"
	  "(exceeds?|longer than|greater than) the (model's |available )?context|"
	  "prompt (exceeds max|token count.*exceeds)|reduce the length of the messages" },
	{ FAULT_REFUSED,
	  "content.?(filter|policy|management policy)|usage polic(y|ies)|(cyber|bio).?policy|"
	  "flagged (for|as)|response was blocked|prohibited.content|model refused|\"refusal\"|"
	  "(stopped with|finish.reason): (sensitive|safety|recitation|refusal|blocklist|spii)" },
	{ FAULT_QUOTA, "per.?day|daily (quota|limit)" },
	{ FAULT_RATE_LIMIT, "per.?min(ute)?([^a-z]|$)|not your usage limit" },
	{ FAULT_QUOTA,
	  "insufficient.(quota|credit|balance|funds)|credit balance|billing.(error|hard.limit)|"
	  "exceeded your current quota|quota.(exceeded|exhausted|will reset)|exhausted your capacity|"
	  "usage.?limit|usage.not.included|out of (extra usage|usage|credits|budget)|free limit|"
	  "spend(ing)?.(cap|limit)|credits.(are.)?(required|exhausted|depleted)|payment required|"
	  "(monthly|today's) .*allowance|(monthly|weekly) limit" },
	{ FAULT_RATE_LIMIT, STATUS("429") },
	{ FAULT_KEY, STATUS("401|403") },
	{ FAULT_QUOTA, STATUS("402") },
	{ FAULT_MODEL, STATUS("404") },
	{ FAULT_NETWORK, STATUS("408") },
	{ FAULT_TOO_LONG, STATUS("413") },
	{ FAULT_OVERLOAD, STATUS("5[0-9][0-9]") },
	{ FAULT_MODEL,
	  "model.?not.?(found|supported)|(unknown|invalid|unsupported|no such) model|not a valid model|"
	  "model ([^ ]+ )?(is |was )?(not found|does not exist|not supported|not available)|"
	  "model identifier is invalid" },
	{ FAULT_SESSION, "(session|conversation)( [^ ]+)? not found|"
			 "no (previous )?(session|conversation)s? found|invalid session" },
	{ FAULT_RATE_LIMIT, "rate.?limit|too.many.requests|resource.?exhausted|throttl|slow.down|"
			    "rate increased too quickly|requested [0-9]+m?s (retry delay|wait)" },
	{ FAULT_TOO_LONG, "too many tokens|token limit exceeded|exceeded model token limit|"
			  "range of input length|decoded body exceeds|configured context size" },
	{ FAULT_KEY,
	  "(invalid|incorrect|missing|no) (x-)?api.?key|api.?key.*(not valid|invalid|missing|expired)|"
	  "unauthori[sz]ed|unauthenticated|authenticat(e|ion)|not logged in|(sign|log) ?in again|"
	  "run /login|invalid.grant|refresh.token|token refresh failed|token.*(expired|revoked)|"
	  "could not load.*credentials|credential.error" },
	{ FAULT_OVERLOAD, "overloaded|internal server error|bad gateway|high demand|at capacity|"
			  "(service|temporarily|capacity).(is )?unavailable|server had an error|"
			  "server.busy|currently busy|database is locked|SQLITE_BUSY" },
	{ FAULT_NETWORK,
	  "ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR|fetch failed|network.error|"
	  "connection.(error|reset|refused|dropped|closed|failed|lost)|(unable to|cannot) connect|"
	  "socket.(hang|connection|closed|error)|other side closed|error sending request|timed out|"
	  "stream (disconnected|ended|failed|was interrupted)|upstream.connect|getaddrinfo|"
	  "(idle|request|headers|body) timeout|(^|: )terminated" },
	{ FAULT_OVERLOAD,
	  "server.error|\"api_error\"|provider returned (an )?error|upstream.(error|request)|"
	  "(retry|try) your request|(stopped with|finish.reason): (error|malformed)" },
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
	struct buffer error, hint; /* that the rules gave */
};

static void act_fault(void *context, const struct argument *argument, json_object *subject)
{
	struct diagnosis *diagnosis = context;

	(void)subject;
	if (!diagnosis->fault)
		diagnosis->fault = argument->word;
}

static void act_error(void *context, const struct argument *argument, json_object *subject)
{
	struct diagnosis *diagnosis = context;

	if (!diagnosis->error.length)
		template_expand(argument->value, subject, &diagnosis->error);
}

static void act_hint(void *context, const struct argument *argument, json_object *subject)
{
	struct diagnosis *diagnosis = context;

	if (!diagnosis->hint.length)
		template_expand(argument->value, subject, &diagnosis->hint);
}

static const struct verb verbs[] = {
	{ "fault", act_fault, OPERAND_WORD, { fault_names, FAULT_COUNT } },
	{ "error", act_error, OPERAND_TEXT, { 0 } },
	{ "hint", act_hint, OPERAND_TEXT, { 0 } },
};

static const char *const variables[] = { "error",   "details",	  "status",   "exit",
					 "started", "unanswered", "truncated" };

const struct grammar diagnosis_grammar = { verbs,
					   COUNT_OF(verbs),
					   { variables, COUNT_OF(variables) } };

static enum fault classify(struct diagnosis *diagnosis, const char *line, int status)
{
	const struct symptoms *symptoms = diagnosis->symptoms;
	json_object *subject = json_new_object();
	struct buffer text = { 0 };

	json_set_text(subject, "error", line);
	json_set_list(subject, "details", symptoms->details);
	json_set_count(subject, "status", status);
	json_set_count(subject, "exit", symptoms->exit_code);
	json_set_bool(subject, "started", symptoms->started);
	json_set_bool(subject, "unanswered", symptoms->unanswered);
	json_set_bool(subject, "truncated", symptoms->truncated);
	rule_run(diagnosis->driver->faults, subject, diagnosis);

	if (status)
		buffer_printf(&text, "%d ", status);
	buffer_add_text(&text, line);
	for (size_t i = 0; i < symptoms->details.count; i++)
		buffer_printf(&text, " %s", symptoms->details.items[i]);
	for (size_t i = 0; i < COUNT_OF(fault_patterns) && !diagnosis->fault; i++)
		if (regexec(&diagnosis->patterns[i], buffer_text(&text), 0, NULL, 0) == 0)
			diagnosis->fault = fault_patterns[i].fault;
	json_object_put(subject);
	buffer_free(&text);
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
	size_t start = message->length;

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
	if (diagnosis.error.length) {
		buffer_truncate(message, start);
		diagnosis_add_line(message, diagnosis.error.data, diagnosis.error.length);
	}
	if (diagnosis.hint.length) {
		buffer_add_text(message, message->length ? "; " : "");
		diagnosis_add_line(message, diagnosis.hint.data, diagnosis.hint.length);
	}
	buffer_free(&diagnosis.error);
	buffer_free(&diagnosis.hint);
	for (size_t i = 0; i < COUNT_OF(fault_patterns); i++)
		regfree(&diagnosis.patterns[i]);
	return diagnosis.fault ? diagnosis.fault : FAULT_OTHER;
}
