liberrand_a_SOURCES += \
	src/cmd/agents.c \
	src/cmd/answer.c \
	src/cmd/apply.c \
	src/cmd/attach.c \
	src/cmd/cancel.c \
	src/cmd/candidates.c src/cmd/candidates.h \
	src/cmd/complete.c \
	src/cmd/confine.c \
	src/cmd/diff.c \
	src/cmd/dispatch.c src/cmd/dispatch.h \
	src/cmd/doctor.c \
	src/cmd/events.c \
	src/cmd/gc.c \
	src/cmd/help.c src/cmd/help.h \
	src/cmd/help_topics.c src/cmd/help_topics.h \
	src/cmd/history.c \
	src/cmd/hook.c \
	src/cmd/inbox.c \
	src/cmd/interrupt.c \
	src/cmd/jobs.c \
	src/cmd/limit.c \
	src/cmd/logs.c \
	src/cmd/mcp.c \
	src/cmd/owner.c \
	src/cmd/pause.c \
	src/cmd/progress.c \
	src/cmd/redeliver.c \
	src/cmd/result.c \
	src/cmd/retry.c \
	src/cmd/run.c \
	src/cmd/setup.c \
	src/cmd/show.c \
	src/cmd/shutdown.c \
	src/cmd/status.c \
	src/cmd/steer.c \
	src/cmd/table.c src/cmd/table.h \
	src/cmd/top.c \
	src/cmd/wait.c \
	src/cmd/watch.c \
	src/cmd/worktree.c
