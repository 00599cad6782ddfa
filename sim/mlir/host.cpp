#include "sim/mlir/host.h"

#include <fmt/core.h>

#include "models/core/lane_rules.h"
#include "models/memory/fill.h"
#include "models/memory/lane_transfer.h"
#include "sim/mlir/buffers.h"
#include "sim/mlir/grid.h"
#include "sim/mlir/linker.h"

namespace tmasim::mlir {
namespace {

constexpr Bytes kLargestWritten = 4 * kGiB;

// Without a launch the entry function is the kernel, from its first op that is more than arithmetic or allocation.
std::size_t first_device_op(const Region& body) {
  const auto found = std::ranges::find_if(body.ops, [&](const Op& op) {
    return op.semantics->execute != nullptr || op.semantics->on_device || !op.successors.empty();
  });
  return std::min<std::size_t>(found - body.ops.begin(), body.ops.size() - 1);
}

}  // namespace

void Host::apply_contents() {
  for (; contents_ != nullptr && supplied_ < kernel_.buffers.size(); ++supplied_) {
    Buffer& buffer = kernel_.buffers[supplied_];
    if (const auto given = contents_->find(buffer.name); given != contents_->end())
      buffer.fill = {Fill::Pattern::kData, 0, given->second, true};
  }
}

void Host::add_globals(std::span<const Op* const> ops) {
  for (const Op* op : ops) {
    if (op->name != "memref.get_global" || kernel_.allocations.contains(op->symbol)) continue;
    at_site(sources_, op->symbol->site,
            [&] { kernel_.allocations[op->symbol] = {value_of(add_global(kernel_, *op->symbol))}; });
  }
}

void Host::run_until_launch(Frame arguments, const BufferContents* contents) {
  const Region& body = entry_.regions.front();
  const std::vector<const Op*> ops = reachable_ops(body);
  add_globals(ops);
  kernel_.launch_site = entry_.site;
  contents_ = contents;
  apply_contents();
  thread_ = std::make_unique<Thread>(kernel_, *this, std::move(arguments));
  if (std::ranges::any_of(ops, [](const Op* op) { return op->name.starts_with("gpu.launch"); })) {
    thread_->start(thread_->run(body));
    drive();
  } else {
    const std::size_t first = first_device_op(body);
    thread_->start(thread_->run(std::span(body.ops).first(first)));
    drive();
    at_site(sources_, body.ops[first].site,
            [&] { run_function_as_kernel(kernel_, sources_, entry_, first, thread_->frame); });
  }
  apply_contents();
  contents_ = nullptr;
  written_.clear();
}

void Host::run_to_end(GlobalMemory& memory) {
  memory_ = &memory;
  drive();
}

void Host::drive() {
  try {
    while (true) {
      const Operation& operation = thread_->next(0);
      if (std::holds_alternative<op::Exit>(operation.action)) return;
      if (const auto* lanes = std::get_if<op::LaneAccess>(&operation.action)) access(*lanes);
      steps_.add(operation.steps, 0);
    }
  } catch (const Fault& fault) {
    const std::string& help = fault.finding().help;
    throw InputError(sources_.place_of(thread_->current().site), fault.what() + (help.empty() ? "" : "; " + help));
  }
}

std::string& Host::writable_fill(const Buffer& buffer) {
  std::shared_ptr<std::string>& bytes = written_[buffer.address];
  if (!bytes) {
    if (buffer.size > kLargestWritten)
      not_modelled(fmt::format("the host writes a buffer of more than {} bytes", kLargestWritten));
    bytes = std::make_shared<std::string>(buffer.size, '\0');
    generate_fill(buffer.fill, 0, buffer.size, reinterpret_cast<std::byte*>(bytes->data()));
    kernel_.buffers[&buffer - kernel_.buffers.data()].fill = {Fill::Pattern::kData, 0, bytes, true};
  }
  return *bytes;
}

void Host::access(const op::LaneAccess& access) {
  if (access.space != Space::kGlobal) not_modelled("the host cannot reach workgroup memory");
  check_lanes(kernel_, access);
  for_each_bit(access.mask, [&](int lane) {
    const GlobalAddress address = (*access.addresses)[lane];
    const Buffer& buffer = *kernel_.find_buffer(Space::kGlobal, address);
    if (memory_ != nullptr) {
      transfer_lane(access, lane, *memory_, buffer, scratch_);
      return;
    }
    generate_fill(buffer.fill, address - buffer.address, access.bytes, scratch_.data());
    transfer_lane(access, lane, scratch_, 0);
    if (!scratch_.known(0, access.bytes)) not_modelled("the host stores a value that is not computed");
    if (access.kind != AccessKind::kRead)
      std::memcpy(&writable_fill(buffer)[address - buffer.address], scratch_.data(), access.bytes);
  });
}

bool Host::copy_whole(const View& from, const View& to, std::int64_t elements) {
  const auto whole = [&](const View& view) -> const Buffer* {
    const Buffer* buffer = kernel_.find_buffer(Space::kGlobal, view.address());
    const bool covered = buffer != nullptr && buffer->address == view.address() &&
                         buffer->size == advance(0, elements, view.element_bytes) &&
                         view.strides == dense_strides(view.sizes);
    return covered ? buffer : nullptr;
  };
  const Buffer* source = whole(from);
  const Buffer* target = whole(to);
  if (source == nullptr || target == nullptr) return false;
  if (memory_ == nullptr) {
    kernel_.buffers[target - kernel_.buffers.data()].fill = source->fill;
    written_.erase(source->address);
    written_.erase(target->address);
  } else if (!kernel_.tracks_bytes) {
    memory_->forget(*target);
  } else {
    ByteBlock piece(kMiB);
    for (Bytes done = 0; done < source->size; done += piece.size()) {
      const Bytes size = std::min(piece.size(), source->size - done);
      memory_->read(*source, source->address + done, size, piece, 0);
      memory_->write(*target, target->address + done, size, piece, 0);
    }
  }
  return true;
}

void Host::require_before_launch(const Op& op) const {
  if (memory_ == nullptr) return;
  throw Fault(rules::kNotModelled,
              op.name + " after the launch is not modelled: a run has one launch, and its memory is set up before it",
              op.name.starts_with("gpu.launch") ? "give each launch a function of its own, and choose one with --entry"
                                                : "move it before the launch");
}

Value Host::allocate(const Op& op, const Type& type, const Indices& sizes) {
  require_before_launch(op);
  View view = add_memref(kernel_, type, sizes, {.name = buffer_name(op, sources_), .site = op.site});
  apply_contents();
  return value_of(std::move(view));
}

Value Host::declare_map(const Op& op, const View& tensor, const Indices& box) {
  require_before_launch(op);
  return {add_tensor_map(kernel_, op.result_type(), tensor, op.operands.front().type->element, box, op.site)};
}

void Host::launch(Thread& thread, const Op& op) {
  require_before_launch(op);
  start_grid(kernel_, sources_, thread.first_lane(op));
}

}  // namespace tmasim::mlir
