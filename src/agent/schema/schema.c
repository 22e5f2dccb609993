#include "agent/schema/schema.h"

#include <stdlib.h>
#include <string.h>

#include "agent/schema/answer.h"
#include "agent/schema/compile.h"
#include "base/error.h"
#include "base/json_strict.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/textfile.h"

/* A check is limited in steps, not in time, so that every machine gives the same result. */
enum {
	BUDGET_BASE = 20 * 1000 * 1000,
	BUDGET_PER_BYTE = 8
};

struct schema {
	json_object *json;
	struct constraints constraints;
	char *text;
};

struct finding {
	enum structured status;
	struct span span;
	json_object *value;
	struct buffer error;
};

static int read_json(const char *text, size_t length, json_object **json)
{
	const char *start = textfile_skip_mark(text, length);
	struct buffer valid = { 0 };

	if (length > SCHEMA_SIZE_LIMIT)
		return error_set("the schema is over the limit of %d KiB; make it smaller",
				 SCHEMA_SIZE_LIMIT / 1024);
	text_add_utf8(&valid, text, length);

	bool utf8 = valid.length == length && !memchr(text, '\0', length);

	buffer_free(&valid);
	if (!utf8)
		return error_set("the schema is not UTF-8 text; save it as UTF-8");
	if (json_strict_parse(start, length - (size_t)(start - text), json) < 0)
		return error_set("%s; write the schema as plain JSON", error_message());
	return 0;
}

struct schema *schema_parse(const char *text, size_t length)
{
	struct schema *schema = xcalloc(1, sizeof(*schema));
	struct buffer line = { 0 };

	if (read_json(text, length, &schema->json) < 0 ||
	    compile_schema(schema->json, &schema->constraints) < 0) {
		schema_free(schema);
		return NULL;
	}
	json_print(&line, schema->json);
	schema->text = buffer_take(&line);
	return schema;
}

void schema_free(struct schema *schema)
{
	if (!schema)
		return;
	compile_free(&schema->constraints);
	json_object_put(schema->json);
	free(schema->text);
	free(schema);
}

const char *schema_text(const struct schema *schema)
{
	return schema->text;
}

static void finding_free(struct finding *finding)
{
	json_object_put(finding->value);
	buffer_free(&finding->error);
}

static struct finding judge(const struct schema *schema, struct span span, int64_t *budget)
{
	struct finding finding = { .status = STRUCTURED_MISSING, .span = span };

	if (json_strict_parse(span.start, span.length, &finding.value) < 0)
		buffer_add_text(&finding.error, error_message());
	else if (constraint_check(schema->constraints.items[0], finding.value, budget,
				  &finding.error))
		finding.status = STRUCTURED_VALID;
	else
		finding.status = STRUCTURED_INVALID;
	return finding;
}

/*
 * A model sets its answer apart from its prose, and gives it after its drafts. Otherwise the
 * longest is the best guess, since "[1]" is JSON too.
 */
static bool is_better(const struct finding *later, const struct finding *earlier)
{
	bool valid = later->status == STRUCTURED_VALID;

	if (later->span.cut_off && (!earlier->span.apart || later->span.apart))
		return true;
	if (later->span.apart != earlier->span.apart)
		return later->span.apart;
	if (valid != (earlier->status == STRUCTURED_VALID))
		return valid;
	return (valid && later->span.apart) || later->span.length >= earlier->span.length;
}

static struct finding search(const struct schema *schema, const char *answer, size_t length,
			     int64_t *budget)
{
	struct finding best = { .status = STRUCTURED_MISSING };
	struct span *spans;
	size_t count;

	if (answer_find_spans(answer, length, &spans, &count) < 0) {
		buffer_add_text(&best.error, error_message());
		count = 0;
	}
	for (size_t i = 0; i < count; i++) {
		struct finding finding = judge(schema, spans[i], budget);

		if (i == 0 || is_better(&finding, &best)) {
			finding_free(&best);
			best = finding;
		} else {
			finding_free(&finding);
		}
	}
	free(spans);
	return best;
}

enum structured schema_check(const struct schema *schema, const char *answer, size_t length,
			     struct buffer *data, struct buffer *error)
{
	if (length > SCHEMA_ANSWER_LIMIT) {
		buffer_printf(error, "the answer is over the limit of %d MiB; give a shorter one",
			      SCHEMA_ANSWER_LIMIT / (1024 * 1024));
		return STRUCTURED_MISSING;
	}

	const char *text = length ? answer : "", *start = textfile_skip_mark(text, length);
	struct span whole = { .start = start, .length = length - (size_t)(start - text) };
	int64_t budget = BUDGET_BASE + BUDGET_PER_BYTE * (int64_t)length;
	struct finding best = judge(schema, whole, &budget);

	if (best.status == STRUCTURED_MISSING) {
		finding_free(&best);
		best = search(schema, whole.start, whole.length, &budget);
	}
	if (best.status == STRUCTURED_MISSING) {
		buffer_printf(error, "the answer holds no JSON value%s",
			      best.error.length ? ": " : "");
		buffer_add_text(&best.error, "; reply with one JSON value and nothing else");
	} else {
		json_print(data, best.value);
	}
	text_add_clean(error, buffer_text(&best.error), best.error.length, false);
	finding_free(&best);
	return best.status;
}
