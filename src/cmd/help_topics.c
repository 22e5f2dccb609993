#include "cmd/help_topics.h"

#include <string.h>

#include "base/memory.h"

const char *const help_section_headings[SECTION_COUNT] = {
	[SECTION_START] = "Start jobs and get their results",
	[SECTION_LOOK] = "See what they are doing",
	[SECTION_DIRECT] = "Direct or stop them",
	[SECTION_CHANGES] = "Take their changes",
	[SECTION_UPKEEP] = "Look after the queue",
	[SECTION_PARENTS] = "For parent agents and scripts",
};

/* clang-format off */
const struct help_topic help_topics[] = {
	{ "run", SECTION_START,
	  "errand run -- make test\n"
	  "errand run -w -a claude --access read 'why is the login test flaky?'\n"
	  "errand run -a claude,codex --worktree --check 'make test' 'fix the login'\n"
	  "ls *.md | errand run --each --group night -j 4 -a codex 'proofread {}'" },
	{ "wait", SECTION_START, "errand wait @night\nerrand wait --any --timeout 10m 3 4" },
	{ "result", SECTION_START, "errand result 3 >answer.md" },
	{ "inbox", SECTION_START, "errand inbox --peek" },
	{ "agents", SECTION_START, "errand agents -C ~/src/shop" },

	{ "jobs", SECTION_LOOK, "errand jobs --state queued,running\nerrand jobs --state failed @night" },
	{ "top", SECTION_LOOK, "errand top" },
	{ "logs", SECTION_LOOK, "errand logs -f 3" },
	{ "show", SECTION_LOOK, "errand show 3\nerrand show --json 3 | jq .progress" },
	{ "history", SECTION_LOOK, "errand history" },

	{ "steer", SECTION_DIRECT, "errand steer 3 'leave the tests alone'" },
	{ "answer", SECTION_DIRECT, "errand answer 3.q1 allow\nerrand answer 3.q2 'use the staging database'" },
	{ "resume", SECTION_DIRECT, "errand resume -w 3 'now add a test for it'" },
	{ "retry", SECTION_DIRECT, "errand retry @night\nerrand retry -m opus 3 4" },
	{ "attach", SECTION_DIRECT, "errand attach 3" },
	{ "interrupt", SECTION_DIRECT, "errand steer 3 'use SQLite' && errand interrupt --resume 3" },
	{ "cancel", SECTION_DIRECT, "errand cancel 3 4\nerrand cancel --all" },

	{ "diff", SECTION_CHANGES, "errand diff --stat 3\nerrand diff 3 -- src" },
	{ "apply", SECTION_CHANGES, "errand apply 3\nerrand apply --commit --check 'make test' 3 4" },

	{ "status", SECTION_UPKEEP, "errand status" },
	{ "doctor", SECTION_UPKEEP, "errand doctor" },
	{ "limit", SECTION_UPKEEP, "errand limit 8\nerrand limit driver:claude 2" },
	{ "pause", SECTION_UPKEEP, "errand pause" },
	{ "unpause", SECTION_UPKEEP, "errand unpause" },
	{ "rm", SECTION_UPKEEP, "errand rm 3 4" },
	{ "gc", SECTION_UPKEEP, "errand gc --older-than 2d" },
	{ "shutdown", SECTION_UPKEEP, "errand shutdown" },

	{ "setup", SECTION_PARENTS, "errand setup claude" },
	{ "mcp", SECTION_PARENTS, "errand mcp" },
	{ "hook", SECTION_PARENTS, "errand hook claude <event.json" },
	{ "watch", SECTION_PARENTS, "errand watch -- claude" },
	{ "owner", SECTION_PARENTS, "errand owner open --notify 'cat >>results.jsonl' nightly" },
	{ "events", SECTION_PARENTS, "errand events --follow --since now --json" },
	{ "progress", SECTION_PARENTS, "errand progress --stage linking --percent 80" },
	{ "redeliver", SECTION_PARENTS, "errand redeliver 3" },
	{ 0 },
};

static const struct {
	const char *word, *command;
} synonyms[] = {
	{ "ls", "jobs" }, { "list", "jobs" }, { "ps", "jobs" }, { "queue", "jobs" },
	{ "kill", "cancel" }, { "stop", "cancel" }, { "abort", "cancel" },
	{ "add", "run" }, { "start", "run" }, { "submit", "run" }, { "exec", "run" },
	{ "tail", "logs" }, { "follow", "logs" },
	{ "cat", "result" }, { "output", "result" },
	{ "info", "show" }, { "inspect", "show" },
	{ "send", "steer" }, { "continue", "resume" },
	{ "rerun", "retry" }, { "restart", "retry" },
	{ "merge", "apply" },
	{ "remove", "rm" }, { "delete", "rm" },
	{ "clean", "gc" }, { "prune", "gc" },
};
/* clang-format on */

const struct help_topic *help_topic_of(const char *command)
{
	for (const struct help_topic *topic = help_topics; topic->command; topic++)
		if (strcmp(topic->command, command) == 0)
			return topic;
	return NULL;
}

const char *help_command_for(const char *word)
{
	for (size_t i = 0; i < COUNT_OF(synonyms); i++)
		if (strcmp(synonyms[i].word, word) == 0)
			return synonyms[i].command;
	return NULL;
}
