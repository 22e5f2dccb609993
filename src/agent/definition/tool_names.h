/*
 * The names that the CLIs give to the same tools. A driver lists its tools under common names, such
 * as read, grep and bash; a definition may use any CLI's name for them.
 */
#ifndef AGENT_DEFINITION_TOOL_NAMES_H
#define AGENT_DEFINITION_TOOL_NAMES_H

#include <stdbool.h>

/* Before the name of an MCP server, or of one of its tools, as Claude Code writes them. */
#define TOOL_MCP_PREFIX "mcp__"

/* Before a pattern of shell commands, as in Bash(make test:*). */
#define TOOL_COMMAND_PREFIX "Bash("

/* Whether `name`, which may be a glob, stands for the tool with that common name. */
bool tool_name_covers(const char *name, const char *common);

/* Whether `name` is some CLI's own name for a tool that has another common name. */
bool tool_name_is_alias(const char *name);

#endif
