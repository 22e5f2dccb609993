/*
 * inih cuts long lines and section names, ends a value at " ;" even inside quotes, and joins an
 * indented line to the one above; only some builds can be told not to. So this file parses section
 * headings itself, gives inih each line without indentation or heading, and takes the value from
 * its own uncut copy of the line.
 */
#include "config/inifile.h"

#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/textfile.h"

#define BLANKS " \t"
#define INDENTATION BLANKS "\f\v" /* every character that inih treats as indentation */

struct parser {
	const struct inifile_handler *handler;
	const char *rest;
	char *line;
	const char *shown; /* the part of `line` that inih was given, before any cut */
	int number, failed_at;
};

/* Appends the quoted text that opens at `at`. Returns its closing quote, or NULL if it has none. */
static const char *add_quoted(struct buffer *word, const char *at)
{
	char quote = *at++;

	for (; *at && *at != quote; at++) {
		if (quote == '"' && at[0] == '\\' && at[1] && strchr("\"\\$`", at[1]))
			at++;
		buffer_add_char(word, *at);
	}
	return *at ? at : NULL;
}

static int add_word(struct buffer *word, const char **text)
{
	const char *at = *text;

	for (; *at && !strchr(BLANKS, *at); at++) {
		if (*at == '\'' || *at == '"') {
			at = add_quoted(word, at);
			if (!at)
				return error_set("a quote is not closed; close it on this line");
			continue;
		}
		if (*at == '\\' && !*++at)
			return error_set("the line ends in a backslash; keep a value on one line");
		buffer_add_char(word, *at);
	}
	*text = at;
	return 0;
}

/* Returns the end of the last word, which a comment may follow; or NULL. */
static const char *split_words(const char *text, struct list *words)
{
	const char *end = text;

	while (text += strspn(text, BLANKS), *text && *text != '#' && *text != ';') {
		struct buffer word = { 0 };
		int status = add_word(&word, &text);

		list_add_owned(words, buffer_take(&word));
		if (status < 0)
			return NULL;
		end = text;
	}
	return end;
}

/* Brackets nest, since some model ids end in one: [model anthropic/opus[1m]]. */
static int take_heading(struct parser *parser)
{
	const char *start = parser->shown + 1, *end = start;

	for (int depth = 1; (depth += (*end == '[') - (*end == ']')) > 0; end++)
		if (!*end)
			return error_set("the section's name has no ']'; add it");

	struct list words = { 0 };
	char *name = xstrndup(start, (size_t)(end - start));
	int status = split_words(name, &words)
			     ? parser->handler->section(parser->handler->context, &words)
			     : -1;

	list_free(&words);
	free(name);
	parser->shown = end + 1 + strspn(end + 1, INDENTATION);
	return status;
}

/* Copies a line, turning each no-break space outside quotes into a plain space. */
static char *copy_line(const char *text, size_t length)
{
	struct buffer line = { 0 };
	char quote = 0;

	for (const char *at = text; at < text + length; at++) {
		if (!quote && text_after(at, TEXTFILE_NO_BREAK_SPACE)) {
			buffer_add_char(&line, ' ');
			at++;
			continue;
		}
		if (*at == '\\' && quote != '\'' && at + 1 < text + length)
			buffer_add_char(&line, *at++);
		else if (*at == quote)
			quote = 0;
		else if (!quote && (*at == '\'' || *at == '"'))
			quote = *at;
		buffer_add_char(&line, *at);
	}
	return buffer_take(&line);
}

static char *next_line(char *into, int size, void *context)
{
	struct parser *parser = context;
	size_t length = strcspn(parser->rest, "\n");

	if (!*parser->rest || parser->failed_at)
		return NULL;
	free(parser->line);
	parser->line = copy_line(parser->rest, length);
	parser->rest += length + (parser->rest[length] != '\0');
	parser->number++;
	parser->shown = parser->line + strspn(parser->line, INDENTATION);
	while (*parser->shown == '[') {
		if (take_heading(parser) < 0) {
			parser->failed_at = parser->number;
			return NULL;
		}
	}
	snprintf(into, (size_t)size, "%.*s\n", size - 3, parser->shown);
	return into;
}

static int take_setting(void *context, const char *section, const char *key, const char *cut_value)
{
	struct parser *parser = context;
	struct list words = { 0 };
	const char *start = parser->shown + strcspn(parser->shown, "=:") + 1;

	(void)section;
	(void)cut_value;
	start += strspn(start, BLANKS);

	const char *end = split_words(start, &words);
	char *written = end ? xstrndup(start, (size_t)(end - start)) : NULL;

	if (!end || parser->handler->setting(parser->handler->context, key, &words, written) < 0)
		parser->failed_at = parser->number;
	free(written);
	list_free(&words);
	return 1;
}

int inifile_parse(const char *path, const char *text, const struct inifile_handler *handler)
{
	struct parser parser = { .handler = handler, .rest = text };
	int malformed_at = ini_parse_stream(next_line, &parser, take_setting, &parser);

	free(parser.line);
	if (malformed_at < 0)
		memory_check(NULL);
	if (malformed_at)
		return error_set("%s:%d: not a setting; write KEY = VALUE, [SECTION] or # COMMENT",
				 path, malformed_at);
	return parser.failed_at ? error_wrap("%s:%d", path, parser.failed_at) : 0;
}
