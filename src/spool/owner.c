#include "spool/owner.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "spool/journal.h"
#include "spool/line.h"
#include "spool/lock.h"

#define NOBODY "+"

enum {
	SLUG_LENGTH = 48
};

#define OF(key, kind, member) FIELD(key, kind, struct owner, member)

static const struct field owner_fields[] = {
	OF("name", TEXT, name),
	OF("opened", FLAG, opened),
	OF("closed", FLAG, closed),
	OF("keep_jobs", FLAG, keep_jobs),
	OF("knows", FLAG, knows),
	OF("team", FLAG, team),
	OF("worked", FLAG, worked),
	OF("quiets", NUMBER, quiescent_count),
	OF("watched", FLAG, watched),
	OF("busy", FLAG, busy),
	OF("active_at", NUMBER, active_at),
	OF("stalled", FLAG, stalled),
	OF("compacted", FLAG, compacted),
	OF("notify", TEXT, notify),
	OF("directory", TEXT, directory),
	OF("umask", NUMBER, umask),
	OF("env", LIST, environment),
	OF("read_only", FLAG, read_only),
	OF("woken", FLAG, woken),
	OF("warned", NUMBER, warned),
	OF("subagents", NUMBER, subagents),
	OF("conversation", TEXT, conversation),
	END_OF_FIELDS,
};

static uint64_t hash_of(const char *text)
{
	return text_hash(TEXT_HASH_START, text, strlen(text));
}

struct spool_path owner_slug(const char *name)
{
	if (!name)
		return spool_path_printf(NOBODY);

	struct spool_path slug = spool_path_printf("%.*s", SLUG_LENGTH, name);

	for (char *at = slug.text; *at; at++)
		if (!isascii(*at) || (!isalnum((unsigned char)*at) && !strchr(":-_", *at)))
			*at = '_';
	if (strcmp(slug.text, name) == 0)
		return slug;
	return spool_path_printf("%s+%016" PRIx64, slug.text, hash_of(name));
}

struct spool_path owner_path(const char *name, const char *file)
{
	return spool_path_printf("owners/%s/%s", owner_slug(name).text, file);
}

struct spool_path owner_of_job(job_id id)
{
	return spool_path_printf(OWNER_JOB_PREFIX JOB_ID, id);
}

job_id owner_job(const char *name)
{
	const char *id = name ? text_after(name, OWNER_JOB_PREFIX) : NULL;

	return id ? id_parse(id) : 0;
}

int64_t owner_hash(const char *name)
{
	return lock_key(name);
}

int owner_list(const struct spool *spool, struct list *slugs)
{
	return file_list(spool->directory, "owners", slugs) < 0
		       ? spool_fail(spool, "list", "owners")
		       : 0;
}

int owner_lock(const struct spool *spool, const char *name, int operation)
{
	struct spool_path path = owner_path(name, "");
	int fd = spool_open_locked(spool, path.text, O_RDONLY, operation);

	if (fd != SPOOL_MISSING)
		return fd;
	if (mkdirat(spool->directory, path.text, 0700) < 0 && errno != EEXIST)
		return spool_fail(spool, "create", path.text);
	if (spool_sync_directory(spool, "owners") < 0)
		return -1;
	return spool_open_locked(spool, path.text, O_RDONLY, operation);
}

static enum spool_status read_state(struct owner *owner, const struct spool *spool,
				    const char *slug)
{
	struct buffer text = { 0 };
	size_t read = 0, length;
	int status = 0;

	if (file_read(owner->lock, "state", &text, SIZE_MAX) < 0 && errno != ENOENT)
		status = spool_fail(spool, "read the state in owners/", slug);

	const char *line = line_next(&text, &read, &length);

	if (line && line_parse(line, length, owner_fields, owner, &owner->arena) < 0) {
		error_set("%s/owners/%s/state is damaged; delete it", spool->path, slug);
		status = SPOOL_DAMAGED;
	}
	buffer_free(&text);
	return status;
}

