// When SystemC 2.3.4 switches threads, it makes ASan drop the stand-in stack that holds the live variables of the test.
// NOLINTNEXTLINE(bugprone-reserved-identifier): ASan looks for this name
extern "C" const char* __asan_default_options() { return "detect_stack_use_after_return=0"; }

// It also leaves ASan believing that the stack is a thread's, which is unmapped by the time of the leak check.
// NOLINTNEXTLINE(bugprone-reserved-identifier): likewise
extern "C" const char* __lsan_default_options() { return "use_stacks=0"; }

// SystemC never frees a spawned thread that is still waiting when its context goes, nor its own lists of waiters.
// NOLINTNEXTLINE(bugprone-reserved-identifier): likewise
extern "C" const char* __lsan_default_suppressions() {
  return "leak:sc_spawn<\nleak:vector<sc_core::sc_thread_process";
}
