#include "core/scheduling.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <utility>

namespace sluice {
namespace {

thread_local bool taking_turns = false;

}  // namespace

void take_turns(bool on) {
  static const int usual_policy = sched_getscheduler(0);
  // A thread starts with the policy of the one that made it.
  thread_local int policy = sched_getscheduler(0);
  taking_turns = on && usual_policy == SCHED_OTHER;
  const int wanted = taking_turns ? SCHED_BATCH : usual_policy;
  const sched_param priority{};
  if (std::exchange(policy, wanted) != wanted) sched_setscheduler(0, wanted, &priority);
}

void stand_back() {
  constexpr int kNiceness = 15;
  // On Linux, each thread has a niceness of its own, and the process's id names its first.
  static const int wanted = getpriority(PRIO_PROCESS, getpid()) + kNiceness;
  [[maybe_unused]] thread_local const int result = setpriority(PRIO_PROCESS, gettid(), wanted);
}

bool give_way() { return taking_turns && sched_yield() == 0; }

}  // namespace sluice
