liberrand_a_SOURCES += \
	src/delivery/acks.c src/delivery/acks.h \
	src/delivery/handover.c src/delivery/handover.h \
	src/delivery/inbox.c src/delivery/inbox.h \
	src/delivery/remaining.c src/delivery/remaining.h \
	src/delivery/report.c src/delivery/report.h \
	src/delivery/wait.c src/delivery/wait.h \
	src/delivery/wait_set.c src/delivery/wait_set.h
