/* The options that say what a job does once its models are spent: --fallback, --wait-for-reset. */
#ifndef OPS_FALLBACK_H
#define OPS_FALLBACK_H

#include "ops/prepare.h"

/* Checks those options and adds their defaults. Call it after batch_prepare(). */
int fallback_prepare(struct prepared_request *prepared, const struct request *request,
		     struct caller *caller);

/* A short hash that is the same for jobs that use one account, and so share its usage limits. */
struct short_text fallback_login(const struct list *environment);

#endif
