liberrand_a_SOURCES += \
	src/runner/board.c src/runner/board.h \
	src/runner/child.c src/runner/child.h \
	src/runner/courier.c src/runner/courier.h \
	src/runner/crew.c src/runner/crew.h \
	src/runner/listener.c src/runner/listener.h \
	src/runner/post.c src/runner/post.h \
	src/runner/push.c src/runner/push.h \
	src/runner/review.c src/runner/review.h \
	src/runner/runner.c src/runner/runner.h \
	src/runner/scheduler.c src/runner/scheduler.h \
	src/runner/team.c src/runner/team.h
