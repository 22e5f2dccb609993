liberrand_a_SOURCES += \
	src/runner/child.c src/runner/child.h \
	src/runner/job_table.c src/runner/job_table.h \
	src/runner/keeper_pool.c src/runner/keeper_pool.h \
	src/runner/listener.c src/runner/listener.h \
	src/runner/notify.c src/runner/notify.h \
	src/runner/push_queue.c src/runner/push_queue.h \
	src/runner/pusher.c src/runner/pusher.h \
	src/runner/review.c src/runner/review.h \
	src/runner/runner.c src/runner/runner.h \
	src/runner/scheduler.c src/runner/scheduler.h \
	src/runner/team.c src/runner/team.h \
	src/runner/throttle.c src/runner/throttle.h
