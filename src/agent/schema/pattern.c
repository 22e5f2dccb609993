#include "agent/schema/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8

#include <ctype.h>
#include <pcre2.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"

/* PCRE2's \s is ASCII only, and its dot takes three of ECMA-262's four line ends. */
#define SPACES "\\t-\\r \\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000\\ufeff"
#define NOT_SPACES                                                                                 \
	"\\x00-\\x08\\x0e-\\x1f!-\\x9f\\xa1-\\u167f\\u1681-\\u1fff\\u200b-\\u2027\\u202a-\\u202e"  \
	"\\u2030-\\u205e\\u2060-\\u2fff\\u3001-\\ufefe\\uff00-\\u{10ffff}"
#define DOT "[^\\n\\r\\u2028\\u2029]"

enum {
	MATCH_LIMIT = 50 * 1000 * 1000,
	HEAP_LIMIT_KIB = 64 * 1024
};

struct pattern {
	pcre2_code *code;
};

struct spending {
	int64_t budget;
	size_t position;
};

static int translate_escape(struct buffer *out, char letter, bool in_class)
{
	if (letter == 's' || letter == 'S')
		buffer_printf(out, in_class ? "%s" : "[%s]", letter == 's' ? SPACES : NOT_SPACES);
	else if (letter == 'v')
		buffer_add_text(out, "\\x0b");
	else if (!isalpha((unsigned char)letter) || strchr("bBcdDfknpPrtuwWx", letter))
		buffer_printf(out, "\\%c", letter);
	else
		return error_set(
			"\\%c is not part of ECMA-262; write the pattern as for JavaScript",
			letter);
	return 0;
}

static bool starts_set(const char *at, const char *end)
{
	return end - at >= 2 && at[0] == '\\' && at[1] && strchr("dDsSwW", at[1]);
}

/* A hyphen beside a set, as in [\w-.], is plain in JavaScript and a bad range in PCRE2. */
static int translate(struct buffer *out, const char *text, size_t length)
{
	const char *end = text + length, *after_set = NULL;
	bool in_class = false;

	for (const char *at = text; at < end; at++) {
		bool plain_hyphen = *at == '-' && (at == after_set || starts_set(at + 1, end));

		if (starts_set(at, end))
			after_set = at + 2;
		if (*at == '\\' && at + 1 < end) {
			if (translate_escape(out, *++at, in_class) < 0)
				return -1;
		} else if (*at == '.' && !in_class) {
			buffer_add_text(out, DOT);
		} else if (in_class && (*at == '[' || plain_hyphen)) {
			buffer_printf(out, "\\%c", *at);
		} else {
			in_class = *at == '[' || (in_class && *at != ']');
			buffer_add_char(out, *at);
		}
	}
	return 0;
}

static pcre2_code *compile(const struct buffer *source)
{
	pcre2_compile_context *context = memory_check(pcre2_compile_context_create(NULL));
	PCRE2_UCHAR cause[128];
	PCRE2_SIZE offset;
	int number;

	pcre2_set_compile_extra_options(context, PCRE2_EXTRA_ALT_BSUX);

	pcre2_code *code =
		pcre2_compile((PCRE2_SPTR)buffer_text(source), source->length,
			      PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS |
				      PCRE2_MATCH_UNSET_BACKREF | PCRE2_AUTO_CALLOUT,
			      &number, &offset, context);

	pcre2_compile_context_free(context);
	if (!code) {
		pcre2_get_error_message(number, cause, sizeof(cause));
		error_set("%s; correct the regular expression", (const char *)cause);
	}
	return code;
}

struct pattern *pattern_compile(const char *text, size_t length)
{
	struct buffer source = { 0 };
	pcre2_code *code = translate(&source, text, length) < 0 ? NULL : compile(&source);
	struct pattern *pattern = code ? xcalloc(1, sizeof(*pattern)) : NULL;

	if (pattern)
		pattern->code = code;
	buffer_free(&source);
	return pattern;
}

void pattern_free(struct pattern *pattern)
{
	if (pattern)
		pcre2_code_free(pattern->code);
	free(pattern);
}

/* PCRE2's own limit starts afresh at each position in each text, so it bounds no total. */
static int charge(pcre2_callout_block *block, void *context)
{
	struct spending *spending = context;

	spending->budget--;
	if (block->current_position > spending->position)
		spending->budget -= (int64_t)(block->current_position - spending->position);
	spending->position = block->current_position;
	return spending->budget < 0 ? PCRE2_ERROR_CALLOUT : 0;
}

int pattern_search(const struct pattern *pattern, const char *text, size_t length, int64_t *budget)
{
	pcre2_match_context *context = memory_check(pcre2_match_context_create(NULL));
	pcre2_match_data *match = memory_check(pcre2_match_data_create(1, NULL));
	struct spending spending = { .budget = *budget - (int64_t)length };

	pcre2_set_match_limit(context, MATCH_LIMIT);
	pcre2_set_heap_limit(context, HEAP_LIMIT_KIB);
	pcre2_set_callout(context, charge, &spending);

	int result = pcre2_match(pattern->code, (PCRE2_SPTR)text, length, 0, 0, match, context);

	pcre2_match_data_free(match);
	pcre2_match_context_free(context);
	*budget = spending.budget;
	if (result == PCRE2_ERROR_NOMATCH)
		return 0;
	return result < 0 ? -1 : 1;
}
