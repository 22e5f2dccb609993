#include "agent/definition/frontmatter.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "agent/definition/keys.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/textfile.h"
#include "base/yaml.h"

#define BLANKS " \t"
#define SPACE " \t\n"
#define WIDE_COLON_LEAD "\xef" /* the first byte of the colon that Chinese keyboards give */

static const char *const restricting_keys[] = {
	"tools",      "allowedtools", "disallowedtools", "deniedtools",
	"permission", "permissions",  "permissionmode",	 "access",
};

/* A description ends at one of these keys or a restricting one. Other keys may be part of it. */
static const char *const plain_keys[] = {
	"name",	   "description", "model",	"driver", "color",  "mode",  "temperature", "topp",
	"disable", "hidden",	  "mcpservers", "skills", "memory", "hooks", "maxturns",    "steps",
};

/* How the example conversations in a description start their lines. */
static const char *const dialogue_keys[] = { "context", "user", "assistant" };

#define AMONG(names, name) (text_find(names, COUNT_OF(names), name) >= 0)

static int to_json(const struct yaml *node, json_object **value);

static int add_child(json_object *parent, const struct yaml *child)
{
	const char *key = child->key ? child->key : "";
	json_object *value;

	if (child->key && json_object_object_get_ex(parent, key, NULL))
		return error_set("'%s' is given twice; keep one", key);

	int status = to_json(child, &value);

	if (child->key_node)
		json_set(parent, key, value);
	else
		json_append(parent, value);
	return status;
}

/* The caller releases `value`, also after a failure. */
static int to_json(const struct yaml *node, json_object **value)
{
	static const char *const nulls[] = { "", "~", "null", "Null", "NULL" };

	if (node->type == YAML_ALIAS)
		*value = memory_check(json_object_new_boolean(false));
	else if (node->type != YAML_TEXT)
		*value = node->type == YAML_MAP ? json_new_object() : json_new_array();
	else if (node->plain && AMONG(nulls, node->text))
		*value = NULL;
	else
		*value = json_new_bytes(node->text, node->length);
	for (const struct yaml *child = node->first; child; child = child->next)
		if (add_child(*value, child) < 0)
			return -1;
	return 0;
}

/* Parses the field as the only member of a map, which takes one level of the nesting. */
static int read_yaml(const struct frontmatter_field *field, json_object **value)
{
	struct arena arena = { 0 };
	struct yaml_problem problem = { 0 };
	const char *text =
		arena_printf(&arena, "key: %.*s\n", (int)(field->end - field->start), field->start);
	const struct yaml *documents =
		yaml_build(&arena, text, FRONTMATTER_DEPTH_LIMIT + 1, &problem);
	int status = -1;

	*value = NULL;
	if (!documents && problem.syntax)
		error_set("it is not YAML (%s); check its quotes and indentation", problem.syntax);
	else if (!documents)
		error_set("it is nested over %d deep; flatten it", FRONTMATTER_DEPTH_LIMIT);
	else if (documents->first->next || documents->first->first->next)
		error_set("a line below it is not a key; write KEY: VALUE");
	else
		status = to_json(documents->first->first, value);
	if (status < 0) {
		json_object_put(*value);
		*value = NULL;
	}
	arena_free(&arena);
	return status;
}

static char *raw_text(const struct frontmatter_field *field)
{
	const char *start = field->start;

	while (start < field->end && isspace((unsigned char)*start))
		start++;
	return xstrndup(start, (size_t)(field->end - start));
}

char *frontmatter_spelling(const struct frontmatter_field *field)
{
	const char *start = field->spelling + strspn(field->spelling, "\"'");

	return xstrndup(start, strcspn(start, "\"':"));
}

static bool is_one_line(const struct frontmatter_field *field)
{
	return !memchr(field->start, '\n', (size_t)(field->end - field->start));
}

int frontmatter_value(const struct frontmatter_field *field, json_object **value)
{
	if (read_yaml(field, value) == 0)
		return 0;

	/* Take one line that is not YAML as plain text, such as `tools: Bash(git: *)`. */
	char *raw = raw_text(field);

	if (is_one_line(field) && !strchr("\"'[{", *raw))
		*value = json_new_text(raw);
	free(raw);
	return *value ? 0 : -1;
}

char *frontmatter_prose(const struct frontmatter_field *field)
{
	char *text = raw_text(field);
	bool quoted = strchr("\"'|>", *text), marked = strchr(text, '#') || strchr("&!", *text);
	json_object *value = NULL;

	if ((quoted || !marked) && read_yaml(field, &value) == 0 &&
	    (!value || json_object_is_type(value, json_type_string))) {
		free(text);
		text = xstrdup(value ? json_object_get_string(value) : "");
	}
	json_object_put(value);
	for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
		text[--length] = '\0';
	if (*text)
		return text;
	free(text);
	return NULL;
}

