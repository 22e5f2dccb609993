#include "keeper/confine_lineage.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "os/paths.h"
#include "spool/record.h"

/* The job's directory; for a worktree, the same place in the checkout that it was made from. */
static char *original_directory(const struct job_spec *spec)
{
	const struct worktree *tree = &spec->worktree;

	if (!tree->path || !tree->repository || !paths_within(spec->directory, tree->path))
		return xstrdup(spec->directory);
	return xasprintf("%s%s", tree->repository, spec->directory + strlen(tree->path));
}

/* Adds `directory` and its parents, as many as `original` lies below `top`. */
static void add_below(struct list *untrusted, const char *directory, const char *original,
		      const char *top)
{
	if (!paths_within(original, top))
		return;

	char *path = xstrdup(directory), *slash;

	for (const char *at = original + strlen(top); *at && (slash = strrchr(path, '/')); at++) {
		if (*at == '/' || at == original + 1) {
			list_add_once(untrusted, path);
			*slash = '\0';
		}
	}
	free(path);
}

static void add_ancestor(struct confined_lineage *lineage, const struct job_spec *ancestor,
			 const char *directory, const char *original)
{
	char *top = original_directory(ancestor);

	list_add_once(&lineage->directories, ancestor->directory);
	list_add_once(&lineage->directories, top);
	if (ancestor->access == ACCESS_EDIT) {
		add_below(&lineage->untrusted, directory, original, top);
		for (size_t i = 0; i < ancestor->add_dirs.count; i++)
			add_below(&lineage->untrusted, directory, original,
				  ancestor->add_dirs.items[i]);
	}
	free(top);
}

void confine_lineage_load(struct confined_lineage *lineage, const struct spool *spool,
			  const struct job_spec *spec)
{
	char *original = original_directory(spec);

	*lineage = (struct confined_lineage){ 0 };
	list_add(&lineage->directories, spec->directory);
	list_add_once(&lineage->directories, original);
	for (size_t i = 0; i < spec->lineage.count; i++) {
		struct job job;

		if (record_load(&job, (struct spool *)spool, spec->lineage.items[i], RECORD_PEEK) ==
			    SPOOL_OK &&
		    job.spec.agent && job.spec.access != ACCESS_FULL)
			add_ancestor(lineage, &job.spec, spec->directory, original);
		job_free(&job);
	}
	free(original);
}

void confine_lineage_free(struct confined_lineage *lineage)
{
	list_free(&lineage->directories);
	list_free(&lineage->untrusted);
}
