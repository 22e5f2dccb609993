#include "cli/terminals.h"

#include "base/log.h"
#include "caller/scope.h"
#include "view/phrase.h"

void terminals_say_left_out(struct call *call)
{
	size_t count = scope_count_elsewhere(&call->caller);

	if (count)
		log_say("left out %zu unsettled job%s from other terminals; add --all-terminals to include %s",
			count, PLURAL(count), count == 1 ? "it" : "them");
}
