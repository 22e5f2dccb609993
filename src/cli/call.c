#include "cli/call.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "ops/run_options.h"
#include "view/room.h"

static const struct flag scope_flag = { "all-owners", 'A', VALUE_NONE, NULL,
					"reach every owner's jobs" };
static const struct flag format_flag = { "format", 0, VALUE_CHOICE, "text|json|markdown",
					 "markdown is for a model to read" };
static const struct flag size_flag = { "max-bytes", 0, VALUE_SIZE, "N",
				       "print no more than this, and say how to read on" };
static const struct flag common_flags[] = {
	{ "json", 0, VALUE_NONE, NULL, "print one JSON object a line" },
	{ "owner", 0, VALUE_OWNER, "NAME", "act as this owner" },
	{ "help", 'h', VALUE_NONE, NULL, "print this help" },
	{ 0 },
};

void call_each_flag(const struct command *command,
		    void (*visit)(void *context, const struct flag *flag), void *context)
{
	for (size_t i = 0; command->run_options && i < RUN_OPTION_COUNT; i++)
		visit(context, &run_options[i].flag);
	for (const struct flag *flag = command->flags; flag && flag->name; flag++)
		visit(context, flag);
	if (command->scoped)
		visit(context, &scope_flag);
	if (command->markdown) {
		visit(context, &format_flag);
		visit(context, &size_flag);
	}
	for (const struct flag *flag = common_flags; flag->name; flag++)
		visit(context, flag);
}

int call_misuse(const struct call *call, const char *format, ...)
{
	struct buffer cause = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&cause, format, arguments);
	va_end(arguments);
	error_set("%s; see errand %s --help", cause.data, call->command->name);
	buffer_free(&cause);
	return -1;
}

struct search {
	const char *typed; /* -x or --name */
	const struct flag *found;
};

static void match(void *context, const struct flag *flag)
{
	struct search *search = context;
	const char *name = text_after(search->typed, "--");

	if (name ? strcmp(name, flag->name) == 0 : search->typed[1] == flag->letter)
		search->found = flag;
}

static void add_name(void *context, const struct flag *flag)
{
	list_printf(context, "--%s", flag->name);
}

static const struct flag *find_flag(const struct call *call, const char *typed)
{
	struct search search = { typed, NULL };
	struct list known = { 0 };

	call_each_flag(call->command, match, &search);
	if (search.found)
		return search.found;
	call_each_flag(call->command, add_name, &known);

	char *near = typed[1] == '-' ? text_suggest(typed, &known) : xstrdup("");

	if (*near)
		error_set("%s has no option %s%s", call->command->name, typed, near);
	else
		call_misuse(call, "%s has no option %s", call->command->name, typed);
	free(near);
	list_free(&known);
	return NULL;
}

/* Takes an option's value: `attached`, if the argument held one, or else the argument at *next. */
static int give(struct call *call, const struct flag *flag, const char *attached, char ***next)
{
	struct given given = { flag, attached, 0 };

	if (flag->value == VALUE_NONE && attached)
		return call_misuse(call, "--%s takes no value", flag->name);
	if (flag->value != VALUE_NONE && !attached) {
		if (!**next)
			return call_misuse(call, "--%s needs a value, %s", flag->name,
					   flag->placeholder);
		given.text = *(*next)++;
	}
	if (given.text && flag_parse(flag, given.text, &given.number) < 0)
		return error_wrap("--%s", flag->name);
	*APPEND(call->given, call->given_count) = given;
	return 0;
}

static int parse_long(struct call *call, const char *word, char ***next)
{
	const char *equals = strchr(word, '=');
	char *typed = xstrndup(word, strcspn(word, "="));
	const struct flag *flag = find_flag(call, typed);

	free(typed);
	return flag ? give(call, flag, equals ? equals + 1 : NULL, next) : -1;
}

static int parse_letters(struct call *call, const char *letters, char ***next)
{
	for (; *letters; letters++) {
		const struct flag *flag = find_flag(call, (char[]){ '-', *letters, '\0' });

		if (!flag)
			return -1;
		if (flag->value != VALUE_NONE)
			return give(call, flag, letters[1] ? letters + 1 : NULL, next);
		give(call, flag, NULL, next);
	}
	return 0;
}

static int check_size(const struct call *call)
{
	bool report = call->format == FORMAT_MARKDOWN;

	if (!call->command->markdown || !call_has(call, "max-bytes"))
		return 0;
	if (!report && !call->command->cuts_text)
		return call_misuse(call, "--max-bytes needs --format markdown");
	if (call_number(call, "max-bytes", 0) < (report ? ROOM_LEAST : 1))
		return call_misuse(call, "--max-bytes must be at least %d",
				   report ? ROOM_LEAST : 1);
	return 0;
}

static int finish(struct call *call)
{
	const struct command *command = call->command;

	call->format = (enum format)call_number(call, "format",
						call_has(call, "json") ? FORMAT_JSON : FORMAT_TEXT);
	if (call_has(call, "json") && call->format != FORMAT_JSON)
		return call_exclude(call, "json", "format");
	if (call->operands.count < command->least)
		return error_set("too few arguments; use errand %s %.*s", command->name,
				 (int)strcspn(command->synopsis, "\n"), command->synopsis);
	if (call->operands.count > command->most)
		return call_misuse(call, "'%s' is one argument too many",
				   call->operands.items[command->most]);
	return check_size(call);
}

int call_parse(struct call *call, char **arguments)
{
	bool options = true;

	while (*arguments) {
		const char *word = *arguments++;

		if (!options || word[0] != '-' || !word[1]) {
			list_add(&call->operands, word);

			/*
			 * Options end at a program's name, since the rest is the program's. They
			 * may follow a prompt.
			 */
			options = options && (!call->command->runs_program ||
					      call_has_run_option(call, RUN_AGENT));
		} else if (strcmp(word, "--") == 0) {
			options = false;
		} else if ((word[1] == '-' ? parse_long(call, word, &arguments)
					   : parse_letters(call, word + 1, &arguments)) < 0) {
			return -1;
		} else if (call_has(call, "help")) {
			return 0;
		}
	}
	return finish(call);
}

void call_free(struct call *call)
{
	list_free(&call->operands);
	free(call->given);
}

static const struct given *last_given(const struct call *call, const char *name)
{
	for (size_t i = call->given_count; i-- > 0;)
		if (strcmp(call->given[i].flag->name, name) == 0)
			return &call->given[i];
	return NULL;
}

bool call_has(const struct call *call, const char *name)
{
	return last_given(call, name) != NULL;
}

bool call_has_run_option(const struct call *call, enum run_option_id id)
{
	return call_has(call, run_options[id].flag.name);
}

const char *call_text(const struct call *call, const char *name)
{
	const struct given *given = last_given(call, name);

	return given ? given->text : NULL;
}

int64_t call_number(const struct call *call, const char *name, int64_t otherwise)
{
	const struct given *given = last_given(call, name);

	return given ? given->number : otherwise;
}

void call_list(const struct call *call, const char *name, const char *separators,
	       struct list *values)
{
	for (size_t i = 0; i < call->given_count; i++) {
		if (strcmp(call->given[i].flag->name, name) != 0)
			continue;
		if (separators)
			list_split(values, call->given[i].text, separators);
		else
			list_add(values, call->given[i].text);
	}
}

int call_exclude(const struct call *call, const char *one, const char *other)
{
	if (call_has(call, one) && call_has(call, other))
		return error_set("--%s and --%s do not go together; leave one out", one, other);
	return 0;
}
