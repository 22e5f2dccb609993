/* A request, as the JSON value that a driver's `command` rules look at. */
#ifndef AGENT_DRIVER_REQUEST_H
#define AGENT_DRIVER_REQUEST_H

#include "agent/driver/engine.h"

json_object *request_describe(const struct driver *driver, const struct driver_request *request);

/* Whether a definition limits the job's tools. */
bool request_is_narrowed(const struct driver_request *request);

#endif