static const char *line_end(const char *line)
{
	return line + strcspn(line, "\n");
}

static const char *next_line(const char *line)
{
	line = line_end(line);
	return line + (*line != '\0');
}

static bool is_blank(const char *line)
{
	return line + strspn(line, BLANKS) == line_end(line);
}

static bool is_rule(const char *line)
{
	size_t dashes = strspn(line, "-");

	return dashes >= 3 && is_blank(line + dashes);
}

/*
 * Returns the key that starts `line`, allocated, if one of `separators` follows the key. `after` is
 * set to the text after the separator.
 */
static char *read_key(const char *line, const char *separators, const char **after)
{
	struct buffer key = { 0 };
	const char *at = line + (*line == '"' || *line == '\'');

	if (!isalpha((unsigned char)*at) && *at != '_')
		return NULL;
	for (; isalnum((unsigned char)*at) || (*at && strchr("-_ ", *at)); at++)
		if (isalnum((unsigned char)*at))
			buffer_add_char(&key, (char)tolower((unsigned char)*at));
	at += strspn(at, "\"'" BLANKS);
	*after = at + 1;
	if (*at && strchr(separators, *at))
		return buffer_take(&key);
	buffer_free(&key);
	return NULL;
}

static bool restricts(const char *line)
{
	const char *after;
	char *key = read_key(line, ":=" WIDE_COLON_LEAD, &after);
	bool found = key && AMONG(restricting_keys, key);

	free(key);
	return found;
}

static bool is_known(const char *key)
{
	return AMONG(restricting_keys, key) || AMONG(plain_keys, key);
}

static bool reads_as_prose(const char *key)
{
	return isupper((unsigned char)*key) || key[strcspn(key, " :")] == ' ';
}

/* Blank lines and comments at the end of a field are not part of it. */
static int find_fields(struct frontmatter *head, const char *line, int number)
{
	size_t margin = 0;

	for (; *line; line = next_line(line), number++) {
		size_t indent = strspn(line, BLANKS);
		bool outer = !head->count || indent <= margin;
		const char *after;

		if (outer &&
		    (is_rule(line + indent) || (text_after(line, "...") && is_blank(line + 3)))) {
			head->body = next_line(line);
			return 0;
		}
		if (is_blank(line) || (outer && line[indent] == '#'))
			continue;

		char *key = outer ? read_key(line + indent, ":", &after) : NULL;

		if (!key && (!head->count || (outer && text_after(line + indent, "<<"))))
			return error_set("line %d is not a key; write KEY: VALUE", number);
		if (!head->count)
			margin = indent;
		if (key)
			*APPEND(head->fields, head->count) = (struct frontmatter_field){
				key,	       number, reads_as_prose(line + indent),
				line + indent, after,  after
			};
		head->fields[head->count - 1].end = line_end(line);
	}
	return error_set("the front matter is not closed; end it with a line of ---");
}

static bool is_yaml(const struct frontmatter_field *field)
{
	json_object *value;
	int status = read_yaml(field, &value);

	json_object_put(value);
	return status == 0;
}

/* A line such as "Effort: two days" is prose, but "effort: high" is a key. */
static bool ends_description(const struct frontmatter_field *field)
{
	return is_known(field->key) || (!field->prose && keys_has_reader(field->key));
}

/*
 * An unindented line of a description can look like a key. Join the unknown keys that follow the
 * description to it, up to the last one that reads as prose or is not valid YAML.
 */
static void join_description(struct frontmatter *head)
{
	const struct frontmatter_field *found = frontmatter_find(head, "description");

	if (!found)
		return;

	struct frontmatter_field *first = head->fields + (found - head->fields), *last = first;
	struct frontmatter_field *end = head->fields + head->count;

	for (struct frontmatter_field *at = first + 1; at < end && !ends_description(at); at++)
		if (at->prose || AMONG(dialogue_keys, at->key) || !is_yaml(at))
			last = at;
	first->end = last->end;
	for (struct frontmatter_field *at = first + 1; at <= last; at++)
		free(at->key);
	memmove(first + 1, last + 1, (size_t)(end - last - 1) * sizeof(*first));
	head->count -= (size_t)(last - first);
}