enum spool_status owner_load_slug(struct owner *owner, const struct spool *spool, const char *slug)
{
	*owner = (struct owner){ .lock = spool_open_locked(
					 spool, spool_path_printf("owners/%s", slug).text, O_RDONLY,
					 LOCK_SH) };
	if (owner->lock < 0)
		return owner->lock == SPOOL_MISSING ? SPOOL_OK : owner->lock;

	int status = read_state(owner, spool, slug);

	file_close(&owner->lock);
	return status;
}

enum spool_status owner_load(struct owner *owner, const struct spool *spool, const char *name)
{
	int status = owner_load_slug(owner, spool, owner_slug(name).text);

	owner->name = arena_strdup(&owner->arena, name);
	return status;
}

enum spool_status owner_edit(struct owner *owner, const struct spool *spool, const char *name)
{
	*owner = (struct owner){ .lock = owner_lock(spool, name, LOCK_EX) };

	int status =
		owner->lock < 0 ? owner->lock : read_state(owner, spool, owner_slug(name).text);

	owner->name = arena_strdup(&owner->arena, name);
	return status;
}

int owner_save(const struct owner *owner, struct spool *spool, bool rerouted)
{
	struct spool_path slug = owner_slug(owner->name);
	struct buffer line = { 0 };
	int status = journal_announce(
		spool, (struct journal_entry){ .kind = rerouted ? JOURNAL_REROUTE : JOURNAL_OWNER,
					       .slug = slug.text });

	line_write(&line, clock_wall(), "owner", owner_fields, owner);
	if (status == 0 && file_replace(owner->lock, "state", line.data, line.length,
					spool->settings->spool.sync) < 0)
		status = spool_fail(spool, "write", owner_path(owner->name, "state").text);
	buffer_free(&line);
	return status < 0 ? -1 : spool_sync_directory(spool, owner_path(owner->name, "").text);
}

void owner_free(struct owner *owner)
{
	file_close(&owner->lock);
	arena_free(&owner->arena);
}

void owner_forget(const struct spool *spool, const char *name)
{
	file_remove_tree(spool->directory,
			 spool_path_printf("owners/%s", owner_slug(name).text).text);
}

void owner_expire(const struct spool *spool, const char *slug, msec age)
{
	struct spool_path directory = spool_path_printf("owners/%s", slug);
	struct owner owner;

	if (spool_age(spool, directory.text) < age ||
	    spool_age(spool, spool_path_printf("owners/%s/history", slug).text) < age)
		return;
	if (owner_load_slug(&owner, spool, slug) == 0 && !owner.notify && !owner.team)
		file_remove_tree(spool->directory, directory.text);
	owner_free(&owner);
}

static struct spool_path link_path(const char *name, enum owner_link kind, const char *text)
{
	struct spool_path file = kind == LINK_NAME
					 ? spool_path_printf("name.%s", text)
					 : spool_path_printf("key.%016" PRIx64, hash_of(text));

	return owner_path(name, file.text);
}

int owner_set_link(const struct spool *spool, const char *name, enum owner_link kind,
		   const char *text, job_id id, bool sync)
{
	int lock = owner_lock(spool, name, LOCK_SH), status = -1;

	if (lock >= 0)
		status = spool_link(spool, link_path(name, kind, text).text,
				    spool_path_printf(JOB_ID, id).text);
	file_close(&lock);
	return status == 0 && sync ? spool_sync_directory(spool, owner_path(name, "").text)
				   : status;
}

job_id owner_find_link(const struct spool *spool, const char *name, enum owner_link kind,
		       const char *text)
{
	return id_parse(spool_read_link(spool, link_path(name, kind, text).text).text);
}

void owner_drop_links(const struct spool *spool, const struct job *job)
{
	const char *texts[] = { [LINK_NAME] = job->spec.name, [LINK_KEY] = job->spec.key };

	for (enum owner_link kind = 0; kind < COUNT_OF(texts); kind++)
		if (texts[kind] &&
		    owner_find_link(spool, job->spec.owner, kind, texts[kind]) == job->id)
			unlinkat(spool->directory,
				 link_path(job->spec.owner, kind, texts[kind]).text, 0);
}
