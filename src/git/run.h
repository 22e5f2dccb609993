/*
 * Running git. A job can write hooks, attributes and, unless it is confined, the repository's
 * settings. So git runs here with no hooks and no fsmonitor, and git/trust.h limits the rest.
 */
#ifndef GIT_RUN_H
#define GIT_RUN_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/list.h"

#define ENDS_IN_NULL __attribute__((sentinel))

/* Where and how to run git, and what the last command did. */
struct git {
	const char *directory;
	const char *git_dir;	  /* NULL until git_pin() */
	const char *located_from; /* what `directory` was before git_locate() */
	struct list environment;
	mode_t umask;
	size_t limit;	    /* fail once a command has printed more than this; 0 is no limit */
	bool interruptible; /* kill a command once a signal is waiting; see git_defer_signals() */

	struct buffer out;
	int exit_code;	    /* -1 if the command did not exit */
	struct arena arena; /* owns every string that a function of src/git returns */
};

/* Copies the directory and the environment. */
void git_open(struct git *git, const char *directory, const struct list *environment, mode_t umask);
void git_close(struct git *git);

/* Opens `git` in another directory, with the environment and settings of `model`, and unpinned. */
void git_open_like(struct git *git, const char *directory, const struct git *model);

/* Names the git directory of git->directory outright, so that its .git file is never read. */
void git_pin(struct git *git, const char *git_dir);

/* Overrides a setting for all later commands. */
void git_set(struct git *git, const char *key, const char *value);

/* Runs git with these arguments. Unless it exits 0, this fails with git's own reason. */
int git_run(struct git *git, ...) ENDS_IN_NULL;

/* git_run() with `input` on stdin. */
int git_feed(struct git *git, const struct buffer *input, ...) ENDS_IN_NULL;

/* git_run() with the arguments in a list. `input` may be NULL. */
int git_run_list(struct git *git, const struct buffer *input, const struct list *arguments);

/* git_run() that returns the output without its final newline, or NULL on failure. */
const char *git_ask(struct git *git, ...) ENDS_IN_NULL;

/* Steps through the NUL-terminated records that -z prints. Start with *offset at 0. */
const char *git_next_record(const struct buffer *records, size_t *offset);
void git_add_record(struct buffer *records, const char *text);

/* "DIRECTORY/NAME", in the arena. */
const char *git_join(struct git *git, const char *directory, const char *name);

/* Whether there is anything at DIRECTORY/NAME. A symbolic link is not followed. */
bool git_exists(const char *directory, const char *name);

/*
 * Holds back INT, TERM and HUP until git_allow_signals(), so that a step can be finished or undone
 * before one acts. git_signal_waits() tells whether one has come meanwhile.
 */
void git_defer_signals(sigset_t *before);
bool git_signal_waits(void);
void git_allow_signals(const sigset_t *before);

/* Removes the variables by which a git in one checkout would act on another. */
void git_clean_environment(struct list *environment);

#endif
