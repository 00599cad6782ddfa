// A launch of compiled code, as the machine sees it.
#pragma once

#include "sim/ptx/address_spaces.h"
#include "sim/ptx/code.h"
#include "sim/source_map.h"

namespace tmasim::ptx {

struct CompiledKernel : Kernel {
  explicit CompiledKernel(const SourceMap& source_map) : sources(source_map) { compiled = true; }
  [[nodiscard]] std::unique_ptr<Warp> start_warp(const WarpPlace& place) const override;

  const SourceMap& sources;
  Geometry geometry;
  ConstantMemory constants{*this};
  Code code;
  bool tracks_everything = false;
};

}  // namespace tmasim::ptx
