#include "sim/check/bank_advice.h"

#include <cmath>
#include <fmt/core.h>

#include "sim/check/rules.h"

namespace tmasim::check {
namespace {

using Sample = BankAdvice::Sample;

constexpr double kLeastShareLost = 0.25;
constexpr std::int64_t kFirstSamples = 8;
constexpr std::int64_t kMostSamples = 256;

constexpr Bytes kBankBytes = 4;

struct Remedy {
  std::string text;
  std::int64_t conflicts;  // that remain in the samples
};

template <class Move>
std::int64_t conflicts_after(const SharedBanks& banks, std::span<const Sample> samples, Move&& move) {
  std::int64_t conflicts = 0;
  for (const Sample& sample : samples) {
    LaneIntegers addresses{};
    for_each_bit(sample.access.mask, [&](int lane) { addresses[lane] = move(sample.addresses[lane]); });
    op::LaneAccess access = sample.access;
    access.addresses = &addresses;
    conflicts += banks.cost_of(access).conflicts;
  }
  return conflicts;
}

Remedy best_swizzle(const SharedBanks& banks, std::span<const Sample> samples) {
  Remedy best{{}, INT64_MAX};
  if (!banks.swizzles) return best;
  for (const Swizzle swizzle : {Swizzle::k32B, Swizzle::k64B, Swizzle::k128B}) {
    const auto left = conflicts_after(banks, samples, [&](std::int64_t address) { return swizzled(swizzle, address); });
    if (left < best.conflicts) best = {fmt::format("laying the tile out with the {} swizzle", name_of(swizzle)), left};
  }
  return best;
}

// The jumps from lane to lane, which are the likeliest lengths of a row.
std::vector<Bytes> row_lengths(const SharedBanks& banks, const Sample& sample) {
  std::vector<Bytes> lengths;
  std::optional<std::int64_t> previous;
  for_each_bit(sample.access.mask, [&](int lane) {
    const Bytes jump = std::abs(sample.addresses[lane] - previous.value_or(sample.addresses[lane]));
    if (jump > sample.access.bytes && std::ranges::count(lengths, jump) == 0) lengths.push_back(jump);
    previous = sample.addresses[lane];
  });
  for (Bytes length = banks.row_bytes; length <= kKiB; length *= 2) lengths.push_back(length);
  return lengths;
}

Remedy best_padding(const SharedBanks& banks, std::span<const Sample> samples, std::int64_t base) {
  Remedy best{{}, INT64_MAX};
  Bytes alignment = kBankBytes;
  for (const Sample& sample : samples) alignment = std::max(alignment, sample.access.bytes);
  for (const Bytes row : row_lengths(banks, samples[0])) {
    if (row % alignment != 0) continue;
    for (Bytes pad = alignment; pad < std::min(row, banks.row_bytes); pad *= 2) {
      const auto left =
          conflicts_after(banks, samples, [&](std::int64_t address) { return address + (address - base) / row * pad; });
      if (left < best.conflicts) best = {fmt::format("padding each row of {} bytes to {}", row, row + pad), left};
    }
  }
  return best;
}

}  // namespace

void BankAdvice::conflicted(const event::SharedAccess& lanes) {
  Tally& tally = sites_[lanes.origin.site];
  tally.conflicts += lanes.cost.conflicts;
  ++tally.conflicting;
  const bool worst = tally.samples.empty() || lanes.cost.conflicts > tally.samples[0].cost.conflicts;
  if (!worst && tally.conflicting > kFirstSamples &&
      !std::has_single_bit(static_cast<std::uint64_t>(tally.conflicting)))
    return;
  tally.add_sample({lanes.origin, lanes.access, *lanes.access.addresses, lanes.cost});
}

std::string BankAdvice::remedies(const Tally& tally) const {
  std::int64_t before = 0;
  for (const Sample& sample : tally.samples) before += sample.cost.conflicts;
  const Sample& worst = tally.samples[0];
  const std::int64_t first = worst.addresses[std::countr_zero(worst.access.mask)];
  const Buffer* buffer = kernel_.find_buffer(Space::kShared, first);
  const Remedy swizzle = best_swizzle(banks_, tally.samples);
  const Remedy padding = best_padding(banks_, tally.samples, buffer != nullptr ? buffer->address : kSharedBase);
  const std::int64_t after = std::min(swizzle.conflicts, padding.conflicts);
  if (after >= before) return "no swizzle or row padding helps: give the lanes of one access words in different banks";
  const std::string ways = swizzle.conflicts == padding.conflicts
                               ? fmt::format("{}, or {},", swizzle.text, padding.text)
                           : swizzle.conflicts == after ? swizzle.text
                                                        : padding.text;
  const double share = 1 - static_cast<double>(after) / static_cast<double>(before);
  return fmt::format("{} removes {} the conflicts, which saves about {:.0f} cycles of the banks' time in each CTA",
                     ways, after == 0 ? "all of" : fmt::format("{:.0f}% of", 100 * share),
                     std::ceil(share * static_cast<double>(tally.conflicts) / static_cast<double>(kernel_.ctas)));
}

void BankAdvice::Tally::absorb(const Tally& other) {
  wavefronts += other.wavefronts;
  conflicts += other.conflicts;
  conflicting += other.conflicting;
  if (samples.empty()) {
    samples = other.samples;
  } else if (std::ssize(samples) < kMostSamples) {
    add_sample(other.samples[0]);
  }
}

void BankAdvice::Tally::add_sample(const Sample& sample) {
  samples.push_back(sample);
  if (sample.cost.conflicts > samples[0].cost.conflicts) std::swap(samples.front(), samples.back());
}

void BankAdvice::finish(FindingLog& log) const {
  // Unrolled code is one access to its author, and one layout must suit all of it.
  std::map<SiteId, Tally> mistakes;
  for (SiteId site = 0; site < sites_.size(); ++site) {
    const Tally& tally = sites_[site];
    if (tally.conflicts == 0 ||
        static_cast<double>(tally.conflicts) < kLeastShareLost * static_cast<double>(tally.wavefronts))
      continue;
    if (!log.silenced(rules::kBankConflict, site)) mistakes[log.representative(site)].absorb(tally);
  }
  for (const auto& [site, tally] : mistakes) {
    const Sample& worst = tally.samples[0];
    log.add({&rules::kBankConflict,
             fmt::format("bank conflicts make this access take {} wavefronts where {} would do", worst.cost.wavefronts,
                         worst.cost.wavefronts - worst.cost.conflicts),
             remedies(tally),
             {{worst.origin}}},
            tally.conflicting);
  }
}

}  // namespace tmasim::check