static int check_spelling(const struct frontmatter_field *field)
{
	struct list alike = { 0 };

	for (size_t i = 0; i < COUNT_OF(restricting_keys); i++)
		if (restricting_keys[i][0] == field->key[0] &&
		    strlen(restricting_keys[i]) <= strlen(field->key) + 2)
			list_add(&alike, restricting_keys[i]);

	char *near = text_suggest(field->key, &alike);
	int status =
		*near ? error_set("line %d: unknown key '%s'%s", field->line, field->key, near) : 0;

	free(near);
	list_free(&alike);
	return status;
}

/*
 * Refuse a restriction that YAML would read as a further line of the value above it. In a quoted
 * or block value, an indented line is taken to be text.
 */
static int check_continuation(const struct frontmatter_field *field)
{
	bool plain = !strchr("\"'|>{[#\n", field->start[strspn(field->start, BLANKS)]);
	int number = field->line + 1;

	for (const char *at = next_line(field->start); at < field->end;
	     at = next_line(at), number++)
		if (restricts(plain ? at + strspn(at, BLANKS) : at) || text_after(at, "tools "))
			return error_set(
				"line %d would be read as part of '%s'; write it as KEY: VALUE, not indented",
				number, field->key);
	return 0;
}

static int check_field(const struct frontmatter *head, const struct frontmatter_field *field)
{
	if (is_known(field->key) && frontmatter_find(head, field->key) != field)
		return error_set("line %d: '%s' is given twice; keep one", field->line, field->key);
	if (check_continuation(field) < 0)
		return -1;
	if (!text_equal(field->key, "description") && !is_one_line(field) && !is_yaml(field))
		return error_wrap("line %d: %s", field->line, field->key);
	return 0;
}

/*
 * Finds front matter that is not where it belongs: below a title, with a missing or mistyped first
 * line, or cut short by a rule in the description. Under real front matter only a restriction that
 * leads up to a rule counts, since a prompt may well speak of tools.
 */
static int check_body(const char *text, const char *body)
{
	int number = 1, stray = 0;
	bool fenced = false, after_blank = false;

	for (const char *line = text; *line; line = next_line(line), number++) {
		const char *start = line + strspn(line, BLANKS);

		if (line < body)
			continue;
		if (text_after(start, "```") || text_after(start, "~~~"))
			fenced = !fenced;
		if (fenced || (after_blank && !is_blank(line) && !is_rule(line)))
			stray = 0;
		if (!fenced && islower((unsigned char)*line) && restricts(line))
			stray = number;
		after_blank = is_blank(line);
		if (stray && (body == text || is_rule(line)))
			return error_set(
				"line %d is outside the front matter; put the keys between two lines of --- at the top",
				stray);
	}
	return 0;
}

static char *copy_with_plain_spaces(const char *text)
{
	struct buffer copy = { 0 };

	for (const char *found; (found = strstr(text, TEXTFILE_NO_BREAK_SPACE));) {
		buffer_printf(&copy, "%.*s ", (int)(found - text), text);
		text = found + strlen(TEXTFILE_NO_BREAK_SPACE);
	}
	buffer_add_text(&copy, text);
	return buffer_take(&copy);
}

static int split(struct frontmatter *head)
{
	const char *first = head->text + strspn(head->text, SPACE);
	int number = 2;

	head->body = head->text;
	for (const char *at = head->text; at < first; at++)
		number += *at == '\n';
	if (is_rule(first) && find_fields(head, next_line(first), number) < 0)
		return -1;
	for (size_t i = 0; i < head->count; i++)
		if (!is_known(head->fields[i].key) && check_spelling(&head->fields[i]) < 0)
			return -1;
	join_description(head);
	for (size_t i = 0; i < head->count; i++)
		if (check_field(head, &head->fields[i]) < 0)
			return -1;
	return check_body(head->text, head->body);
}

int frontmatter_split(struct frontmatter *head, const char *text)
{
	*head = (struct frontmatter){ .text = copy_with_plain_spaces(text) };

	int status = split(head);

	for (const char *line = head->text; line < head->body; line = next_line(line))
		text = next_line(text);
	head->body = text;
	return status;
}

const struct frontmatter_field *frontmatter_find(const struct frontmatter *head, const char *key)
{
	for (size_t i = 0; i < head->count; i++)
		if (strcmp(head->fields[i].key, key) == 0)
			return &head->fields[i];
	return NULL;
}

void frontmatter_free(struct frontmatter *head)
{
	for (size_t i = 0; i < head->count; i++)
		free(head->fields[i].key);
	free(head->fields);
	free(head->text);
	*head = (struct frontmatter){ 0 };
}
