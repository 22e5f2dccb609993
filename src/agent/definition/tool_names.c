#include "agent/definition/tool_names.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"

/* Names are in lower case. One name may stand for several common ones. */
static const struct alias {
	const char *name;
	const char *common[3];
} aliases[] = {
	/* Claude Code and opencode */
	{ "agent", { "task" } },
	{ "multiedit", { "edit" } },
	{ "patch", { "edit" } },

	/* Codex */
	{ "apply_patch", { "edit" } },
	{ "exec_command", { "bash" } },
	{ "shell", { "bash" } },
	{ "web_search", { "websearch" } },

	/* pi and omp */
	{ "fetch", { "webfetch" } },
	{ "find", { "glob" } },
	{ "ls", { "list" } },
	{ "todo", { "todowrite" } },

	/* Gemini CLI */
	{ "activate_skill", { "skill" } },
	{ "edit_file", { "edit" } },
	{ "google_web_search", { "websearch" } },
	{ "grep_search", { "grep" } },
	{ "invoke_agent", { "task" } },
	{ "list_directory", { "list" } },
	{ "read_file", { "read" } },
	{ "read_many_files", { "read" } },
	{ "replace", { "edit" } },
	{ "run_shell_command", { "bash" } },
	{ "search_file_content", { "grep" } },
	{ "web_fetch", { "webfetch" } },
	{ "write_file", { "write" } },
	{ "write_todos", { "todowrite" } },

	/* Copilot */
	{ "create", { "write" } },
	{ "custom-agent", { "task" } },
	{ "execute", { "bash" } },
	{ "powershell", { "bash" } },
	{ "search", { "grep", "glob", "list" } },
	{ "str_replace_editor", { "edit", "write" } },
	{ "view", { "read" } },
	{ "web", { "webfetch", "websearch" } },

	/* Copilot in VS Code */
	{ "codebase", { "read", "grep", "glob" } },
	{ "createfile", { "write" } },
	{ "editfiles", { "edit", "write" } },
	{ "editnotebook", { "notebookedit" } },
	{ "filesearch", { "glob" } },
	{ "listdirectory", { "list" } },
	{ "readfile", { "read" } },
	{ "runcommands", { "bash" } },
	{ "runinterminal", { "bash" } },
	{ "runsubagent", { "task" } },
	{ "terminalcommand", { "bash" } },
	{ "textsearch", { "grep" } },
	{ "todos", { "todowrite" } },
};

/* VS Code may put a tool's set before its name. Any other name with a slash is an MCP server's. */
static const char *const tool_sets[] = {
	"agent/", "edit/", "execute/", "read/", "runcommands/", "search/", "web/",
};

static const struct alias *find_alias(const char *name)
{
	const char *bare = NULL;

	for (size_t i = 0; i < COUNT_OF(tool_sets) && !bare; i++)
		bare = text_after(name, tool_sets[i]);
	for (size_t i = 0; i < COUNT_OF(aliases); i++)
		if (strcmp(aliases[i].name, bare ? bare : name) == 0)
			return &aliases[i];
	return NULL;
}

bool tool_name_covers(const char *name, const char *common)
{
	const struct alias *alias = find_alias(name);

	return (alias && text_find(alias->common, COUNT_OF(alias->common), common) >= 0) ||
	       fnmatch(name, common, FNM_CASEFOLD) == 0;
}

bool tool_name_is_alias(const char *name)
{
	return find_alias(name) != NULL;
}
