/* What else the owner of a settled turn should know. */
#include <string.h>

#include "base/units.h"
#include "job/policy.h"
#include "view/phrase.h"

static char *denied_remark(enum voice voice, const struct job_spec *spec,
			   const struct outcome *outcome)
{
	struct buffer out = { 0 };

	buffer_add_text(&out, "denied ");
	phrase_quote_list(&out, voice, &outcome->denied);

	/* No remedy is needed if another remark has it, or if the owner was asked. */
	if (outcome->withheld.count || spec->ask)
		return buffer_take(&out);
	if (spec->access == ACCESS_FULL)
		buffer_add_text(&out,
				" (even with full access: see the agent's own tool settings)");
	else
		buffer_printf(&out, " (to allow more, run it with %saccess %sfull)",
			      voice == VOICE_TOOLS ? "" : "--",
			      spec->access == ACCESS_READ ? "edit or " : "");
	return buffer_take(&out);
}

static char *structured_remark(enum voice voice, const struct outcome *outcome)
{
	struct buffer out = { 0 };

	buffer_printf(&out, "structured answer %s", structured_names[outcome->structured]);
	if (outcome->structured_error && !text_equal(outcome->structured_error, outcome->error)) {
		buffer_add_text(&out, ": ");
		phrase_quote(&out, voice, outcome->structured_error);
	}
	return buffer_take(&out);
}

static char *worktree_remark(enum voice voice, const struct worktree *worktree,
			     const char *diffstat)
{
	struct buffer out = { 0 };

	buffer_add_text(&out, "worktree ");
	phrase_quote(&out, voice, worktree->path);
	if (worktree->branch) {
		buffer_add_text(&out, " on branch ");
		phrase_quote(&out, voice, worktree->branch);
	}
	if (diffstat && *diffstat) {
		buffer_add_text(&out, ": ");
		phrase_quote(&out, voice, diffstat + strspn(diffstat, " "));
	}
	return buffer_take(&out);
}

static char *work_remark(enum voice voice, const struct job *job, const struct outcome *outcome)
{
	const struct work *work = &outcome->work;
	struct buffer out = { 0 };

	buffer_add_text(&out, "work in commit ");
	phrase_quote(&out, voice, text_printf("%.12s", work->commit).text);
	buffer_add_text(&out, ", in worktree ");
	phrase_quote(&out, voice, job->spec.worktree.path);
	if (work->branch && work->commits) {
		buffer_add_text(&out, " on branch ");
		phrase_quote(&out, voice, work->branch);
	}
	if (outcome->diffstat) {
		buffer_add_text(&out, ": ");
		phrase_quote(&out, voice, outcome->diffstat + strspn(outcome->diffstat, " "));
	}
	buffer_add_text(&out, "; ");
	if (voice == VOICE_TOOLS)
		buffer_add_text(&out, "`diff` shows it and `apply` brings it in");
	else
		buffer_printf(&out,
			      "`errand diff " JOB_ID "` shows it and `errand apply " JOB_ID
			      "` brings it in",
			      job->id, job->id);
	return buffer_take(&out);
}

static char *brief_work_remark(const struct job *job, const struct work *work)
{
	return xasprintf("%" PRId64 " file%s changed, +%" PRId64 " -%" PRId64
			 "; see errand diff " JOB_ID " and errand apply " JOB_ID,
			 work->files, PLURAL(work->files), work->added, work->removed, job->id,
			 job->id);
}

static char *withheld_remark(const char *phrase)
{
	struct buffer out = { 0 };

	buffer_add_text(&out, "it lacked ");
	text_add_clean(&out, phrase, strlen(phrase), false);
	return buffer_take(&out);
}

