// SystemC threads that each do one job at a time. They are kept for later jobs, since SystemC never frees all of a
// thread that has ended.
#pragma once

#include <deque>
#include <functional>
#include <systemc>
#include <vector>

// <systemc> must come first, and leaves this out by default.
#include <sysc/kernel/sc_dynamic_processes.h>

namespace tmasim::embed {

template <class Job>
class Crew {
 public:
  Crew(std::int64_t most_threads, std::function<void(const Job&)> work)
      : most_threads_(most_threads), work_(std::move(work)) {}

  void add(Job job) {
    waiting_.push_back(std::move(job));
    if (!idle_.empty()) {
      idle_.back()->notify();
      idle_.pop_back();
    } else if (threads_ < most_threads_) {
      ++threads_;
      sc_core::sc_spawn([this] { run(); });
    }
  }
  // Call this from a thread.
  void wait_until_all_have_begun() {
    while (!waiting_.empty()) sc_core::wait(all_begun_);
  }

 private:
  void run() {
    sc_core::sc_event called;
    while (true) {
      while (waiting_.empty()) {
        idle_.push_back(&called);
        sc_core::wait(called);
      }
      const Job job = std::move(waiting_.front());
      waiting_.pop_front();
      if (waiting_.empty()) all_begun_.notify();
      work_(job);
    }
  }

  std::int64_t most_threads_;
  std::function<void(const Job&)> work_;
  std::deque<Job> waiting_;
  std::int64_t threads_ = 0;
  std::vector<sc_core::sc_event*> idle_;
  sc_core::sc_event all_begun_;
};

}  // namespace tmasim::embed
