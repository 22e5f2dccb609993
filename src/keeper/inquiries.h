/*
 * Answers what an agent asks, its inquiries, by the job's access. With --ask, an inquiry that the
 * access does not settle becomes a question: a notice that the owner must answer.
 */
#ifndef KEEPER_INQUIRIES_H
#define KEEPER_INQUIRIES_H

#include "keeper/loop.h"

/* Answers the inquiries in turn, until one has to wait for the owner. */
void inquiries_answer(struct loop *loop, msec now);

/*
 * Closes the open question if its time is up, or if the agent no longer waits for it. Returns
 * whether the job's record must then be read again.
 */
bool inquiries_close_overdue(struct loop *loop, msec now);

/* Call each time the job's record has been read. Passes on the owner's answer, if it has one. */
void inquiries_take_answer(struct loop *loop, const struct job *job);

#endif
