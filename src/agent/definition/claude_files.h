/*
 * What Claude Code's own files say of its plugins and MCP servers. A file that cannot be read
 * counts as absent.
 */
#ifndef AGENT_DEFINITION_CLAUDE_FILES_H
#define AGENT_DEFINITION_CLAUDE_FILES_H

#include "base/list.h"

/*
 * Calls `visit` for each folder or file of definitions in an enabled plugin. `home` is claude's
 * directory of settings, and `projects` the directories whose settings apply, nearest first.
 */
void claude_each_plugin(const char *home, const struct list *projects,
			void (*visit)(void *context, const char *plugin, const char *path),
			void *context);

/*
 * Whether claude, run in `directory`, has the server of `tool`, which is mcp__SERVER or
 * mcp__SERVER__NAME. The servers of plugins and of claude.ai are taken to exist.
 */
bool claude_has_server(const char *directory, const char *tool);

#endif
