#include "cmd/dispatch.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "caller/scope.h"
#include "cmd/help.h"
#include "cmd/help_topics.h"
#include "cmd/table.h"
#include "os/signals.h"
#include "spool/runner_start.h"

static const struct command *find_command(const char *name)
{
	const struct command *found = help_find_command(name);
	const char *meant = help_command_for(name);
	struct list known = { 0 };

	if (found)
		return found;
	if (meant) {
		error_set("there is no command '%s'; did you mean '%s'?", name, meant);
		return NULL;
	}
	for (const struct command *const *command = commands; *command; command++)
		if (!(*command)->hidden)
			list_add(&known, (*command)->name);

	char *near = text_suggest(name, &known);

	error_set("there is no %s '%s'%s", name[0] == '-' ? "option" : "command", name,
		  *near ? near : "; see errand --help");
	free(near);
	list_free(&known);
	return NULL;
}

static int run_with_caller(struct call *call)
{
	const struct command *command = call->command;
	struct caller *caller = &call->caller;
	int status = caller_open(caller, call_text(call, "owner"));

	caller->spool.names_slow_lock = command->way_out;
	caller->all = call_has(call, "all-owners");
	caller->all_terminals = call_has(call, "all-terminals");
	if (status == 0 && caller->all && caller->inside.id && !command->lists)
		status = error_set("inside a job, -A only lists; leave it out");

	/* If every errand process was killed, any command must start the runner again. */
	if (status == 0 && !command->no_recovery && runner_recover(&caller->spool) < 0 &&
	    !caller->spool.unwritable)
		log_error();
	if (status == 0 && command->operand == VALUE_JOB && strstr(command->synopsis, "ID...") &&
	    !command->own_groups)
		status = scope_expand(caller, &call->operands);
	if (status == 0)
		status = command->run(call);
	caller_close(caller);
	return status;
}

static int dispatch(const struct command *command, char **arguments)
{
	struct call call = { .command = command };
	int status = call_parse(&call, arguments);

	if (status == 0 && call_has(&call, "help"))
		status = help_command(command);
	else if (status == 0)
		status = command->no_spool ? command->run(&call) : run_with_caller(&call);
	call_free(&call);
	return status;
}

/* How many of the arguments are common options, which may also come before the command. */
static int count_leading(char **arguments)
{
	static const char *const bare[] = { "--json", "-A", "--all-owners" };
	int count = 0;

	for (const char *word; (word = arguments[count]); count++) {
		if (strcmp(word, "--owner") == 0 && arguments[count + 1])
			count++;
		else if (!text_after(word, "--owner=") && text_find(bare, COUNT_OF(bare), word) < 0)
			break;
	}
	return count;
}

static int route(char **arguments)
{
	int leading = count_leading(arguments);
	const char *name = arguments[leading];
	const struct command *command;

	if (!name)
		return error_set("no command was given; see errand --help");
	if (strcmp(name, "--version") == 0 || strcmp(name, "-V") == 0)
		return stdout_text(PACKAGE_STRING "\n");
	if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
		if (!arguments[leading + 1])
			return help_overview();
		return (command = find_command(arguments[leading + 1])) ? help_command(command)
									: -1;
	}
	if (!(command = find_command(name)))
		return -1;

	/* Parse a copy, so that ps still shows the arguments as they were typed. */
	struct list rest = { 0 };

	for (int i = 0; arguments[i]; i++)
		if (i != leading)
			list_add(&rest, arguments[i]);

	int status = dispatch(command, rest.items ? rest.items : (char *[]){ NULL });

	list_free(&rest);
	return status;
}

int dispatch_main(int argc, char **argv)
{
	int status = route(argv + (argc > 0));

	if (stdout_is_broken())
		signals_die(SIGPIPE);
	if (status >= 0)
		return status;
	log_error();
	return EXIT_REFUSED;
}
