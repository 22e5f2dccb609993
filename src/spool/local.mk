liberrand_a_SOURCES += \
	src/spool/counter.c src/spool/counter.h \
	src/spool/create.c src/spool/create.h \
	src/spool/files.c src/spool/files.h \
	src/spool/format.c src/spool/format.h \
	src/spool/gc.c src/spool/gc.h \
	src/spool/group.c src/spool/group.h \
	src/spool/history.c src/spool/history.h \
	src/spool/journal.c src/spool/journal.h \
	src/spool/limits.c src/spool/limits.h \
	src/spool/line.c src/spool/line.h \
	src/spool/lineage.c src/spool/lineage.h \
	src/spool/load.c src/spool/load.h \
	src/spool/lock.c src/spool/lock.h \
	src/spool/lock_watch.h \
	src/spool/owner.c src/spool/owner.h \
	src/spool/progress.c src/spool/progress.h \
	src/spool/record.c src/spool/record.h \
	src/spool/replay.c src/spool/replay.h \
	src/spool/role.c src/spool/role.h \
	src/spool/runner_info.c src/spool/runner_info.h \
	src/spool/runner_start.c src/spool/runner_start.h \
	src/spool/shortage.c src/spool/shortage.h \
	src/spool/spool.c src/spool/spool.h \
	src/spool/wakeup.c src/spool/wakeup.h \
	src/spool/worktree_gc.c src/spool/worktree_gc.h \
	src/spool/worktrees.c src/spool/worktrees.h
