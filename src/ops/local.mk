liberrand_a_SOURCES += \
	src/ops/agent_resolve.c src/ops/agent_resolve.h \
	src/ops/apply.c src/ops/apply.h \
	src/ops/apply_check.c src/ops/apply_check.h \
	src/ops/apply_message.c src/ops/apply_message.h \
	src/ops/apply_report.c \
	src/ops/apply_resolve.c src/ops/apply_resolve.h \
	src/ops/attach.c src/ops/attach.h \
	src/ops/cancel.c src/ops/cancel.h \
	src/ops/changes.c src/ops/changes.h \
	src/ops/changes_cache.c src/ops/changes_cache.h \
	src/ops/diff.c src/ops/diff.h \
	src/ops/each.c src/ops/each.h \
	src/ops/follow.c src/ops/follow.h \
	src/ops/listing.c src/ops/listing.h \
	src/ops/lookup.c src/ops/lookup.h \
	src/ops/occupancy.c src/ops/occupancy.h \
	src/ops/owners.c src/ops/owners.h \
	src/ops/prepare.c src/ops/prepare.h \
	src/ops/request.c src/ops/request.h \
	src/ops/run_options.c src/ops/run_options.h \
	src/ops/spool_watch.c src/ops/spool_watch.h \
	src/ops/steer.c src/ops/steer.h \
	src/ops/submit.c src/ops/submit.h \
	src/ops/widening.c src/ops/widening.h \
	src/ops/worktree.c src/ops/worktree.h \
	src/ops/worktree_setup.c src/ops/worktree_setup.h \
	src/ops/worktree_work.c src/ops/worktree_work.h
