/* What a job's confined shell execs. keeper/confine.c writes its command line. */
#include <string.h>

#include "base/text.h"
#include "cmd/table.h"
#include "os/sandbox.h"

enum {
	FLAG_BUBBLEWRAP = SANDBOX_RULE_COUNT,
	FLAG_TMP,
	FLAG_NETWORK,
	FLAG_COUNT
};

static const struct flag flags[FLAG_COUNT + 1] = {
	[SANDBOX_CACHE] = { "cache", 0, VALUE_DIRECTORY, "DIR", "let it seem writable" },
	[SANDBOX_READ] = { "read", 0, VALUE_FILE, "PATH", "let it be read" },
	[SANDBOX_WRITE] = { "write", 0, VALUE_FILE, "PATH", "let it be written" },
	[SANDBOX_PROTECT] = { "protect", 0, VALUE_FILE, "PATH", "keep it from being written" },
	[SANDBOX_HIDE] = { "hide", 0, VALUE_FILE, "PATH", "keep it from being read" },
	[FLAG_BUBBLEWRAP] = { "bwrap", 0, VALUE_FILE, "PROGRAM", "the bubblewrap to use" },
	[FLAG_TMP] = { "tmp", 0, VALUE_DIRECTORY, "DIR", "the directory to show as /tmp" },
	[FLAG_NETWORK] = { "network", 0, VALUE_NONE, NULL, "share the host's network" },
};

static int run(struct call *call)
{
	const char *bubblewrap = call_text(call, "bwrap");
	struct sandbox sandbox = { .bubblewrap = xstrdup(bubblewrap ? bubblewrap : "bwrap"),
				   .tmp = xstrdup(call_text(call, "tmp")),
				   .network = call_has(call, "network") };

	for (size_t i = 0; i < call->given_count; i++)
		for (size_t rule = 0; rule < SANDBOX_RULE_COUNT; rule++)
			if (call->given[i].flag == &flags[rule])
				list_add(&sandbox.paths[rule], call->given[i].text);

	int status = sandbox_run(&sandbox, call->operands.items);

	sandbox_free(&sandbox);
	return status;
}

const struct command confine_command = {
	.name = "confine",
	.synopsis = "[OPTION...] -- COMMAND [ARG...]",
	.summary = "Run one command of a job under bubblewrap",
	.flags = flags,
	.least = 1,
	.most = OPERANDS_ANY,
	.runs_program = true,
	.no_spool = true,
	.hidden = true,
	.run = run,
};
