#include "runner/keeper_pool.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "keeper/keeper.h"
#include "runner/child.h"

enum {
	/* Keepers past this many serve one job each, so that they cost the runner no descriptor. */
	LINES = 64,
	LINES_SHARE = 8 /* nor do they take over this part of its descriptors */
};

static bool is_spare(const struct hand *hand)
{
	return !hand->busy && hand->line >= 0;
}

static pid_t hire(struct crew *crew, struct spool *spool, job_id id)
{
	pid_t runner = getpid();
	int ends[2] = { -1, -1 };

	if (crew->count < LINES && (long)crew->count < sysconf(_SC_OPEN_MAX) / LINES_SHARE)
		socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);

	pid_t pid = child_fork(spool, ends[1]);

	if (pid == 0)
		child_exit(keeper_serve(spool, id, runner, ends[1]));
	file_close(&ends[1]);
	if (pid < 0)
		file_close(&ends[0]);
	else
		*APPEND(crew->hands, crew->count) = (struct hand){ pid, ends[0], true };
	return pid;
}

pid_t crew_assign(struct crew *crew, struct spool *spool, job_id id)
{
	for (struct hand *hand = crew->hands; hand < crew->hands + crew->count; hand++) {
		if (!is_spare(hand))
			continue;
		kill(hand->pid, SIGCONT); /* one that someone has stopped would hold up the job */
		hand->busy = write(hand->line, &id, sizeof(id)) == sizeof(id);
		if (hand->busy)
			return hand->pid;
		file_close(&hand->line);
	}
	return hire(crew, spool, id);
}

bool crew_hear(struct hand *hand)
{
	char byte;

	if (read(hand->line, &byte, 1) != 1) {
		file_close(&hand->line);
		return false;
	}
	hand->busy = false;
	return true;
}

void crew_trim(struct crew *crew, size_t spares)
{
	for (size_t i = 0, seen = 0; i < crew->count; i++) {
		if (is_spare(&crew->hands[i]) && ++seen > spares) {
			kill(crew->hands[i].pid, SIGCONT);
			file_close(&crew->hands[i].line);
		}
	}
}

void crew_dismiss(struct crew *crew)
{
	crew_trim(crew, 0);
	for (size_t i = 0; i < crew->count; i++)
		file_close(&crew->hands[i].line);
}

void crew_reaped(struct crew *crew, pid_t pid)
{
	for (size_t i = 0; i < crew->count; i++) {
		if (crew->hands[i].pid == pid) {
			file_close(&crew->hands[i].line);
			crew->hands[i] = crew->hands[--crew->count];
			return;
		}
	}
}
