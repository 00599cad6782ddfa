// The interpreter's control flow: ops that contain other ops, or that wait for the machine, are coroutines.
#pragma once

#include <coroutine>
#include <exception>
#include <utility>

namespace tmasim::mlir {

// Starts when it is awaited. Tasks hand over through a loop in Runner, so the host's stack stays flat.
class [[nodiscard]] Task {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct Runner {
    Handle current;
    bool paused = false;

    // Goes on until a task pauses; false once the outermost has ended.
    bool run() {
      for (paused = false; !paused && current;) current.resume();
      return paused;
    }
  };

  struct promise_type {
    Runner* runner = nullptr;
    Handle caller;

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    static std::suspend_always initial_suspend() { return {}; }
    [[nodiscard]] std::suspend_always final_suspend() const noexcept {
      runner->current = caller;
      return {};
    }
    static void return_void() {}
    // No op catches anything, so an exception goes straight to whoever called Runner::run.
    static void unhandled_exception() { throw; }
  };

  // Awaiting this returns from Runner::run.
  struct Pause : std::suspend_always {
    static void await_suspend(Handle task) { task.promise().runner->paused = true; }
  };

  Task() = default;
  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Task() {
    if (handle_) handle_.destroy();
  }

  void start(Runner& runner) const {
    handle_.promise().runner = &runner;
    runner.current = handle_;
  }

  static bool await_ready() { return false; }
  void await_suspend(Handle caller) const {
    handle_.promise().caller = caller;
    start(*caller.promise().runner);
  }
  static void await_resume() {}

 private:
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace tmasim::mlir
