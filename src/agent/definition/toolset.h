/*
 * The ways in which a definition restricts its tools, reduced to lists of tools. Each call can
 * only take tools away. A denial of part of a tool denies all of it.
 */
#ifndef AGENT_DEFINITION_TOOLSET_H
#define AGENT_DEFINITION_TOOLSET_H

#include "agent/definition/definition.h"
#include "base/json.h"

/* Values are as frontmatter_value() gives them. */
int toolset_allow(struct definition *definition, json_object *value);  /* tools */
int toolset_deny(struct definition *definition, json_object *value);   /* disallowedTools */
int toolset_permit(struct definition *definition, json_object *value); /* permission */

/* Whether the CLIs have a tool of this name built in. */
bool toolset_is_common(const char *name);

int toolset_parse_switch(json_object *value, bool *on);

#endif
