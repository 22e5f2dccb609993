liberrand_a_SOURCES += \
	src/job/dependency.c src/job/dependency.h \
	src/job/enums.c src/job/enums.h \
	src/job/event.c src/job/event.h \
	src/job/ids.c src/job/ids.h \
	src/job/job.c src/job/job.h \
	src/job/notice.c src/job/notice.h \
	src/job/notice_id.c src/job/notice_id.h \
	src/job/policy.c src/job/policy.h \
	src/job/slots.c src/job/slots.h \
	src/job/usage.c src/job/usage.h \
	src/job/usage_limit.c src/job/usage_limit.h \
	src/job/watchdog.c src/job/watchdog.h
