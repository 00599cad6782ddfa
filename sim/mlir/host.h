// Runs the code around the kernel, which takes no time: what comes before the launch gives the buffers their first
// bytes, and what comes after it sees their last.
#pragma once

#include "models/memory/global_memory.h"
#include "sim/mlir/kernel.h"
#include "sim/program.h"

namespace tmasim::mlir {

class Host {
 public:
  Host(MlirKernel& kernel, const SourceMap& sources, const Op& entry, RunLimits limits)
      : kernel_(kernel), sources_(sources), entry_(entry), limits_(std::move(limits)) {}

  // Both throw InputError.
  void run_until_launch(Frame arguments, const BufferContents* contents);
  void run_to_end(GlobalMemory& memory);

  // What ops ask of the host.
  void launch(Thread& thread, const Op& op);
  Value allocate(const Op& op, const Type& type, const Indices& sizes);
  Value declare_map(const Op& op, const View& tensor, const Indices& box);
  // Copies a whole buffer onto another in no host time; false if the views are anything else.
  bool copy_whole(const View& from, const View& to, std::int64_t elements);

 private:
  void add_globals(std::span<const Op* const> ops);
  void drive();
  // Gives the buffers made since the last call the bytes that the caller supplied for them.
  void apply_contents();
  void access(const op::LaneAccess& access);
  std::string& writable_fill(const Buffer& buffer);
  void require_before_launch(const Op& op) const;

  MlirKernel& kernel_;
  const SourceMap& sources_;
  const Op& entry_;
  const RunLimits limits_;
  StepCounter steps_{limits_};
  const BufferContents* contents_ = nullptr;  // until the launch
  std::size_t supplied_ = 0;
  std::unique_ptr<Thread> thread_;
  GlobalMemory* memory_ = nullptr;                                // after the run
  std::map<std::int64_t, std::shared_ptr<std::string>> written_;  // fills that belong to one buffer, by its address
  ByteBlock scratch_{LaneData::kMostBytes};
};

}  // namespace tmasim::mlir
