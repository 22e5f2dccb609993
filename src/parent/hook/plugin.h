/* errand's side of the plugins in parent/plugins: it answers the events that they report. */
#ifndef PARENT_HOOK_PLUGIN_H
#define PARENT_HOOK_PLUGIN_H

#include "parent/hook/hook.h"

/* Raised when a plugin of an earlier errand would no longer work. */
#define PLUGIN_PROTOCOL "1"

enum hook_kind plugin_event_kind(const char *name);

/* Acts on the event, and prints one line of JSON in answer. */
int plugin_respond(const struct hook *hook);

#endif
