// Executes one hardware thread's messages. A thread runs in order: it sends a message and goes on, and stalls only for
// a register that an earlier message still holds, or when too many are unfinished.
#pragma once

#include "models/intel/processor.h"
#include "models/xe/core_timing.h"
#include "models/xe/register_file.h"
#include "models/xe/tile_lowering.h"

namespace tmasim::xe {

class MessageUnit : public intel::ThreadUnit {
 public:
  MessageUnit(const CoreConfig& config, CoreTiming& timing, intel::ThreadContext& context);

  intel::Admission admit(const Operation& operation) override;
  intel::Step execute(const op::Intel& instruction, intel::Issue issue) override;
  intel::Step execute(const op::LaneAccess& access, intel::Issue issue) override;
  void snapshot(std::map<std::string, ByteBlock>& buffers) override { file_.snapshot(buffers); }

 private:
  // Each prepare() checks its message, and finds the registers for its run().

  // In block_messages.cpp.
  void prepare(const BlockMessage& message);
  void prepare(const TileCopy& tile);
  void run(const BlockMessage& message);
  void run(const TileCopy& tile);
  MessageTime send_block(const BlockMessage& message, CacheHints hints, ByteBlock* image, Bytes offset);
  void load_block(const BlockMessage& message, const Clip& part, const Buffer* buffer, ByteBlock& image, Bytes offset);
  MessageTime send_piece(const TileCopy& tile, BlockMessage message, const TilePiece& piece, CacheHints hints,
                         const RegisterSpan& slice);
  void check_width(Bytes width);
  void forget_skipped(const Message& message, Bytes size) const;
  void advise(const TileCopy& tile, const TilePieces& pieces);

  // In lane_messages.cpp.
  void prepare(const LinearMessage& message);
  void prepare(const LaneMessage& message);
  void run(const LinearMessage& message);
  void run(const LaneMessage& message);
  void move_component(const LaneMessage& message, op::LaneAccess access, const RegisterSpan& source,
                      const RegisterSpan& destination, Bytes offset);

  template <class WithoutRegisters>
  void prepare(const WithoutRegisters& /*instruction*/) {}
  void run(const Fence& fence);
  void run(const Multiply& multiply);
  void run(const BarrierWait&) {}  // the scheduler's

  void begin(Cycles now);
  RegisterSpan registers_of(const Message& message, Bytes size);
  void stall_until(Cycles time, StallReason reason);
  CacheHints hints_for(const Message& message, Space space);
  // Moves the lanes' bytes, and adds their lines or passes to the message being built.
  void add_lanes(const op::LaneAccess& access, Transfer transfer);
  // Sends the message that was built.
  MessageTime send(Space space, Transfer transfer, CacheHints hints);

  const CoreConfig& config_;
  CoreTiming& timing_;
  intel::ThreadContext& context_;
  RegisterFile file_;
  InFlight in_flight_;
  Cycles issued_ = 0;
  // Of the current instruction.
  RegisterSpan registers_;
  RegisterSpan old_values_;
  intel::Step step_;
  int passes_ = 0;
};

// A load's registers are busy until its data arrive, and a store's until it has been sent.
inline void release(const RegisterSpan& registers, Transfer transfer, const MessageTime& time) {
  registers.hold_until(transfer == Transfer::kLoad ? time.ready : time.sent);
}

}  // namespace tmasim::xe
