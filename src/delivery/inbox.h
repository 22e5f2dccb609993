/* Collecting the notices that are there, without waiting for any job. */
#ifndef DELIVERY_INBOX_H
#define DELIVERY_INBOX_H

#include "delivery/handover.h"

/* Hands over the caller's undelivered notices, but for those that another has in hand. */
int inbox_take(struct caller *caller, const struct receiver *receiver);

/* The same, and then each new one as it comes. It returns only on failure. */
int inbox_follow(struct caller *caller, const struct receiver *receiver);

#endif
