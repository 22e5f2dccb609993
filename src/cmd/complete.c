/*
 * What the scripts in completions/ call, with the words after "errand" up to the one at the cursor.
 * The first line printed says who completes it:
 *
 *	words		errand does: see cmd/candidates.h for the lines that follow
 *	files		the shell does
 *	directories
 *	program N	the last N words are a command line of their own
 */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cmd/candidates.h"
#include "cmd/table.h"

static void add_flag(void *context, const struct flag *flag)
{
	candidates_add(context, text_printf("--%s", flag->name).text, flag->help);
}

struct search {
	const char *name; /* of a long option; NULL to match `letter` instead */
	char letter;
	const struct flag *found;
};

static void match(void *context, const struct flag *flag)
{
	struct search *search = context;
	const char *rest = search->name ? text_after(search->name, flag->name) : NULL;

	if (flag->value != VALUE_NONE &&
	    (search->name ? rest && (!*rest || *rest == '=') : search->letter == flag->letter))
		search->found = flag;
}

/* The option that ends the word, if it takes a value: --name, --name=VALUE, -a or -wa. */
static const struct flag *flag_with_value(const struct command *command, const char *word)
{
	struct search search = { .name = text_after(word, "--") };

	if (search.name) {
		call_each_flag(command, match, &search);
		return search.found;
	}
	while (!search.found && (search.letter = *++word))
		call_each_flag(command, match, &search);
	return search.found && !word[1] ? search.found : NULL;
}

static void offer(struct candidates *candidates, struct call *call, enum value value,
		  const char *form)
{
	if (value == VALUE_FILE || value == VALUE_DIRECTORY) {
		buffer_add_text(&candidates->out,
				value == VALUE_FILE ? "files\n" : "directories\n");
		return;
	}
	buffer_add_text(&candidates->out, "words\n");
	if (value == VALUE_CHOICE)
		candidates_add_choices(candidates, form);
	else
		candidates_add_known(candidates, call, value);
}

static void offer_value(struct candidates *candidates, struct call *call, const struct flag *flag)
{
	const char *comma = strrchr(candidates->word, ',');

	candidates->takes_many = strstr(flag->placeholder, "[,");
	if (comma && candidates->takes_many)
		candidates->prefix_length = (size_t)(comma + 1 - candidates->word);
	offer(candidates, call, flag->value, flag->placeholder);
}

static void offer_operand(struct candidates *candidates, struct call *call)
{
	const struct command *command = call->command;

	candidates->takes_many = strstr(command->synopsis, "ID...");

	bool known = call->operands.count == 0 || candidates->takes_many;

	if (command->operand == VALUE_PROGRAM && !call_has_run_option(call, RUN_AGENT))
		buffer_printf(&candidates->out, "program %zu\n", call->operands.count + 1);
	else
		offer(candidates, call, known ? command->operand : VALUE_TEXT, command->synopsis);
}

/*
 * The option whose value is being completed, or NULL. In `--label --pool`, the last word is the
 * value of --label and not an option.
 */
static const struct flag *pending_flag(const struct call *call, const struct list *words)
{
	const char *last = words->items ? words->items[words->count - 1] : "";

	if (last[0] != '-' || strchr(last, '=') ||
	    (call->given_count && call->given[call->given_count - 1].text == last))
		return NULL;
	return flag_with_value(call->command, last);
}

/* `words` are the words before the cursor, without the command's name. */
static void offer_argument(struct candidates *candidates, const struct command *command,
			   const struct list *words)
{
	struct call call = { .command = command };
	const char *word = candidates->word, *equals = strchr(word, '=');
	const struct flag *flag;

	/* Parsing an unfinished line may fail, but `call` keeps what was read before the error. */
	call_parse(&call, words->items ? words->items : (char *[]){ NULL });

	bool options = !list_has(words, "--") && (!command->runs_program || !call.operands.count ||
						  call_has_run_option(&call, RUN_AGENT));

	if (options && (flag = pending_flag(&call, words))) {
		offer_value(candidates, &call, flag);
	} else if (!options || word[0] != '-') {
		offer_operand(candidates, &call);
	} else if (equals && (flag = flag_with_value(command, word))) {
		candidates->prefix_length = (size_t)(equals + 1 - word);
		offer_value(candidates, &call, flag);
	} else {
		buffer_add_text(&candidates->out, "words\n");
		call_each_flag(command, add_flag, candidates);
	}
	call_free(&call);
}

static void offer_command(struct candidates *candidates)
{
	buffer_add_text(&candidates->out, "words\n");
	for (const struct command *const *command = commands; *command; command++)
		if (!(*command)->hidden)
			candidates_add(candidates, (*command)->name, (*command)->summary);
	if (candidates->word[0] == '-') {
		candidates_add(candidates, "--help", "list the commands");
		candidates_add(candidates, "--version", "print the version");
	}
}

static void offer_word(struct candidates *candidates, char *const *typed, size_t count)
{
	struct list words = { 0 };
	const char *name = NULL;

	/* Common options may come before the command. */
	for (size_t i = 0; i < count; i++) {
		if (name || typed[i][0] == '-' || (i > 0 && strcmp(typed[i - 1], "--owner") == 0))
			list_add(&words, typed[i]);
		else if (strcmp(typed[i], "help") != 0)
			name = typed[i];
	}
	if (!name && count > 0 && strcmp(typed[count - 1], "--owner") == 0)
		offer(candidates, &(struct call){ 0 }, VALUE_OWNER, NULL);
	else if (!name)
		offer_command(candidates);
	for (const struct command *const *command = commands; *command; command++)
		if (text_equal((*command)->name, name))
			offer_argument(candidates, *command, &words);
	list_free(&words);
}

static int run(struct call *call)
{
	const struct list *typed = &call->operands;
	struct candidates candidates = { .word = typed->items[typed->count - 1] };

	/* An error message would land in the middle of the line that is being typed. */
	if (!freopen("/dev/null", "w", stderr))
		return 0;
	offer_word(&candidates, typed->items, typed->count - 1);
	return stdout_finish(&candidates.out);
}

const struct command complete_command = {
	.name = "complete",
	.synopsis = "-- WORD...",
	.summary = "Tell a shell what the last word could be",
	.least = 1,
	.most = OPERANDS_ANY,
	.no_spool = true,
	.hidden = true,
	.run = run,
};
