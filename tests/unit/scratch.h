/* A private directory for tests that read files. It is $HOME from start to end. */
#ifndef UNIT_SCRATCH_H
#define UNIT_SCRATCH_H

void scratch_start(void);
void scratch_end(void);

/* Paths are valid until the end. */
const char *scratch_path(const char *name);
const char *scratch_write(const char *name, const char *text); /* makes its directories too */

/* The path of `name` under tests/, which $TESTS_DIR names. */
const char *scratch_fixture(const char *name);

#endif
