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
#include "base/text.h"

/* PCRE2's \s is ASCII only, and its dot matches line ends that ECMA-262's does not. */
#define SPACES "\\t-\\r \\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000\\ufeff"
#define NOT_SPACES                                                                                 \
	"\\x00-\\x08\\x0e-\\x1f!-\\x9f\\xa1-\\u167f\\u1681-\\u1fff\\u200b-\\u2027\\u202a-\\u202e"  \
	"\\u2030-\\u205e\\u2060-\\u2fff\\u3001-\\ufefe\\uff00-\\u{10ffff}"
#define HEX_DIGITS "0123456789abcdefABCDEF"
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
	else if (!isalpha((unsigned char)letter) || strchr("AbBcdDfknpPrtuwWxz", letter))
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

/* The value of the \uXXXX at `at`, or -1 if there is none. */
static long read_unit(const char *at)
{
	if (!text_after(at, "\\u") || strspn(at + 2, HEX_DIGITS) < 4)
		return -1;
	return strtol((char[]){ at[2], at[3], at[4], at[5], '\0' }, NULL, 16);
}

/*
 * Translates the escape at `at` if it is one that PCRE2 spells differently: a surrogate pair,
 * \x{HEX}, or a long name in \p{NAME}. Returns the bytes that it took, or 0.
 */
static size_t translate_unicode(struct buffer *out, const char *at)
{
	static const char *const categories[][2] = {
		{ "{Letter}", "L" },
		{ "{Uppercase_Letter}", "Lu" },
		{ "{Lowercase_Letter}", "Ll" },
		{ "{Mark}", "M" },
		{ "{Number}", "N" },
		{ "{Decimal_Number}", "Nd" },
		{ "{digit}", "Nd" },
		{ "{Punctuation}", "P" },
		{ "{Symbol}", "S" },
		{ "{Separator}", "Z" },
	};
	long high = read_unit(at) - 0xd800;
	long low = high >= 0 && high < 0x400 ? read_unit(at + 6) - 0xdc00 : -1;

	if (low >= 0 && low < 0x400) {
		buffer_printf(out, "\\u{%lx}", 0x10000 + high * 0x400 + low);
		return 12;
	}
	if (text_after(at, "\\x{")) {
		buffer_add_text(out, "\\u{");
		return 3;
	}
	for (size_t i = 0; i < COUNT_OF(categories); i++) {
		if ((text_after(at, "\\p") || text_after(at, "\\P")) &&
		    text_after(at + 2, categories[i][0])) {
			buffer_printf(out, "\\%c{%s}", at[1], categories[i][1]);
			return 2 + strlen(categories[i][0]);
		}
	}
	return 0;
}

/* The length of the [:alpha:] or the like at `at`, or 0. */
static size_t posix_class_length(const char *at)
{
	size_t name = text_after(at, "[:") ? strspn(at + 2, "abcdefghijklmnopqrstuvwxyz") : 0;

	return name && text_after(at + 2 + name, ":]") ? name + 4 : 0;
}

/*
 * A hyphen beside a set, as in [\w-.], is plain in JavaScript and a bad range in PCRE2. \A, \z,
 * \x{HEX} and [:alpha:] are not JavaScript, but pydantic's patterns may have them.
 */
static int translate(struct buffer *out, const char *text, size_t length)
{
	const char *end = text + length, *after_set = NULL;
	bool in_class = false;

	for (const char *at = text; at < end; at++) {
		bool plain_hyphen = *at == '-' && (at == after_set || starts_set(at + 1, end));
		size_t taken = *at == '\\' ? translate_unicode(out, at) : 0;

		if (starts_set(at, end))
			after_set = at + 2;
		if (taken) {
			at += taken - 1;
		} else if (in_class && (taken = posix_class_length(at))) {
			buffer_add(out, at, taken);
			at += taken - 1;
		} else if (*at == '\\' && at + 1 < end) {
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
