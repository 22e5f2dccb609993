/* A definition as Codex writes it: a TOML file of settings, with the prompt as one of them. */
#ifndef AGENT_DEFINITION_CODEX_FILE_H
#define AGENT_DEFINITION_CODEX_FILE_H

#include "agent/definition/definition.h"

int codex_file_read(struct definition *definition, const char *text);

#endif
