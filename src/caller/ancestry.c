#include "caller/ancestry.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "caller/agent_process.h"
#include "os/process.h"
#include "spool/owner.h"
#include "spool/role.h"

/* Returns whether `process` is a runner or keeper. Its ancestors say nothing about the caller. */
static bool is_background(const struct process *process, const struct spool *spool, job_id *job)
{
	char *role = text_equal(process->name, "errand") ? process_role(process) : NULL;
	const char *kept = role ? text_after(role, "keeper ") : NULL;
	job_id id = kept ? id_parse(kept) : 0;
	bool background = role != NULL;
	pid_t keeper;

	if (id && role_has_keeper(spool, id, &keeper) && keeper == process->pid)
		*job = id;
	free(role);
	return background;
}

/*
 * Reading all the ancestors takes a tenth of a short command's time. A keeper is never in its job's
 * session, so a search for one can start above the session's leader. Returns 0 if no keeper runs.
 */
static pid_t nearest_possible_keeper(const struct spool *spool)
{
	struct process leader;

	if (!role_has_any_keeper(spool))
		return 0;
	return process_read(getsid(0), &leader) ? leader.parent : getppid();
}

/* A hook or plugin may have recorded which conversation a CLI's process now holds. */
static const char *follow_link(const char *name, const struct spool *spool, struct arena *arena)
{
	struct owner owner;

	if (!name)
		return NULL;
	if (owner_load(&owner, spool, name) == 0 && owner.conversation)
		name = arena_strdup(arena, owner.conversation);
	owner_free(&owner);
	return name;
}

void ancestry_trace(struct ancestry *ancestry, const struct spool *spool, bool want_owner,
		    struct arena *arena)
{
	struct process process = { .parent = want_owner ? getppid()
							: nearest_possible_keeper(spool) };

	*ancestry = (struct ancestry){ 0 };
	for (int above = 0; above < PROCESS_GENERATIONS && process.parent > 0; above++) {
		if (!process_read(process.parent, &process))
			break;
		if (is_background(&process, spool, &ancestry->job))
			return;
		if (want_owner && !ancestry->owner)
			ancestry->owner =
				follow_link(agent_process_owner(&process, arena), spool, arena);
	}
	if (want_owner && !ancestry->owner)
		ancestry->owner = agent_process_hidden_owner(arena);
}