static char *limit_remark(enum voice voice, const struct job *job, const struct turn *turn)
{
	const char *option = voice == VOICE_TOOLS ? "`wait_for_reset`" : "--wait-for-reset";
	struct buffer out = { 0 };

	if (turn->outcome.resets_at)
		buffer_printf(&out, "the limit ends at %s; ",
			      phrase_local_time(turn->outcome.resets_at, turn->ended_at).text);
	if (job->spec.wait_for_reset)
		buffer_printf(&out, "%s %s was too short; ", option,
			      units_duration(job->spec.wait_for_reset).text);
	else
		buffer_printf(&out, "%s waits for such a limit; ", option);
	buffer_printf(&out,
		      voice == VOICE_TOOLS ? "to go on later, `retry` job " JOB_ID
					   : "to go on later: `errand retry " JOB_ID "`",
		      job->id);
	return buffer_take(&out);
}

static void add_batch_remarks(struct list *remarks, enum voice voice, const struct job *job,
			      const struct turn *turn)
{
	const struct attempt *work = job_last_work(job, turn);

	if (work && work->driver && !text_equal(work->driver, job->first_driver))
		list_printf(remarks, "it fell back to %s", work->driver);
	if (job->spec.agent && fault_is_limit(turn->outcome.fault))
		list_add_owned(remarks, limit_remark(voice, job, turn));
	if (text_equal(turn->outcome.error, POLICY_BUDGET_SPENT) && voice != VOICE_TOOLS)
		list_printf(remarks, "to go on: `errand retry%s%s @%s`",
			    job->spec.group.max_cost ? " --budget MORE" : "",
			    job->spec.group.max_tokens ? " --budget-tokens MORE" : "",
			    job->spec.group.name);
}

static size_t count_expired(const struct job *job, size_t turn)
{
	size_t count = 0;

	for (size_t i = 0; i < job->question_count; i++)
		count += job->questions[i].turn == turn &&
			 job->questions[i].state == QUESTION_EXPIRED;
	return count;
}

static void add_remarks(struct list *remarks, enum voice voice, const struct job *job, size_t turn,
			bool brief)
{
	const struct turn *record = job_turn(job, turn);
	const struct outcome *outcome = &record->outcome;
	size_t expired = count_expired(job, turn);

	if (outcome->cut)
		list_add(remarks, "the reply was cut at the model's output limit");
	if (outcome->denied.count > 0)
		list_add_owned(remarks, denied_remark(voice, &job->spec, outcome));
	for (size_t i = 0; i < outcome->withheld.count; i++)
		list_add_owned(remarks, withheld_remark(outcome->withheld.items[i]));
	if (expired)
		list_printf(remarks, "%zu question%s got no answer within %s", expired,
			    PLURAL(expired), units_duration(job->spec.ask_timeout).text);
	add_batch_remarks(remarks, voice, job, record);
	if (record->unread_count > 0)
		list_printf(remarks, "%" PRId64 " message%s unread", record->unread_count,
			    PLURAL(record->unread_count));
	if (outcome->structured > STRUCTURED_VALID)
		list_add_owned(remarks, structured_remark(voice, outcome));
	if (job->spec.worktree.path && turn_settled(record) && !outcome->diffstat)
		list_add(remarks, "worktree unchanged");
	else if (job->spec.worktree.path && outcome->work.commit)
		list_add_owned(remarks, brief ? brief_work_remark(job, &outcome->work)
					      : work_remark(voice, job, outcome));
	else if (job->spec.worktree.path)
		list_add_owned(remarks,
			       worktree_remark(voice, &job->spec.worktree, outcome->diffstat));
	if (turn == job->turn_count &&
	    (outcome->reason == REASON_STALLED || outcome->reason == REASON_LOST))
		list_printf(remarks,
			    voice == VOICE_TOOLS ? "to go on, `steer` job " JOB_ID
						 : "to go on: `errand resume " JOB_ID "`",
			    job->id);
}

void phrase_remarks(struct list *remarks, enum voice voice, const struct job *job, size_t turn)
{
	add_remarks(remarks, voice, job, turn, false);
}

void phrase_brief_remarks(struct list *remarks, const struct job *job, size_t turn)
{
	add_remarks(remarks, VOICE_PLAIN, job, turn, true);
}
