/* Words on stderr about a `run` that was taken literally, and was probably not meant so. */
#ifndef CLI_RUN_HINTS_H
#define CLI_RUN_HINTS_H

#include "cli/call.h"
#include "ops/request.h"

void run_hints_say(const struct call *call, const struct request *request);

#endif
