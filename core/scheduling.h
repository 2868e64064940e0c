#pragma once

namespace sluice {

// With more busy clients than cores, and only short statements, most of a query's cost is in putting threads to sleep
// and waking them. A thread that takes turns does not preempt whoever wakes it, and lets the others run before it waits
// for a socket, by when its bytes have mostly come. That is worth a fifth of the rate of short queries. But behind a
// long statement, which uses its whole time slice, a turn would be slow to come.
void take_turns(bool on);  // for the calling thread
bool give_way();           // false, having done nothing, unless it takes turns

// Lets the process's other threads go before the calling one, for good, so that short statements stay quick beside long
// ones.
void stand_back();

}  // namespace sluice
