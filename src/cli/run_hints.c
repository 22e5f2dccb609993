#include "cli/run_hints.h"

#include <string.h>

#include "base/log.h"
#include "base/text.h"

static bool has_placeholder(const char *command)
{
	return command && strstr(command, "{}");
}

/* GNU parallel has more placeholders than {}, and people expect them. */
static void check_placeholders(const char *word)
{
	static const char *const known[] = { "{.}", "{/}", "{//}", "{/.}", "{#}", "{%}" };

	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (strstr(word, known[i]))
			log_say("only {} is replaced, so %s stays as it is; for a part of the line, use a shell: sh -c 'echo \"${1%%.*}\"' sh {}",
				known[i]);
}

/* The pipe that a shell made for <(...) is closed before the job runs. */
static void check_descriptor(const char *word)
{
	const char *number = text_after(word, "/dev/fd/");

	if (!number)
		number = text_after(word, "/proc/self/fd/");
	if (number && id_parse(number) > 2)
		log_say("the job cannot read %s, which only this command had open; save it in a file, or write bash -c 'COMMAND <(...)'",
			word);
}

/* As in `errand run 'fix the bug' -a claude`. */
static bool is_prompt_before_agent(const struct list *words)
{
	return words->count && strchr(words->items[0], ' ') && !strchr(words->items[0], '/') &&
	       (list_has(words, "-a") || list_has(words, "--agent"));
}

void run_hints_say(const struct call *call, const struct request *request)
{
	const struct list *words = &call->operands;
	const char *option = NULL;

	if (request->given[RUN_ACCESS] && !request->agents.count)
		log_say("--access does not confine a command; it caps the agents that the command starts");
	if (!request->agents.count && (request->given[RUN_NETWORK] || request->given[RUN_ADD_DIR]))
		log_say("a command is not confined, so --network and --add-dir only say what it may pass on");
	if (request->each &&
	    (has_placeholder(request->spec.check) || has_placeholder(request->setup)))
		log_say("{} is not replaced in --check or --setup, which a shell runs; write \"$ERRAND_ITEM\" there");
	if (!request->agents.count && is_prompt_before_agent(words))
		log_say("that is run as a command, since errand's options come first; write errand run -a AGENT PROMPT");
	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->items[i];

		if (request->each)
			check_placeholders(word);
		check_descriptor(word);
		if (request->agents.count && i > 0 && !option && text_after(word, "--") &&
		    word[2] && !strpbrk(word, " \n"))
			option = word;
	}
	if (option)
		log_say("%s came after --, and so is part of the prompt; put errand's options before that, and give the CLI its own with --arg",
			option);
}
