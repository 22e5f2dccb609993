/* Jobs and notices as the JSON objects of errand(1). The caller releases each. */
#ifndef VIEW_JSON_H
#define VIEW_JSON_H

#include "base/json.h"
#include "job/notice.h"

/* The job as of one of its turns: `progress` and `attempts` cover that turn and those before it. */
json_object *view_json_job(const struct job *job, size_t turn);
json_object *view_json_notice(const struct notice *notice);
json_object *view_json_summary(const struct summary *summary);

#endif
