#include "keeper/launcher.h"

#include <stdlib.h>
#include <string.h>

#include "keeper/slurm.h"

static const struct launcher_type *const types[] = { &slurm_launcher };

void launcher_begin(struct launcher *launcher, const struct job_spec *spec, const char *token,
		    const struct list *environment)
{
	*launcher = (struct launcher){ .spec = spec, .token = token, .environment = environment };
	for (size_t i = 0; spec->launcher.count && i < COUNT_OF(types); i++)
		if (strcmp(basename(spec->launcher.items[0]), types[i]->program) == 0)
			launcher->type = types[i];
	if (launcher->type)
		launcher->state = xcalloc(1, launcher->type->state_size);
}

void launcher_free(struct launcher *launcher)
{
	free(launcher->state);
}

void launcher_wrap(struct launcher *launcher, struct list *argv)
{
	struct list own = *argv;

	if (launcher->type) {
		launcher->type->wrap(launcher, argv);
		return;
	}
	*argv = (struct list){ 0 };
	list_add_view(argv, launcher->spec->launcher);
	list_add_all(argv, &own);
	list_free(&own);
}

void launcher_read_stdout(struct launcher *launcher, const char **bytes, size_t *length)
{
	if (launcher->type)
		launcher->type->read_stdout(launcher, bytes, length);
}

void launcher_read_stderr(struct launcher *launcher, struct buffer *tail)
{
	if (launcher->type)
		launcher->type->read_stderr(launcher, tail);
}

bool launcher_cancel(struct launcher *launcher)
{
	return launcher->type && launcher->type->cancel(launcher);
}

int launcher_finish(struct launcher *launcher, int status)
{
	return launcher->type ? launcher->type->finish(launcher, status) : status;
}
