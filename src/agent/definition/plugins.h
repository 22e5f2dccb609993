/* Finds the agents of the Claude Code plugins that are installed and enabled. */
#ifndef AGENT_DEFINITION_PLUGINS_H
#define AGENT_DEFINITION_PLUGINS_H

#include "base/list.h"

/*
 * Calls `visit` for each folder or file of definitions. `home` is claude's directory of settings,
 * and `projects` the directories whose settings apply, nearest first. A file of claude's that
 * cannot be read counts as absent.
 */
void plugins_each(const char *home, const struct list *projects,
		  void (*visit)(void *context, const char *plugin, const char *path),
		  void *context);

#endif
