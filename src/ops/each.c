#include "ops/each.h"

#include <string.h>

#include "base/text.h"
#include "base/textfile.h"
#include "base/units.h"
#include "ops/prepare.h"

#define MARK "{}"

int each_split(const struct buffer *input, bool zero, struct list *lines)
{
	const char *at = buffer_text(input), *end = at + input->length;

	if (!zero && memchr(at, '\0', input->length))
		return error_set(
			"the input of --each holds NUL bytes; add -0 if they separate its items, or save it as UTF-8");
	if (!zero)
		at = textfile_skip_mark(at, input->length);
	for (size_t number = 1, length; at < end; at += length + 1, number++) {
		length = strcspn(at, zero ? "" : "\n");

		size_t kept = length - (!zero && length > 0 && at[length - 1] == '\r');

		if (kept > EACH_LINE_LIMIT)
			return error_set(
				"line %zu is over the limit of %s for --each; pass a path instead",
				number, units_size(EACH_LINE_LIMIT).text);
		if (kept && lines->count == EACH_COUNT_LIMIT)
			return error_set("--each is limited to %d jobs; split the input",
					 EACH_COUNT_LIMIT);
		if (kept)
			list_add_owned(lines, xstrndup(at, kept));
	}
	return 0;
}

/*
 * Appends the text with the line in place of each {}, and returns whether it had any. A {} within
 * the line stays.
 */
static bool substitute(struct buffer *out, const char *text, size_t length, const char *line)
{
	const char *start = text, *end = text + length;

	for (const char *mark; (mark = memmem(text, (size_t)(end - text), MARK, strlen(MARK)));) {
		buffer_add(out, text, (size_t)(mark - text));
		buffer_add_text(out, line);
		text = mark + strlen(MARK);
	}
	buffer_add(out, text, (size_t)(end - text));
	return text != start;
}

static const char *fill_text(struct each *each, const char *text, const char *line, bool append)
{
	struct buffer out = { 0 };

	if (!text)
		return NULL;
	if (!substitute(&out, text, strlen(text), line) && append)
		buffer_printf(&out, " %s", line);
	text = arena_strdup(&each->arena, buffer_text(&out));
	buffer_free(&out);
	return text;
}

void each_fill(struct each *each, const struct draft *pattern, const char *line)
{
	struct job_spec *spec = &each->draft.spec;
	bool placed = false;

	each_free(each);
	each->draft = *pattern;
	for (size_t i = 0; i < spec->argv.count; i++) {
		struct buffer word = { 0 };

		placed |= substitute(&word, spec->argv.items[i], strlen(spec->argv.items[i]), line);
		list_add_owned(&each->argv, buffer_take(&word));
	}
	if (pattern->prompt) {
		placed |= substitute(&each->prompt, buffer_text(pattern->prompt),
				     pattern->prompt->length, line);
		each->draft.prompt = &each->prompt;
	}
	if (!placed && spec->agent)
		buffer_printf(&each->prompt, " %s", line);
	else if (!placed)
		list_add(&each->argv, line);
	spec->argv = list_view(&each->argv);
	spec->item = arena_strdup(&each->arena, line);
	spec->label = fill_text(each, spec->label, line, false);
	spec->key = fill_text(each, spec->key, line, true);
	if (spec->agent)
		spec->summary = request_summary(&each->prompt, &each->arena);
}

void each_free(struct each *each)
{
	list_free(&each->argv);
	buffer_free(&each->prompt);
	arena_free(&each->arena);
}
